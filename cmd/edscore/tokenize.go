package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/edscore-go/edscore/internal/data/hub"
	"github.com/edscore-go/edscore/internal/text/tokenizer"
)

func tokenizeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "tokenize --model DIR", Short: "Show the word pieces that a model reads", Args: cobra.NoArgs,
		Long: `Read JSON Lines with "text" from standard input, and write a line with "tokens" and "ids" for each.`,
	}
	model := cmd.Flags().String("model", "", "a `folder` that has a tokenizer.json or a vocab.txt, or a Hugging Face name")
	lowercase := cmd.Flags().Bool("lowercase", false, "lower-case, or with =false don't, whatever the model says")
	require(cmd, "model")
	cmd.RunE = action(func(cmd *cobra.Command, _ []string) (err error) {
		dir := *model
		if info, err := os.Stat(dir); err != nil || !info.IsDir() {
			if dir, err = hub.FetchTokenizer(cmd.Context(), dir, nil); err != nil {
				return err
			}
		}
		if !cmd.Flags().Changed("lowercase") {
			lowercase = nil
		}
		t, err := tokenizer.Open(os.DirFS(dir), lowercase)
		if err != nil {
			return fmt.Errorf("%s: %w", *model, err)
		}
		lower, source := t.Casing()
		cmd.PrintErrf("lowercase: %t, going by %s\n", lower, source)
		return tokenizeLines(cmd, t)
	})
	return cmd
}

func tokenizeLines(cmd *cobra.Command, t *tokenizer.Tokenizer) error {
	in, out := bufio.NewReader(cmd.InOrStdin()), json.NewEncoder(cmd.OutOrStdout())
	out.SetEscapeHTML(false)
	for number := 1; cmd.Context().Err() == nil; number++ {
		line, err := in.ReadBytes('\n')
		if len(line) == 0 && errors.Is(err, io.EOF) {
			return nil
		} else if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))); len(line) == 0 {
			continue
		}
		var row struct{ Text *string }
		if err := json.Unmarshal(line, &row); err != nil || row.Text == nil {
			return fmt.Errorf(`stdin:%d: the line is not JSON such as {"text": "Heat moves."}`, number)
		}
		ids := slices.Concat([]int32{t.Special().CLS}, t.Encode(*row.Text), []int32{t.Special().SEP})
		if err := out.Encode(struct {
			Tokens []string `json:"tokens"`
			IDs    []int32  `json:"ids"`
		}{t.Tokens(ids), ids}); err != nil {
			return err
		}
	}
	return cmd.Context().Err()
}
