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

func simulateCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "simulate --students N --out DIR", Short: "Write a log, scores and an experiment file for simulated students", Args: cobra.NoArgs}
	students := cmd.Flags().Int("students", 0, "how many students; each has about 311 interactions")
	scores := cmd.Flags().Int("scores", 0, "how many have a score (default: one in 64 as in the paper, but at least 200)")
	exercises := cmd.Flags().Int("exercises", simulate.PaperExercises, "how many exercises there are")
	seed := cmd.Flags().Uint64("seed", 1, "the seed")
	out := cmd.Flags().String("out", "", "a new or empty `folder`")
	require(cmd, "students", "out")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if *students < 1 || *exercises < 1 || *scores < 0 || *scores > *students {
			return errors.New("--students and --exercises must be positive, and --scores at most --students")
		}
		return nil
	}
	cmd.RunE = action(func(cmd *cobra.Command, _ []string) error {
		if entries, err := os.ReadDir(*out); len(entries) > 0 {
			return fmt.Errorf("%s is not empty; choose a new or empty folder", *out)
		} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if *scores == 0 {
			*scores = min(*students, max(200, *students/64))
		}
		var interactions int
		err := folder.Replace(*out, simulate.ExperimentFile, func(dir string) (err error) {
			interactions, err = simulate.New(*seed, *exercises).Write(cmd.Context(), dir, *students, *scores)
			return err
		})
		if err == nil {
			fmt.Fprintf(cmd.OutOrStdout(), "Simulated %d students with %d interactions and %d scores. Try:\n  edscore run %s --out %s\n",
				*students, interactions, *scores, filepath.Join(*out, simulate.ExperimentFile), filepath.Join(*out, "run"))
		}
		return err
	})
	return cmd
}
