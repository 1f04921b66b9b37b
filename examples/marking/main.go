// Command marking has you mark a class's answers, one on each line of a file, until the rest can be left to the model.
//
//	go run ./examples/marking "Why is the metal spoon hot?" "Metal conducts heat from the soup." answers.txt
package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"strings"

	"github.com/edscore-go/edscore/sciedbert/teach"
)

func main() {
	if len(os.Args) != 4 {
		log.Fatal("usage: marking QUESTION MODEL-ANSWER FILE")
	}
	spec := teach.Spec{Wording: os.Args[1], References: os.Args[2:3], Scale: teach.Scale{Low: 0, High: 2}}
	const encoder = "sentence-transformers/all-MiniLM-L6-v2"
	if err := run(context.Background(), encoder, spec, os.Args[3], os.Stdin, os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, encoder string, spec teach.Spec, file string, in io.Reader, out io.Writer) error {
	lines, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	base, err := teach.OpenBase(ctx, encoder)
	if err != nil {
		return err
	}
	defer base.Close()
	question, err := base.NewQuestion(spec)
	if err != nil {
		return err
	}
	texts := map[string]string{}
	for line := range strings.Lines(string(lines)) {
		id := fmt.Sprintf("%04d", len(texts)+1)
		texts[id] = strings.TrimSpace(line)
		if err := question.Add(ctx, teach.Answer{ID: id, Text: texts[id]}); err != nil {
			return err
		}
	}

	if err := mark(ctx, question, texts, bufio.NewScanner(in), out); err != nil {
		return err
	}
	scores, err := question.Scores(ctx)
	for _, s := range scores {
		fmt.Fprintf(out, "%s\t%s\t%s\n", s.Prediction, texts[s.ID], s.Note)
	}
	return err
}

// mark asks for marks until the question is ready, or the answers or the teacher's replies run out.
func mark(
	ctx context.Context,
	question *teach.Question,
	texts map[string]string,
	replies *bufio.Scanner,
	out io.Writer,
) error {
	for {
		progress, err := question.Progress(ctx)
		if err != nil || progress.Ready {
			return err
		}
		next, err := question.Next(ctx, 1)
		if err != nil || len(next) == 0 {
			return err
		}
		fmt.Fprintf(out, "%s\nMark? ", texts[next[0]])
		if !replies.Scan() {
			return replies.Err()
		}
		if err := question.Mark(ctx, teach.Mark{ID: next[0], Score: replies.Text()}); err != nil {
			fmt.Fprintln(out, err)
		}
	}
}
