package main

import (
	"strings"

	"github.com/spf13/cobra"
)

// require marks flags that must be given.
func require(cmd *cobra.Command, names ...string) {
	for _, name := range names {
		cobra.CheckErr(cmd.MarkFlagRequired(name))
	}
}

func deviceFlag(cmd *cobra.Command) *string {
	return cmd.Flags().String("device", "auto", "auto, cpu, cuda or cuda:N")
}

func precisionFlag(cmd *cobra.Command) *string {
	const usage = "fp32, or bf16 for the matrix products of training; " +
		"auto is bf16 for a new run on a device that has it"
	return cmd.Flags().String("precision", "auto", usage)
}

func setFlag(cmd *cobra.Command) *[]string {
	return cmd.Flags().StringArray("set", nil, "override a setting, as `key=value`; the value is YAML")
}

// splitColumns cuts a list at its commas. One that is followed by a space is part of a name,
// as in "Sex, self-reported".
func splitColumns(list string) (names []string) {
	if list == "" {
		return nil
	}
	for part := range strings.SplitSeq(list, ",") {
		if n := len(names); n > 0 && strings.HasPrefix(part, " ") {
			names[n-1] += "," + part
		} else {
			names = append(names, part)
		}
	}
	return names
}
