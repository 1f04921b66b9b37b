package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/edscore-go/edscore/internal/ml/devices"
	"github.com/edscore-go/edscore/internal/version"
)

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the versions of edscore and libtorch",
		Args:  cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) {
			libtorch := "pure Go"
			if devices.Libtorch() != "" {
				libtorch = "libtorch " + devices.Libtorch()
			}
			fmt.Fprintf(cmd.OutOrStdout(), "edscore %s (%s)\n", version.String(), libtorch)
		},
	}
}
