// Command edscore pre-trains on unlabelled student work, fine-tunes on a few labels,
// shows how far to trust the result, and predicts with it.
//
// Results go to stdout, progress and warnings to stderr. The exit status is 0 when
// done, 1 after a failure and 2 for wrong usage.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/edscore-go/edscore/internal/data/progress"
	"github.com/edscore-go/edscore/internal/ml/devices"
	"github.com/edscore-go/edscore/internal/version"
)

func main() {
	os.Exit(execute(untilSignal(os.Stderr), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

func commands() []*cobra.Command {
	return []*cobra.Command{
		demoCommand(), initCommand(), runCommand(), inspectCommand(), predictCommand(), nextCommand(), scoreCommand(),
		suggestCommand(), evaluateCommand(), serveCommand(), monitorCommand(),
		tokenizeCommand(), objectivesCommand(), pluginCommand(), simulateCommand(), benchCommand(), doctorCommand(), versionCommand(),
	}
}

// failure marks an error from a command's work. Any other is about its usage.
type failure struct{ error }

func (f failure) Unwrap() error { return f.error }

// action makes a command's RunE from its work. Checks of usage belong in PreRunE.
func action(work func(cmd *cobra.Command, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if err := work(cmd, args); err != nil {
			return failure{err}
		}
		return nil
	}
}

func execute(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use: "edscore", Short: "Score student work from much unlabelled data and few labels",
		SilenceErrors: true, SilenceUsage: true, Version: version.String(), RunE: needsSubcommand,
	}
	root.AddCommand(commands()...)
	root.SetArgs(append([]string{}, args...))
	root.SetIn(stdin)
	fitHelp(root)
	messages, board := newScreen(stderr), &progress.Board{}
	root.SetOut(messages.results(stdout))
	root.SetErr(messages)
	stopFollowing := messages.follow(board)
	cmd, err := root.ExecuteContextC(progress.With(ctx, board))
	stopFollowing()
	switch {
	case err == nil:
		return 0
	case errors.Is(err, context.Canceled):
		fmt.Fprintln(messages, "edscore: interrupted")
		return 1
	case errors.As(err, new(failure)):
		fmt.Fprintln(messages, "edscore:", err)
		return 1
	}
	fmt.Fprintf(messages, "edscore: %v\n\n%s", err, cmd.UsageString())
	return 2
}

func needsSubcommand(*cobra.Command, []string) error { return errors.New("name a command") }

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
	return cmd.Flags().String("precision", "auto", "fp32, or bf16 for the matrix products of training; auto is bf16 for a new run on a device that has it")
}

func setFlag(cmd *cobra.Command) *[]string {
	return cmd.Flags().StringArray("set", nil, "override a setting, as `key=value`; the value is YAML")
}

func printJSON(w io.Writer, v any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(v)
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print the versions of edscore and libtorch", Args: cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) {
			libtorch := "no libtorch, so no training"
			if devices.Libtorch() != "" {
				libtorch = "libtorch " + devices.Libtorch()
			}
			fmt.Fprintf(cmd.OutOrStdout(), "edscore %s (%s)\n", version.String(), libtorch)
		},
	}
}
