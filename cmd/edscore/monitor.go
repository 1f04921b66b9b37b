package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/edscore-go/edscore/internal/data/folder"
	"github.com/edscore-go/edscore/internal/data/input"
	"github.com/edscore-go/edscore/internal/monitor"
	"github.com/edscore-go/edscore/internal/serving"
)

// monitoring is one call of monitor.
type monitoring struct {
	cmd     *cobra.Command
	model   string
	runtime *runtimeFlags
	data    input.Data
	// files has the new work, and baseline the earlier work if that is given.
	files, baseline []string
	logFiles        *logFlags
	humans          []string
}

func monitorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "monitor --model DIR FILE [--human COL] [--json]",
		Short: "Say whether new answers, or a new log, are like what a model was tested on",
		Long: "Say whether new answers, or a new log, are like what a model was tested on, and write a report. " +
			`The exit status is 0 even after an alarm, so a script should read "alarm" in the JSON.`,
		Args: cobra.MinimumNArgs(1),
	}
	m := monitoring{cmd: cmd}
	flags := cmd.Flags()
	flags.StringVar(&m.model, "model", "", "the model's `folder`")
	humans := flags.String("human", "", "the raters' `columns`; for a log, the column of true scores in --at")
	flags.StringArrayVar(&m.baseline, "baseline", nil, "a `file` of earlier work, in place of the model's summaries")
	page := flags.String("report", "monitor.html", "the `file` to write the report to, or \"\" for none")
	asJSON := flags.Bool("json", false, "print JSON")
	m.logFiles = addLogFlags(cmd)
	sets := setFlag(cmd)
	m.runtime = addRuntimeFlags(cmd)
	require(cmd, "model")
	cmd.RunE = action(func(cmd *cobra.Command, files []string) error {
		m.files = files
		m.humans = splitColumns(*humans)
		result, err := m.compare(*sets)
		if err != nil {
			return err
		}
		if *asJSON {
			err = printJSON(cmd.OutOrStdout(), result)
		} else {
			err = result.Print(cmd.OutOrStdout())
		}
		if err != nil || *page == "" {
			return err
		}
		if _, err := folder.WriteFile(*page, result.WritePage); err != nil {
			return fmt.Errorf("%w; choose another file with --report", err)
		}
		cmd.PrintErrln("wrote", *page)
		return nil
	})
	return cmd
}

func (m *monitoring) compare(sets []string) (*monitor.Result, error) {
	identity, err := serving.Identify(m.model)
	if err != nil {
		return nil, err
	}
	m.data, err = input.LoadMapping(m.model, sets)
	if err != nil {
		return nil, err
	}
	compare := m.compareAnswers
	if identity.Kind == serving.KindLogs {
		compare = m.compareStudents
	}
	result, err := compare()
	if err != nil {
		return nil, err
	}
	result.ModelVersion = identity.Version
	return result, nil
}
