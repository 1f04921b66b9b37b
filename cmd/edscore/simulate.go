package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/edscore-go/edscore/internal/data/folder"
	"github.com/edscore-go/edscore/internal/simulate"
)

// simulation holds the flags of simulate.
type simulation struct {
	students, scores, exercises int
	seed                        uint64
	out                         string
}

func simulateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "simulate --students N --out DIR",
		Short: "Write a log, scores and an experiment file for simulated students",
		Args:  cobra.NoArgs,
	}
	var s simulation
	flags := cmd.Flags()
	flags.IntVar(&s.students, "students", 0, "how many students; each has about 311 interactions")
	flags.IntVar(&s.scores, "scores", 0, "how many have a score (default: one in 64 as in the paper, but at least 200)")
	flags.IntVar(&s.exercises, "exercises", simulate.PaperExercises, "how many exercises there are")
	flags.Uint64Var(&s.seed, "seed", 1, "the seed")
	flags.StringVar(&s.out, "out", "", "a new or empty `folder`")
	require(cmd, "students", "out")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if s.students < 1 || s.exercises < 1 || s.scores < 0 || s.scores > s.students {
			return errors.New("--students and --exercises must be positive, and --scores at most --students")
		}
		return nil
	}
	cmd.RunE = action(func(cmd *cobra.Command, _ []string) error { return s.write(cmd) })
	return cmd
}

func (s simulation) write(cmd *cobra.Command) error {
	entries, err := os.ReadDir(s.out)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if len(entries) > 0 {
		return fmt.Errorf("%s is not empty; choose a new or empty folder", s.out)
	}
	if s.scores == 0 {
		s.scores = min(s.students, max(200, s.students/64))
	}
	var interactions int
	err = folder.Replace(s.out, simulate.ExperimentFile, func(dir string) (err error) {
		interactions, err = simulate.New(s.seed, s.exercises).Write(cmd.Context(), dir, s.students, s.scores)
		return err
	})
	if err != nil {
		return err
	}
	stdout := cmd.OutOrStdout()
	const summary = "Simulated %d students with %d interactions and %d scores. "
	fmt.Fprintf(stdout, summary, s.students, interactions, s.scores)
	file := filepath.Join(s.out, simulate.ExperimentFile)
	fmt.Fprintf(stdout, "Try:\n  edscore run %s --out %s\n", file, filepath.Join(s.out, "run"))
	return nil
}
