package experiment

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync"

	"github.com/edscore-go/edscore/training"
)

// tracker follows the progress of all of a run's jobs.
type tracker struct {
	mu      sync.Mutex
	options RunOptions
	pace    *pace
	// metrics is metrics.jsonl, and err the first failure to write to it.
	metrics *os.File
	err     error
}

// newTracker starts metrics.jsonl and the event files afresh, since training reports again every point that its
// checkpoints hold.
func newTracker(out string, work map[string]float64, options RunOptions) (*tracker, error) {
	if err := os.RemoveAll(filepath.Join(out, tensorboardDir)); err != nil {
		return nil, err
	}
	metrics, err := os.Create(filepath.Join(out, metricsFile))
	if err != nil {
		return nil, err
	}
	return &tracker{options: options, pace: newPace(work, options.Logger), metrics: metrics}, nil
}

// report is safe for concurrent use.
func (t *tracker) report(j *job, p training.Progress) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.err = cmp.Or(t.err, j.writePoint(t.metrics, p))
	t.pace.add(p)
	if t.options.Progress != nil {
		t.options.Progress(j.arm.Name, p)
	}
}

func (t *tracker) close() error { return errors.Join(t.err, t.metrics.Close()) }

// metricsLine is a line of metrics.jsonl.
type metricsLine struct {
	Arm    string `json:"arm"`
	Repeat int    `json:"repeat,omitempty"`
	Stage  string `json:"stage"`
	training.Point
	*training.Metrics
}

// writePoint writes a report's line of metrics.jsonl, if it has a point.
func (j *job) writePoint(w io.Writer, p training.Progress) error {
	if p.Point == nil {
		return nil
	}
	line := metricsLine{Arm: j.arm.Name, Repeat: j.repeat, Stage: p.Stage, Point: *p.Point, Metrics: p.Metrics}
	return json.NewEncoder(w).Encode(line)
}

// writeMetrics writes the whole of metrics.jsonl in the experiment's order. Jobs that ran at once mixed their lines.
func (r *run) writeMetrics(w io.Writer) error {
	for _, j := range r.jobs {
		for _, p := range j.Reports {
			if err := j.writePoint(w, p); err != nil {
				return err
			}
		}
	}
	return nil
}
