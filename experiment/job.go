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
	// model is the folder that holds its model until the best arm is known. It is empty if the job saved none.
	model string
}

// planJobs lists every repeat of every arm.
func (r *run) planJobs(arms []*arm) {
	for _, a := range arms {
		for repeat := range a.repeats() {
			r.jobs = append(r.jobs, &job{arm: a, repeat: repeat})
		}
	}
}

// candidatesDir is the folder of the jobs' models.
func (r *run) candidatesDir() string { return filepath.Join(r.training.Dir, "finished") }

// keep saves what a first repeat made: its encoders in the run's folder, and its model as a candidate.
func (r *run) keep(j *job, made products) error {
	if err := made.pretrained(filepath.Join(r.out, j.arm.pretrainedDir())); err != nil || made.model == nil {
		return err
	}
	j.model = filepath.Join(r.candidatesDir(), folder.SafeName(j.arm.Name))
	return made.model(j.model)
}

// products has the functions that write what a training made. model is nil if it only pre-trained.
type products struct{ model, pretrained func(dir string) error }

// stageFolders returns those in dir that an encoder was saved to. The stages of a later fold have none.
func stageFolders(dir string, stages []training.StageResult) []string {
	folderOf := func(s training.StageResult) string { return filepath.Join(dir, folder.SafeName(s.Name)) }
	return lists.Filter(lists.Map(stages, folderOf), exists)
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
