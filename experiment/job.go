package experiment

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"

	"github.com/edscore-go/edscore/internal/data/folder"
	"github.com/edscore-go/edscore/internal/study/evidence"
	"github.com/edscore-go/edscore/internal/tensorboard"
	"github.com/edscore-go/edscore/training"
)

// job is the training of one repeat of one arm. Until it has ended, only its own goroutine uses it.
type job struct {
	arm    *arm
	repeat int
	curves []evidence.Curve
	// warnings has those that its training gave.
	warnings []string
}

func (r *run) addJob(a *arm, repeat int) *job {
	j := &job{arm: a, repeat: repeat}
	r.jobs = append(r.jobs, j)
	return j
}

// watch calls train with options that record the job's progress and warnings.
func (r *run) watch(j *job, train func(training.Options) error) error {
	events := tensorboard.NewWriter(filepath.Join(r.out, j.eventDir()))
	var eventErr error

	options := r.training
	options.Checkpoint = j.arm.pipeline.common().Checkpoint
	options.Logger = slog.New(r.warnings.handlerFor(j, r.options.Jobs > 1))
	options.Progress = func(p training.Progress) {
		j.addPoint(p)
		eventErr = cmp.Or(eventErr, events.Write(p))
		r.tracker.report(j, p)
	}
	err := train(options)
	return errors.Join(err, eventErr, events.Close())
}

// eventDir is where the job's event files go in a run's folder.
func (j *job) eventDir() string {
	return filepath.Join(tensorboardDir, folder.SafeName(j.arm.Name), fmt.Sprint("repeat-", j.repeat))
}

// addPoint adds a report's point, if it has one, to its stage's curve.
func (j *job) addPoint(p training.Progress) {
	if p.Point == nil {
		return
	}
	if len(j.curves) == 0 || j.curves[len(j.curves)-1].Stage != p.Stage {
		j.curves = append(j.curves, evidence.Curve{Stage: p.Stage, ID: p.ID})
	}
	curve := &j.curves[len(j.curves)-1]
	curve.Points = append(curve.Points, evidence.Point{Point: *p.Point, Metrics: p.Metrics})
}
