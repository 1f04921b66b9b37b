package main

import (
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/edscore-go/edscore/internal/data/input"
	"github.com/edscore-go/edscore/internal/data/settings"
	"github.com/edscore-go/edscore/internal/eval/metrics"
)

// evaluateOptions are the flags of evaluate.
type evaluateOptions struct {
	columns input.RatingColumns
	groups  string
	// scale is scaleText, parsed. It is nil if the flag is not given.
	scaleText string
	scale     []float64
	step      float64
	sets      *[]string
	asJSON    bool
	// report is the file for the report, if one is asked for.
	report string
}

func evaluateCommand() *cobra.Command {
	o := &evaluateOptions{}
	cmd := &cobra.Command{
		Use:     "evaluate FILE --system COL --human COL[,COL...]",
		Short:   "Measure how well any system's scores agree with human raters",
		Args:    cobra.ExactArgs(1),
		PreRunE: o.check,
		RunE:    action(o.run),
	}
	flags := cmd.Flags()
	flags.StringVar(&o.columns.System, "system", "", "the `column` of the system's scores")
	flags.StringSliceVar(&o.columns.Humans, "human", nil,
		"the raters' `columns`; the system is compared with the first")
	flags.StringVar(&o.columns.Item, "item", "", "the `column` of items, to measure each alone, or \"\" to pool them")
	flags.StringVar(&o.groups, "group", "", "`columns` of groups, to measure each")
	flags.StringVar(&o.scaleText, "scale", "",
		"the lowest and highest score, as `MIN:MAX`; the system's scores are clipped to it")
	flags.Float64Var(&o.step, "step", 0,
		"the `distance` between score points (default: that of the first rater's scores)")
	flags.BoolVar(&o.asJSON, "json", false, "print JSON")
	flags.StringVar(&o.report, "report", "", "a `file` to write the verdict and the report to, as a run does")
	o.sets = setFlag(cmd)
	require(cmd, "system", "human")
	return cmd
}

func (o *evaluateOptions) check(cmd *cobra.Command, _ []string) (err error) {
	if cmd.Flags().Changed("human") && len(o.columns.Humans) == 0 {
		return errors.New("--human needs a column for each rater, as in --human score,score2")
	}
	isPositive := o.step > 0 && !math.IsInf(o.step, 0)
	if cmd.Flags().Changed("step") && !isPositive {
		return errors.New("--step must be positive, as in --step 0.5")
	}
	o.columns.Groups = splitColumns(o.groups)
	o.scale, err = parseScale(o.scaleText)
	return err
}

func (o *evaluateOptions) run(cmd *cobra.Command, args []string) error {
	file := args[0]
	data, err := readingSettings(*o.sets)
	if err != nil {
		return err
	}
	if o.scale != nil {
		data.Scale = o.scale
	}
	ratings, summary, err := input.ReadRatings(cmd.Context(), data, file, o.columns)
	if err != nil {
		return err
	}
	warnAbout(cmd, summary)
	e, err := measureRatings(ratings, o.columns, data, o.step)
	if err == nil && ratings.LikelyItem != "" && !cmd.Flags().Changed("item") {
		e, err = o.unpoolIfFlattered(cmd, e, ratings, data)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	if left := len(ratings.Rows) - e.N; left > 0 {
		cmd.PrintErrf("warning: %d rows lack a score in %s or %s, and are left out\n",
			left, o.columns.System, o.columns.Humans[0])
	}
	if o.report != "" {
		if err := o.writeReport(file, ratings, e); err != nil {
			return fmt.Errorf("--report: %w", err)
		}
	}
	if o.asJSON {
		return printJSON(cmd.OutOrStdout(), e)
	}
	_, err = io.WriteString(cmd.OutOrStdout(), e.text())
	return err
}

// unpoolIfFlattered measures each item alone, if taking them together raises the agreement. Pooled, a system that only
// knows which items are hard seems to agree.
func (o *evaluateOptions) unpoolIfFlattered(
	cmd *cobra.Command, pooled evaluation, ratings input.Ratings, data input.Data,
) (evaluation, error) {
	const tolerated = 0.02
	columns := o.columns
	columns.Item = ratings.LikelyItem
	for i := range ratings.Rows {
		ratings.Rows[i].Item = ratings.Rows[i].LikelyItem
	}
	byItem, err := measureRatings(ratings, columns, data, o.step)
	isFlattered := pooled.QWK-byItem.QWK > tolerated || pooled.Kappa-byItem.Kappa > tolerated
	if err != nil || !isFlattered {
		return pooled, err
	}
	cmd.PrintErrf("warning: each item of the column %q is measured alone, since pooling them would flatter; "+
		"--item \"\" pools them\n", columns.Item)
	return byItem, nil
}

func parseScale(text string) ([]float64, error) {
	if text == "" {
		return nil, nil
	}
	first, second, _ := strings.Cut(text, ":")
	low, lowErr := strconv.ParseFloat(first, 64)
	high, highErr := strconv.ParseFloat(second, 64)
	_, scaleErr := metrics.NewScale([]float64{low, high})
	if errors.Join(lowErr, highErr, scaleErr) != nil {
		return nil, fmt.Errorf("--scale %q is not the lowest and the highest score, as in 1:6", text)
	}
	return []float64{low, high}, nil
}

// readingSettings decodes the overrides that say how a file is written and scored, such as data.encoding.
func readingSettings(sets []string) (input.Data, error) {
	var file struct {
		Data struct {
			Encoding  string                  `yaml:"encoding"`
			Delimiter string                  `yaml:"delimiter"`
			Quotes    string                  `yaml:"quotes"`
			Decimal   string                  `yaml:"decimal"`
			Sheet     []string                `yaml:"sheet"`
			Missing   []string                `yaml:"missing"`
			Where     map[string]input.Values `yaml:"where"`
			Scale     []float64               `yaml:"scale"`
			Scales    map[string][]float64    `yaml:"scales"`
		} `yaml:"data"`
	}
	doc, err := settings.Parse("evaluate", nil, sets)
	if err == nil {
		err = doc.Decode(&file)
	}
	d := file.Data
	return input.Data{
		Encoding:  d.Encoding,
		Delimiter: d.Delimiter,
		Quotes:    d.Quotes,
		Decimal:   d.Decimal,
		Sheet:     d.Sheet,
		Missing:   d.Missing,
		Where:     d.Where,
		Scale:     d.Scale,
		Scales:    d.Scales,
	}, err
}
