// Package tensorboard writes learning curves as the event files that TensorBoard reads.
package tensorboard

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/edscore-go/edscore/internal/data/folder"
	"github.com/edscore-go/edscore/training"
)

// filePrefix begins the name of every event file. TensorBoard finds them by the word "tfevents".
const filePrefix = "events.out.tfevents."

// Writer writes the curves of stages that follow one another. Each stage gets a folder, which TensorBoard shows as a
// run. A Writer is for one goroutine at a time.
type Writer struct {
	dir string
	// file is the open event file of stage, or nil.
	file  *os.File
	stage string
}

// NewWriter returns a Writer that makes its folders in dir, once it has something to write.
func NewWriter(dir string) *Writer { return &Writer{dir: dir} }

// Write adds the report's point, if it has one, to its stage's curves. TensorBoard can read it at once.
//
// A stage's first point replaces what its folder held, since a stage that is resumed reports all its points again.
func (w *Writer) Write(p training.Progress) error {
	if p.Point == nil {
		return nil
	}
	if w.file == nil || p.Stage != w.stage {
		if err := w.begin(p.Stage); err != nil {
			return err
		}
	}
	logged := time.Now()
	if p.Metrics != nil {
		logged = p.Metrics.Time
	}
	_, err := w.file.Write(record(scalarsEvent(logged, p.Point.Step, scalarsOf(p))))
	return err
}

// Close closes the file of the last stage.
func (w *Writer) Close() error {
	if w.file == nil {
		return nil
	}
	err := w.file.Close()
	w.file = nil
	return err
}

// begin starts a stage's event file. It has a new name, because a TensorBoard that is running would not read an old
// file again from its start.
func (w *Writer) begin(stage string) error {
	if err := w.Close(); err != nil {
		return err
	}
	dir := filepath.Join(w.dir, folder.SafeName(stage))
	if err := errors.Join(os.RemoveAll(dir), os.MkdirAll(dir, 0o755)); err != nil {
		return err
	}
	now := time.Now()
	file, err := os.Create(filepath.Join(dir, fmt.Sprintf("%s%d.%09d", filePrefix, now.Unix(), now.Nanosecond())))
	if err != nil {
		return err
	}
	w.file, w.stage = file, stage
	_, err = file.Write(record(versionEvent(now)))
	return err
}

// scalarsOf names a point's numbers. TensorBoard groups the charts by what comes before the first slash.
func scalarsOf(p training.Progress) []scalar {
	scalars := []scalar{{"train/loss", p.Point.Loss}}
	if p.Point.Validation != nil {
		scalars = append(scalars, scalar{"validation/error", *p.Point.Validation})
	}
	if p.Metrics == nil {
		return scalars
	}
	scalars = append(scalars,
		scalar{"train/learning_rate", p.Metrics.LearningRate},
		scalar{"train/gradient_norm", p.Metrics.GradientNorm},
		scalar{"train/seconds", p.Metrics.Seconds},
	)
	for _, head := range p.Metrics.Heads {
		scalars = append(scalars, scalar{"loss/" + head.Name, head.Loss})
		if head.Accuracy != nil {
			scalars = append(scalars, scalar{"accuracy/" + head.Name, *head.Accuracy})
		}
	}
	return scalars
}
