package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/edscore-go/edscore/internal/data/display"
	"github.com/edscore-go/edscore/internal/ml/native/kernel"
	"github.com/edscore-go/edscore/internal/version"
	"github.com/edscore-go/edscore/registry"
)

func doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Show the libtorch, devices, threads and plugins found, and what to do about any that is missing",
		Args:  cobra.NoArgs,
	}
	specs := pluginFlag(cmd)
	cmd.RunE = action(func(cmd *cobra.Command, _ []string) error {
		var found findings
		found.add("edscore", version.String())
		const scoring = "%s kernels, on %d threads; GOMAXPROCS changes it"
		found.add("scoring", fmt.Sprintf(scoring, kernel.Best().Name, runtime.GOMAXPROCS(0)))
		describeTraining(cmd.Context(), &found)
		describePlugins(cmd, *specs, &found)
		return found.print(cmd.OutOrStdout())
	})
	return cmd
}

func describePlugins(cmd *cobra.Command, specs []string, found *findings) {
	objectives, stop, err := loadObjectives(cmd, specs)
	if err != nil {
		found.fail("plugins", err)
		return
	}
	defer stop()
	plugins := 0
	for _, entry := range objectives.List() {
		if entry.Source != registry.BuiltIn {
			plugins++
			found.add("plugin", entry.Name+" from "+entry.Source)
		}
	}
	if plugins == 0 {
		const none = "none; add them with --plugin, or to a folder in EDSCORE_PLUGIN_PATH (now %q)"
		found.add("plugins", fmt.Sprintf(none, os.Getenv("EDSCORE_PLUGIN_PATH")))
	}
}

// findings is what the doctor has to say: a name in one column, and its text in another.
type findings struct {
	text   strings.Builder
	broken bool
}

const nameColumns = 10

// add wraps the text to the screen. An indented line is a command, which stays whole so that it can be copied.
func (f *findings) add(name, text string) {
	for paragraph := range strings.SplitSeq(text, "\n") {
		if !strings.HasPrefix(paragraph, " ") {
			paragraph = display.Paragraphs(paragraph, display.Width-nameColumns)
		}
		for line := range strings.SplitSeq(paragraph, "\n") {
			fmt.Fprintf(&f.text, "%-*s%s\n", nameColumns, name, line)
			name = ""
		}
	}
}

func (f *findings) fail(name string, err error) {
	f.add(name, "FAILED: "+err.Error())
	f.broken = true
}

// print returns an error if anything failed.
func (f *findings) print(w io.Writer) error {
	if _, err := io.WriteString(w, f.text.String()); err != nil {
		return err
	}
	if f.broken {
		return errors.New("something above is broken")
	}
	return nil
}
