package experiment

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"

	"github.com/edscore-go/edscore/internal/data/folder"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/tensorboard"
	"github.com/edscore-go/edscore/training"
)

// job is the training of one repeat of one arm. Until it has ended, only its own goroutine uses it.
type job struct {
	arm    *arm
	repeat int
	journal
	archive archive
	// mayReuse is set if an archive from an earlier run may stand for the job.
	mayReuse bool
}

// jobsOf returns an arm's jobs, in the order of its repeats.
func (r *run) jobsOf(a *arm) []*job {
	return lists.Filter(r.jobs, func(j *job) bool { return j.arm == a })
}

// watch calls train with options that record the job's progress and warnings.
func (r *run) watch(j *job, train func(training.Options) error) error {
	events := tensorboard.NewWriter(filepath.Join(r.out, j.eventDir()))
	var eventErr error

	options := r.training
	options.Checkpoint = j.arm.pipeline.common().Checkpoint
	options.Logger = slog.New(r.warnings.handlerFor(j, r.options.Jobs > 1))
	options.Progress = func(p training.Progress) {
		j.add(p)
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
