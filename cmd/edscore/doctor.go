package main

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/edscore-go/edscore/internal/ml/native/kernel"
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
		line("scoring", fmt.Sprintf("%s kernels, on %d threads; GOMAXPROCS changes it", kernel.Best().Name, runtime.GOMAXPROCS(0)), nil)
		describeTraining(cmd.Context(), line)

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
