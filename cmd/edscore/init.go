package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/edscore-go/edscore/internal/data/draft"
)

func initCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "init FILE…",
		Short: "Write an experiment for your files, with a guess at each column",
		Args:  cobra.MinimumNArgs(1),
		Long: "Write an experiment for your files: a log and test scores, or scored answers. " +
			"A FILE may be a folder or a glob. Check the lines that are marked as guesses, " +
			"and then use inspect and run.",
	}
	out := cmd.Flags().String("out", "", "a new `file` to write, in place of standard output")
	cmd.RunE = action(func(cmd *cobra.Command, paths []string) error {
		text, err := draft.Experiment(cmd.Context(), paths, filepath.Dir(*out))
		if err != nil {
			return err
		}
		if *out == "" {
			_, err := cmd.OutOrStdout().Write(text)
			return err
		}
		if err := writeNew(*out, text); err != nil {
			return err
		}
		cmd.PrintErrf("Wrote %s. Check its guesses, and then try:\n  edscore inspect %[1]s\n", *out)
		return nil
	})
	return cmd
}

func writeNew(path string, content []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists, and may hold your edits; remove it, or choose another --out", path)
	}
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}
