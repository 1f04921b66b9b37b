package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/edscore-go/edscore/internal/torch"
	"github.com/edscore-go/edscore/internal/version"
	"github.com/edscore-go/edscore/registry"
)

func doctorCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "doctor", Short: "Show the libtorch, devices, threads and plugins found, and what to do about any that is missing", Args: cobra.NoArgs}
	specs := pluginFlag(cmd)
	cmd.RunE = action(func(cmd *cobra.Command, _ []string) error {
		w := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
		var faults error
		line := func(name, text string, err error) {
			if err != nil {
				text, faults = "FAILED: "+err.Error(), errors.New("something above is broken")
			}
			fmt.Fprintf(w, "%s\t%s\n", name, text)
		}
		line("edscore", version.String(), nil)
		line("libtorch", torch.Version(), nil)
		for d := range torch.Device(torch.GPUs() + 1) {
			line(d.String(), "works", tryDevice(d))
		}
		if torch.GPUs() == 0 {
			advice := "no GPU was found; training runs on the CPU"
			if _, err := exec.LookPath("nvidia-smi"); err == nil {
				advice = "there is an NVIDIA driver, but libtorch sees no GPU; set LIBTORCH to a CUDA build and run make build, and check CUDA_VISIBLE_DEVICES"
			}
			line("cuda", advice, nil)
		}
		line("threads", fmt.Sprintf("%d of %d processors; OMP_NUM_THREADS changes it", torch.Threads(), runtime.NumCPU()), nil)

		objectives, stop, err := loadObjectives(cmd, *specs)
		if err != nil {
			line("plugins", "", err)
			return errors.Join(faults, w.Flush())
		}
		defer stop()
		found := false
		for _, entry := range objectives.List() {
			if entry.Source != registry.BuiltIn {
				found = true
				line("plugin", entry.Name+" from "+entry.Source, nil)
			}
		}
		if !found {
			line("plugins", fmt.Sprintf("none; add them with --plugin, or to a folder in EDSCORE_PLUGIN_PATH (now %q)", os.Getenv("EDSCORE_PLUGIN_PATH")), nil)
		}
		return errors.Join(faults, w.Flush())
	})
	return cmd
}

// tryDevice takes a product and its gradient on the device.
func tryDevice(d torch.Device) error {
	return torch.Do(func() error {
		x := d.Floats([]float32{1, 2, 3}, 1, 3).Track(true)
		x.Linear(x, torch.Tensor{}).Sum().Backward(torch.Tensor{})
		if got := x.Grad().Sum().Item(); got != 12 {
			return fmt.Errorf("a gradient that should be 12 is %g", got)
		}
		return nil
	})
}
