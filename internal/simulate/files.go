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
title: Predicting the test scores of simulated students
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
	scores := []byte("student,taken_at,score\n")
	_, err = folder.WriteFile(filepath.Join(dir, "log.csv"), func(file io.Writer) error {
		log := bufio.NewWriterSize(file, 1<<20) // it keeps its first error for Flush
		fmt.Fprintln(log, "student,time,exercise,part,response,correct,elapsed_time,exp_time")
		for n := range students {
			if err := ctx.Err(); err != nil {
				return err
			}
			h, score := w.Student(n)
			if w.Latest > 0 {
				h.Interactions = h.Interactions[max(0, len(h.Interactions)-w.Latest):]
			}
			writeHistory(log, h)
			interactions += len(h.Interactions)
			if n < scored {
				takenAt := score.TakenAt.Format(time.RFC3339)
				scores = fmt.Appendf(scores, "%s,%s,%g\n", score.Student, takenAt, score.Value)
			}
		}
		return log.Flush()
	})
	if err != nil {
		return 0, err
	}
	if _, err := folder.WriteFile(filepath.Join(dir, "scores.csv"), folder.Bytes(scores)); err != nil {
		return 0, err
	}
	_, err = folder.WriteFile(filepath.Join(dir, ExperimentFile), folder.Bytes([]byte(experiment)))
	return interactions, err
}

func writeHistory(log *bufio.Writer, h history.History) {
	for _, x := range h.Interactions {
		fmt.Fprintf(log, "%s,%s,%s,%s,%s,%d,%d,%d\n",
			h.Student, x.Time.Format(time.RFC3339), x.Exercise, x.Part, x.Response,
			int(*x.Correct), *x.Elapsed/time.Second, *x.Explanation/time.Second)
	}
}
