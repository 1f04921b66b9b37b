package main

import (
	"github.com/spf13/cobra"

	"github.com/edscore-go/edscore/internal/data/display"
)

// fitHelp makes the help of a command, and of those below it, fit a terminal.
func fitHelp(root *cobra.Command) {
	cobra.AddTemplateFunc("paragraphs", display.Paragraphs)
	cobra.AddTemplateFunc("commandTable", commandTable)
	root.SetHelpTemplate(`{{paragraphs (or .Long .Short) 80}}

{{.UsageString}}`)
	root.SetUsageTemplate(`Usage:
  {{if .HasAvailableSubCommands}}{{.CommandPath}} COMMAND

Commands:
{{commandTable .}}{{else}}{{.UseLine}}
{{end}}{{if .HasAvailableFlags}}
Flags:
{{.Flags.FlagUsagesWrapped 80}}{{end}}{{if .HasAvailableSubCommands}}
Use "{{.CommandPath}} COMMAND --help" for more about a command.
{{end}}`)
}

func commandTable(parent *cobra.Command) string {
	var rows [][]string
	for _, cmd := range parent.Commands() {
		if cmd.IsAvailableCommand() {
			rows = append(rows, []string{cmd.Name(), cmd.Short})
		}
	}
	return display.Table("  ", rows)
}
