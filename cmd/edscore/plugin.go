package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"gopkg.in/yaml.v3"

	_ "github.com/edscore-go/edscore" // for scaffold.Sources
	"github.com/edscore-go/edscore/internal/scaffold"
	"github.com/edscore-go/edscore/plugins"
)

func pluginCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "plugin",
		Short: "Start, check, install or remove a plugin",
		Args:  cobra.NoArgs,
		RunE:  needsSubcommand,
	}
	cmd.AddCommand(
		pluginNewCommand(),
		pluginCheckCommand(),
		pluginInstallCommand(),
		pluginListCommand(),
		pluginRemoveCommand(),
	)
	return cmd
}

func pluginNewCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "new DIR --lang go|python",
		Short: "Write a plugin to start from, with a test and an experiment",
		Long: "Write a plugin to start from into a new or empty folder, which gives the objective its name. " +
			"It comes with a test, simulated students, and an experiment that compares it with dpa.",
		Args: cobra.ExactArgs(1),
	}
	language := cmd.Flags().String("lang", "", "the plugin's `language`: go or python")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if *language != scaffold.Go && *language != scaffold.Python {
			return errors.New("--lang must be go or python")
		}
		return nil
	}
	cmd.RunE = action(func(cmd *cobra.Command, args []string) error {
		plugin, err := scaffold.Write(cmd.Context(), args[0], *language)
		if err != nil {
			return err
		}
		out := cmd.OutOrStdout()
		fmt.Fprintf(out, "Wrote the plugin %s to %s.\n", plugin.Name, args[0])
		fmt.Fprintf(out, "Its objective is in %s. In that folder, try:\n", plugin.Source)
		for _, command := range plugin.Commands {
			fmt.Fprintln(out, " ", command)
		}
		return nil
	})
	return cmd
}

func pluginCheckCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check PATH",
		Short: "Run the conformance suite against a plugin in any language",
		Args:  cobra.ExactArgs(1),
	}
	name := cmd.Flags().String("objective", "", "the `name` of the one objective to check (default: all)")
	pairs := cmd.Flags().StringArray("option", nil, "an objective's option, as `name=value`; the value is YAML")
	var options map[string]any
	cmd.PreRunE = func(*cobra.Command, []string) (err error) {
		options, err = parseObjectiveOptions(*pairs)
		return err
	}
	cmd.RunE = action(func(cmd *cobra.Command, args []string) error {
		results, err := checkPlugin(cmd.Context(), args[0], *name, options)
		if err != nil {
			return err
		}
		return printConformance(cmd.OutOrStdout(), results)
	})
	return cmd
}

func parseObjectiveOptions(pairs []string) (map[string]any, error) {
	options := map[string]any{}
	for _, pair := range pairs {
		name, text, _ := strings.Cut(pair, "=")
		if name == "" || text == "" {
			return nil, fmt.Errorf("--option %s: write it as name=value", pair)
		}
		var value any
		if err := yaml.Unmarshal([]byte(text), &value); err != nil {
			return nil, fmt.Errorf("--option %s: %w", pair, err)
		}
		options[name] = value
	}
	return options, nil
}

// checkPlugin checks every objective of a plugin, unless it is given a name or options, which are for one.
func checkPlugin(ctx context.Context, spec, name string, options map[string]any) ([]plugins.Result, error) {
	if name == "" && len(options) == 0 {
		return plugins.Check(ctx, spec, plugins.Options{})
	}
	result, err := plugins.CheckObjective(ctx, spec, name, options, plugins.Options{})
	return []plugins.Result{result}, err
}

// printConformance returns an error if any of the objectives failed.
func printConformance(out io.Writer, results []plugins.Result) (err error) {
	for _, result := range results {
		verdict := "ok"
		if !result.OK() {
			verdict = "FAILED"
			err = errors.New("the plugin does not conform")
		}
		fmt.Fprintf(out, "%s: %s\n", result.Objective, verdict)
		for _, note := range result.Notes {
			fmt.Fprintln(out, "  note:", note)
		}
		for _, finding := range result.Findings {
			fmt.Fprintln(out, "  fault:", finding)
		}
	}
	return err
}
