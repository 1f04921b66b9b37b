package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/edscore-go/edscore/internal/data/display"
	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/devices"
	"github.com/edscore-go/edscore/internal/ml/native"
	"github.com/edscore-go/edscore/internal/ml/native/kernel"
	"github.com/edscore-go/edscore/internal/ml/train"
	"github.com/edscore-go/edscore/internal/panics"
	"github.com/edscore-go/edscore/internal/version"
	"github.com/edscore-go/edscore/registry"
)

func doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Show the devices, threads and plugins found, and what to do about any that is missing",
		Args:  cobra.NoArgs,
	}
	specs := pluginFlag(cmd)
	cmd.RunE = action(func(cmd *cobra.Command, _ []string) error {
		var found findings
		found.add("edscore", version.String())
		const scoring = "%s kernels, on %d threads; GOMAXPROCS changes it"
		found.add("scoring", fmt.Sprintf(scoring, kernel.Best().Name, runtime.GOMAXPROCS(0)))
		describeProcessor(devices.CPU, &found)
		const threads = "%d of %d processors train; OMP_NUM_THREADS changes it"
		found.add("threads", fmt.Sprintf(threads, native.TrainingThreads(), runtime.NumCPU()))
		describeGPUs(cmd.Context(), &found)
		describePlugins(cmd, *specs, &found)
		return found.print(cmd.OutOrStdout())
	})
	return cmd
}

func describeProcessor(p devices.Processor, found *findings) {
	if err := panics.Catch(func() error { return tryGradient(p) }); err != nil {
		found.fail(p.String(), err)
	} else {
		found.add(p.String(), "works; a new run trains in "+train.FastestPrecision(p))
	}
}

// tryGradient takes a product and its gradient.
func tryGradient(p devices.Processor) error {
	learner := p.NewLearner()
	defer learner.Close()
	x := []float32{1, 2, 3}
	weight := learner.Weight(x, []int{1, len(x)}, true)
	learner.Begin(1)
	err := learner.Backward(ml.FP32, func(b ml.Backend) ml.Tensor { return b.Floats(x, 1, len(x)).Linear(weight, nil) })
	if err != nil {
		return err
	}
	if got := learner.Gradient(weight); !slices.Equal(got, x) {
		return fmt.Errorf("a gradient that should be %v is %v", x, got)
	}
	return nil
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
