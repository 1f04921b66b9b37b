// Command edscore pre-trains on unlabelled student work, fine-tunes on a few labels,
// shows how far to trust the result, and predicts with it.
//
// Results go to stdout, progress and warnings to stderr. The exit status is 0 when
// done, 1 after a failure and 2 for wrong usage.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/edscore-go/edscore/internal/data/progress"
	"github.com/edscore-go/edscore/internal/version"
)

func main() {
	os.Exit(execute(untilSignal(os.Stderr), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

func commands() []*cobra.Command {
	return []*cobra.Command{
		demoCommand(),
		initCommand(),
		runCommand(),
		inspectCommand(),
		predictCommand(),
		nextCommand(),
		scoreCommand(),
		suggestCommand(),
		embedCommand(),
		evaluateCommand(),
		serveCommand(),
		monitorCommand(),
		tokenizeCommand(),
		objectivesCommand(),
		pluginCommand(),
		simulateCommand(),
		benchCommand(),
		doctorCommand(),
		versionCommand(),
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

// execute runs a command line, and returns its exit status.
func execute(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:           "edscore",
		Short:         "Score student work from much unlabelled data and few labels",
		SilenceErrors: true,
		SilenceUsage:  true,
		Version:       version.String(),
		RunE:          needsSubcommand,
	}
	root.AddCommand(commands()...)
	root.SetArgs(append([]string{}, args...)) // never nil, for which cobra would read the process's own
	root.SetIn(stdin)
	fitHelp(root)
	messages := newScreen(stderr)
	board := &progress.Board{}
	root.SetOut(messages.results(stdout))
	root.SetErr(messages)
	stopFollowing := messages.follow(board)
	cmd, err := root.ExecuteContextC(progress.With(ctx, board))
	stopFollowing()
	_, isFailure := errors.AsType[failure](err)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, context.Canceled):
		fmt.Fprintln(messages, "edscore: interrupted")
		return 1
	case isFailure:
		fmt.Fprintln(messages, "edscore:", err)
		return 1
	}
	fmt.Fprintf(messages, "edscore: %v\n\n%s", err, cmd.UsageString())
	return 2
}

func needsSubcommand(*cobra.Command, []string) error { return errors.New("name a command") }
