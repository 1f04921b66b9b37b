package main

import (
	"encoding/json"
	"io"

	"github.com/spf13/cobra"

	"github.com/edscore-go/edscore/internal/data/input"
)

func printJSON(w io.Writer, v any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(v)
}

// warnAbout shows a table's warnings and the rows that it dropped.
func warnAbout(cmd *cobra.Command, s input.Summary) {
	for _, warning := range s.Concerns() {
		cmd.PrintErrln("warning:", warning.Full)
	}
}
