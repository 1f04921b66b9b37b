package main

import (
	"github.com/spf13/cobra"

	"github.com/edscore-go/edscore/dpa/predict"
	"github.com/edscore-go/edscore/internal/data/input"
	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/internal/roster"
	"github.com/edscore-go/edscore/internal/tabular"
)

// predictOptions are the flags of predict.
type predictOptions struct {
	model   *string
	log     *[]string
	files   *logFlags
	sets    *[]string
	runtime *runtimeFlags
	output  *outputFlags
	outcome string
	explain bool
}

func predictCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "predict --model DIR --log PATH",
		Short: "Predict test scores from a log, as CSV or JSON Lines",
		Args:  cobra.NoArgs,
	}
	o := &predictOptions{
		model:   modelFlag(cmd),
		log:     logFlag(cmd),
		files:   addLogFlags(cmd),
		sets:    setFlag(cmd),
		runtime: addRuntimeFlags(cmd),
		output:  addOutputFlags(cmd, "add the reasons, the model's version and the interval's level"),
	}
	cmd.Flags().StringVar(&o.outcome, "outcome", "", "the `name` of the one to predict, if the model has several")
	cmd.Flags().BoolVar(&o.explain, "explain", false, "add what moved each prediction most; up to 30 times slower")
	require(cmd, "model", "log")
	cmd.RunE = action(o.run)
	return cmd
}

func (o *predictOptions) run(cmd *cobra.Command, _ []string) error {
	predictor, err := openModel(*o.model, o.runtime, predict.Open)
	if err != nil {
		return err
	}
	defer predictor.Close()
	outcome, err := logs.ServiceOf(predictor).Model().Find(o.outcome)
	if err != nil {
		return err
	}
	data, err := input.ParseMapping(logs.ServiceOf(predictor).Model().InputFor(outcome.Provenance), *o.sets)
	if err != nil {
		return err
	}
	data = o.files.addTo(data, *o.log)
	options := o.output.options()
	options.Explain = o.explain
	options.TimeUnit = data.TimeUnit()
	log, tests, err := readTests(cmd, data)
	if err != nil {
		return err
	}
	kept, err := readKept(cmd.Context(), data, tests, options.Keep)
	if err != nil {
		return err
	}
	w := tabular.NewEstimateWriter(cmd.OutOrStdout(), predictor.Info(), options)
	for first, histories := range roster.Batches(log, tests) {
		for i := range histories {
			histories[i].Outcome = o.outcome
		}
		estimates, err := tabular.Predict(cmd.Context(), predictor, histories, o.explain)
		if err != nil {
			return err
		}
		if err := w.Write(histories, estimates, kept[first:]); err != nil {
			return err
		}
	}
	return w.Write(nil, nil, nil) // a file with no tests still gets the header
}
