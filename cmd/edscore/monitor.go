package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/edscore-go/edscore/internal/data/folder"
	"github.com/edscore-go/edscore/internal/data/input"
	"github.com/edscore-go/edscore/internal/data/table"
	"github.com/edscore-go/edscore/internal/monitor"
	"github.com/edscore-go/edscore/internal/serving"
)

// monitoring is one call of monitor.
type monitoring struct {
	cmd     *cobra.Command
	model   string
	runtime *runtimeFlags
	sets    []string
	// files has the new work, and baseline the earlier work if that is given.
	files, baseline []string
	logFiles        *logFlags
	humans          []string
	outcome         string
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
	humans := flags.String("human", "", "the raters' `columns`; for a log, those of the true scores in --at")
	flags.StringVar(&m.outcome, "outcome", "", "the `name` of the one to watch, if the model has several")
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
		m.sets = *sets
		if err := m.checkReport(*page); err != nil {
			return fmt.Errorf("%w; choose another file with --report", err)
		}
		result, err := m.compare()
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

// checkReport refuses a report that would take the place of a file that is read, or of one of the model's.
func (m *monitoring) checkReport(page string) error {
	set, err := input.ParseMapping(nil, m.sets)
	if err != nil {
		set = input.Data{} // The sets may need the model's own settings, and are checked with those.
	}
	modelFiles, _ := os.ReadDir(m.model) // Opening the model reports a folder that is missing.
	inputs := slices.Concat(m.files, m.baseline, m.logFiles.at, m.logFiles.exercises, set.Paths())
	for _, file := range modelFiles {
		if filepath.Ext(file.Name()) != ".html" {
			inputs = append(inputs, filepath.Join(m.model, file.Name()))
		}
	}
	return table.CheckNotRead(page, inputs)
}

func (m *monitoring) compare() (*monitor.Result, error) {
	identity, err := serving.Identify(m.model)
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
