package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/edscore-go/edscore/internal/data/display"
	"github.com/edscore-go/edscore/plugins"
	"github.com/edscore-go/edscore/registry"
)

func pluginFlag(cmd *cobra.Command) *[]string {
	return cmd.Flags().StringArray("plugin", nil, "a plugin's `path`, or PATH@sha256:HEX to pin it")
}

// loadObjectives returns the built-ins with the plugins of --plugin and EDSCORE_PLUGIN_PATH.
func loadObjectives(cmd *cobra.Command, specs []string) (objectives *registry.Registry, stop func(), err error) {
	found, err := plugins.Discover()
	if err != nil {
		return nil, nil, err
	}
	objectives = registry.New()
	host, err := plugins.Load(cmd.Context(), objectives, append(specs, found...), plugins.Options{Logger: newConsole(cmd.ErrOrStderr()).logger()})
	return objectives, host.Close, err
}

func objectivesCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "objectives", Short: "List the pre-training objectives and their options", Args: cobra.NoArgs}
	specs, asJSON := pluginFlag(cmd), cmd.Flags().Bool("json", false, "print JSON")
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
			fmt.Fprintf(&text, "%s (%s): %s\n", entry.Name, entry.Source, entry.Doc)
			var rows [][]string
			for _, option := range entry.Options {
				doc := option.Doc
				if option.Default != nil {
					doc += fmt.Sprintf(" (default %v)", option.Default)
				}
				rows = append(rows, []string{option.Name, fmt.Sprint(option.Type), doc})
			}
			text.WriteString(display.Table("    ", rows))
		}
		_, err = fmt.Fprint(cmd.OutOrStdout(), display.Wrap(text.String()))
		return err
	})
	return cmd
}

func pluginCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "plugin", Short: "Work on a plugin", Args: cobra.NoArgs, RunE: needsSubcommand}
	cmd.AddCommand(&cobra.Command{
		Use: "check PATH", Short: "Run the conformance suite against a plugin in any language", Args: cobra.ExactArgs(1),
		RunE: action(func(cmd *cobra.Command, args []string) error {
			results, err := plugins.Check(cmd.Context(), args[0], plugins.Options{})
			if err != nil {
				return err
			}
			for _, r := range results {
				verdict := "ok"
				if !r.OK() {
					verdict, err = "FAILED", errors.New("the plugin does not conform")
				}
				fmt.Fprintf(cmd.OutOrStdout(), "%s: %s\n", r.Objective, verdict)
				for _, note := range r.Notes {
					fmt.Fprintln(cmd.OutOrStdout(), "  note:", note)
				}
				for _, finding := range r.Findings {
					fmt.Fprintln(cmd.OutOrStdout(), "  fault:", finding)
				}
			}
			return err
		}),
	})
	return cmd
}
