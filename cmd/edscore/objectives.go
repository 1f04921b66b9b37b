package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/edscore-go/edscore/internal/data/display"
	"github.com/edscore-go/edscore/plugins"
	"github.com/edscore-go/edscore/pretrain"
	"github.com/edscore-go/edscore/registry"
)

func pluginFlag(cmd *cobra.Command) *[]string {
	return cmd.Flags().StringArray("plugin", nil, "a plugin's `path`, or PATH@sha256:HEX to pin it")
}

// loadObjectives returns the built-ins with the plugins of --plugin and EDSCORE_PLUGIN_PATH, and those installed.
func loadObjectives(cmd *cobra.Command, specs []string) (objectives *registry.Registry, stop func(), err error) {
	found, err := plugins.Discover()
	if err != nil {
		return nil, nil, err
	}
	objectives = registry.New()
	options := plugins.Options{Logger: newConsole(cmd.ErrOrStderr()).logger()}
	host, err := plugins.Load(cmd.Context(), objectives, append(specs, found...), options)
	if err != nil {
		return nil, nil, err
	}
	return objectives, host.Close, host.AddInstalled(objectives)
}

func objectivesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "objectives",
		Short: "List the pre-training objectives and their options",
		Args:  cobra.NoArgs,
	}
	specs := pluginFlag(cmd)
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	cmd.RunE = action(func(cmd *cobra.Command, _ []string) error {
		objectives, stop, err := loadObjectives(cmd, *specs)
		if err != nil {
			return err
		}
		defer stop()
		if *asJSON {
			return printJSON(cmd.OutOrStdout(), objectives.List())
		}
		var text strings.Builder
		for _, entry := range objectives.List() {
			fmt.Fprintf(&text, "%s (%s): %s\n%s", entry.Name, entry.Source, entry.Doc, optionsTable(entry.Options))
		}
		_, err = fmt.Fprint(cmd.OutOrStdout(), display.Wrap(text.String()))
		return err
	})
	return cmd
}

func optionsTable(options []pretrain.Option) string {
	var rows [][]string
	for _, option := range options {
		doc := option.Doc
		if option.Default != nil {
			doc += fmt.Sprintf(" (default %v)", option.Default)
		}
		rows = append(rows, []string{option.Name, string(option.Type), doc})
	}
	return display.Table("    ", rows)
}
