package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/edscore-go/edscore/internal/data/hub"
	"github.com/edscore-go/edscore/internal/text/tokenizer"
)

func tokenizeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "tokenize --model DIR",
		Short: "Show the word pieces that a model reads",
		Args:  cobra.NoArgs,
		Long:  `Read JSON Lines with "text" from standard input, and write a line with "tokens" and "ids" for each.`,
	}
	flags := cmd.Flags()
	model := flags.String("model", "", "a `folder` that has a tokenizer.json or a vocab.txt, or a Hugging Face name")
	lowercase := flags.Bool("lowercase", false, "lower-case, or with =false don't, whatever the model says")
	require(cmd, "model")
	cmd.RunE = action(func(cmd *cobra.Command, _ []string) error {
		dir, err := findTokenizer(cmd.Context(), *model)
		if err != nil {
			return err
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

// findTokenizer returns a folder as it is, and takes anything else as a name on the hub.
func findTokenizer(ctx context.Context, model string) (dir string, err error) {
	if info, err := os.Stat(model); err == nil && info.IsDir() {
		return model, nil
	}
	return hub.FetchTokenizer(ctx, model, nil)
}

// tokenized is a line of the output.
type tokenized struct {
	Tokens []string `json:"tokens"`
	IDs    []int32  `json:"ids"`
}

func tokenizeLines(cmd *cobra.Command, t *tokenizer.Tokenizer) error {
	in := bufio.NewScanner(cmd.InOrStdin())
	in.Buffer(nil, math.MaxInt)
	out := json.NewEncoder(cmd.OutOrStdout())
	out.SetEscapeHTML(false)
	for number := 1; in.Scan(); number++ {
		if err := cmd.Context().Err(); err != nil {
			return err
		}
		line := bytes.TrimSpace(bytes.TrimPrefix(in.Bytes(), []byte("\ufeff")))
		if len(line) == 0 {
			continue
		}
		var row struct{ Text *string }
		if err := json.Unmarshal(line, &row); err != nil || row.Text == nil {
			return fmt.Errorf(`stdin:%d: the line is not JSON such as {"text": "Heat moves."}`, number)
		}
		ids := slices.Concat([]int32{t.Special().CLS}, t.Encode(*row.Text), []int32{t.Special().SEP})
		if err := out.Encode(tokenized{Tokens: t.Tokens(ids), IDs: ids}); err != nil {
			return err
		}
	}
	return in.Err()
}
