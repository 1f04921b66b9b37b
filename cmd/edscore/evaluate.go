package main

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/edscore-go/edscore/internal/data/input"
	"github.com/edscore-go/edscore/internal/data/settings"
	"github.com/edscore-go/edscore/internal/eval/metrics"
)

func evaluateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "evaluate FILE --system COL --human COL[,COL...]",
		Short: "Measure how well any system's scores agree with human raters", Args: cobra.ExactArgs(1),
	}
	var columns input.RatingColumns
	cmd.Flags().StringVar(&columns.System, "system", "", "the `column` of the system's scores")
	cmd.Flags().StringSliceVar(&columns.Humans, "human", nil, "the raters' `columns`; the system is compared with the first")
	cmd.Flags().StringVar(&columns.Item, "item", "", "the `column` of items, to measure each alone")
	groups := cmd.Flags().String("group", "", "`columns` of groups, to measure each")
	limits := cmd.Flags().String("scale", "", "the lowest and highest score, as `MIN:MAX`; the system's scores are clipped to it")
	step := cmd.Flags().Float64("step", 0, "the `distance` between score points (default: that of the first rater's scores)")
	sets, asJSON := setFlag(cmd), cmd.Flags().Bool("json", false, "print JSON")
	require(cmd, "system", "human")
	var scale []float64
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) (err error) {
		if cmd.Flags().Changed("human") && len(columns.Humans) == 0 {
			return errors.New("--human needs a column for each rater, as in --human score,score2")
		}
		if cmd.Flags().Changed("step") && (!(*step > 0) || math.IsInf(*step, 0)) {
			return errors.New("--step must be positive, as in --step 0.5")
		}
		scale, err = parseScale(*limits)
		return err
	}
	cmd.RunE = action(func(cmd *cobra.Command, args []string) error {
		data, err := readingSettings(*sets)
		if err != nil {
			return err
		}
		if scale != nil {
			data.Scale = scale
		}
		columns.Groups = splitColumns(*groups)
		ratings, summary, err := input.ReadRatings(data, args[0], columns)
		if err != nil {
			return err
		}
		for _, concern := range summary.Concerns() {
			cmd.PrintErrln("warning:", concern)
		}
		e, err := evaluate(ratings, columns, data, *step)
		if err != nil {
			return fmt.Errorf("%s: %w", args[0], err)
		}
		if left := len(ratings.Rows) - e.N; left > 0 {
			cmd.PrintErrf("warning: %d rows lack a score in %s or %s, and are left out\n", left, columns.System, columns.Humans[0])
		}
		if *asJSON {
			return printJSON(cmd.OutOrStdout(), e)
		}
		return e.print(cmd.OutOrStdout())
	})
	return cmd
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

// splitColumns cuts a list at its commas. One that is followed by a space is part of a name, as in "Sex, self-reported".
func splitColumns(list string) (names []string) {
	if list == "" {
		return nil
	}
	for part := range strings.SplitSeq(list, ",") {
		if n := len(names); n > 0 && strings.HasPrefix(part, " ") {
			names[n-1] += "," + part
		} else {
			names = append(names, part)
		}
	}
	return names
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
