package simulate

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"time"

	"github.com/edscore-go/edscore/internal/data/folder"
	"github.com/edscore-go/edscore/internal/data/history"
)

// ExperimentFile is the experiment that Write leaves beside the tables.
const ExperimentFile = "experiment.yaml"

const experiment = `# Predict the test scores of simulated students. No real person's work is in these files.
kind: dpa
seed: 1
data:
  log: log.csv
  scores: scores.csv
pretrain:
  - objective: dpa
interval:
  range: [10, 990]
`

// Write streams log.csv for so many students into dir, with scores.csv for the first
// few of them and an experiment file. It returns the number of interactions.
func (w *World) Write(ctx context.Context, dir string, students, scored int) (interactions int, err error) {
	var scores []history.Score
	_, err = folder.WriteFile(filepath.Join(dir, "log.csv"), func(file io.Writer) error {
		out := bufio.NewWriterSize(file, 1<<20) // it keeps its first error for Flush
		fmt.Fprintln(out, "student,time,exercise,part,response,correct,elapsed_time,exp_time")
		for n := 0; n < students && ctx.Err() == nil; n++ {
			h, score := w.Student(n)
			if interactions += len(h.Interactions); n < scored {
				scores = append(scores, score)
			}
			for _, row := range h.Interactions {
				fmt.Fprintf(out, "%s,%s,%s,%s,%s,%d,%d,%d\n", h.Student, row.Time.Format(time.RFC3339), row.Exercise, row.Part,
					row.Response, int(*row.Correct), *row.Elapsed/time.Second, *row.Explanation/time.Second)
			}
		}
		if err := out.Flush(); err != nil {
			return err
		}
		return ctx.Err()
	})
	if err != nil {
		return 0, err
	}
	text := []byte("student,taken_at,score\n")
	for _, s := range scores {
		text = fmt.Appendf(text, "%s,%s,%g\n", s.Student, s.TakenAt.Format(time.RFC3339), s.Value)
	}
	if _, err = folder.WriteFile(filepath.Join(dir, "scores.csv"), folder.Bytes(text)); err != nil {
		return 0, err
	}
	_, err = folder.WriteFile(filepath.Join(dir, ExperimentFile), folder.Bytes([]byte(experiment)))
	return interactions, err
}
