package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/edscore-go/edscore/internal/installed"
	"github.com/edscore-go/edscore/internal/installer"
	"github.com/edscore-go/edscore/internal/lists"
)

func pluginInstallCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "install PACKAGE@VERSION",
		Short: "Build a plugin in Go, and let every experiment name its objectives",
		Long: "Build a Go package into your folder of plugins, and record its origin and hash. It needs Go. " +
			"A plugin runs with your rights and sees your data, so install only what you would run by hand.",
		Args: cobra.ExactArgs(1),
		RunE: action(func(cmd *cobra.Command, args []string) error {
			p, err := installer.Install(cmd.Context(), args[0], cmd.ErrOrStderr())
			if err != nil {
				return err
			}
			_, err = fmt.Fprint(cmd.OutOrStdout(), "Installed ", describePlugin(p))
			return err
		}),
	}
}

func pluginListCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "list",
		Short: "List the installed plugins, with their origins and hashes",
		Args:  cobra.NoArgs,
		RunE: action(func(cmd *cobra.Command, _ []string) error {
			all, err := installed.List()
			if len(all) == 0 && err == nil {
				cmd.PrintErrln("No plugin is installed.")
			}
			fmt.Fprint(cmd.OutOrStdout(), strings.Join(lists.Map(all, describePlugin), ""))
			return err
		}),
	}
}

func pluginRemoveCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "remove NAME",
		Short: "Remove an installed plugin",
		Args:  cobra.ExactArgs(1),
		RunE:  action(func(_ *cobra.Command, args []string) error { return installer.Remove(args[0]) }),
	}
}

func describePlugin(p installed.Plugin) string {
	names := lists.Map(p.Objectives, func(o installed.Objective) string { return o.Name })
	return fmt.Sprintf("%s\n  objectives  %s\n  origin      %s@%s\n  program     %s\n  sha256      %s\n",
		p.Name, strings.Join(names, ", "), p.Package, p.Version, p.Path, p.SHA256)
}
