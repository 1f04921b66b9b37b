package experiment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/edscore-go/edscore/training"
)

// RunOptions says where a run trains and where it reports.
type RunOptions struct {
	// Device is that of [training.Options]: [training.DeviceAuto] (the default), [training.DeviceCPU],
	// [training.DeviceCUDA] or "cuda:N".
	Device string
	// Precision is that of [training.Options]: [training.PrecisionAuto] (the default), [training.PrecisionFP32] or
	// [training.PrecisionBF16].
	Precision string
	// Jobs is the most arms and repeats that train at once. The default is 1. Each job uses as much memory as
	// it would alone, and on a CPU the results are the same for any number.
	Jobs int
	// Distributed and RankTimeout are those of [training.Options]. A rank other than 0 writes and reports nothing.
	Distributed bool
	RankTimeout time.Duration
	// Logger gets notes and warnings. By default it is that of [Options].
	Logger *slog.Logger
	// Progress, if set, is called after every step of every arm, from one goroutine at a time.
	Progress func(arm string, p training.Progress)
}

// site is where this process trains.
type site struct {
	device  string
	threads int
	// rank is this process's place among the worldSize that share each step.
	rank, worldSize int
	// fastest is the precision for a new run. It is empty if the options name one.
	fastest string
}

// run is one call of [Experiment.Run], on the rank that writes.
type run struct {
	out     string
	options RunOptions
	// training has what the options of every job begin as.
	training training.Options
	warnings *warnings
	tracker  *tracker
	// jobs lists them in the experiment's order.
	jobs []*job
}

// Run trains every arm and fills the folder out. Nothing is written until all the data has been read and checked.
//
// The folder may hold an earlier run with the same data. Run resumes that if it was interrupted, and if the experiment
// has since gained arms or repeats it trains only those. Any other change of settings is an error, unless the
// earlier run failed and so left no results.
//
// When ctx is cancelled, Run saves checkpoints and returns the context's error.
func (e *Experiment) Run(ctx context.Context, out string, o RunOptions) (*Result, error) {
	if o.Jobs < 0 {
		return nil, fmt.Errorf("the number of jobs is %d; it must be positive", o.Jobs)
	}
	o.Jobs = max(1, o.Jobs)
	o.Logger = cmp.Or(o.Logger, e.logger)
	e.logger = o.Logger
	options := training.Options{
		Device:      o.Device,
		Precision:   o.Precision,
		Distributed: o.Distributed,
		RankTimeout: o.RankTimeout,
		Logger:      o.Logger,
	}
	// Each process refuses before it joins. Afterwards, the first to leave would break the others' connections.
	if o.Jobs > 1 && o.Distributed && cmp.Or(os.Getenv("WORLD_SIZE"), "1") != "1" {
		return nil, errors.New("several processes share each step, so they train one arm at a time; " +
			"leave out --jobs, or start one process")
	}
	here, err := join(options)
	switch {
	case err != nil:
		return nil, err
	case here.rank > 0:
		options.Logger = nil
		if err := e.study.assist(ctx, options); err != nil {
			return nil, err
		}
		return &Result{}, nil
	}
	options.Dir = filepath.Join(out, checkpointDir)
	if here.fastest != "" {
		options.Precision = cmp.Or(recordedPrecision(out), here.fastest)
	}
	return e.lead(ctx, &run{out: out, options: o, training: options}, here)
}

// lead carries out a run on the rank that writes.
func (e *Experiment) lead(ctx context.Context, r *run, here site) (*Result, error) {
	inspection, err := e.Inspect(ctx)
	if err != nil {
		return nil, err
	}
	record, err := e.newRecord(here, r.training.Precision)
	if err != nil {
		return nil, err
	}
	if err := e.checkInputsAreSafe(r.out); err != nil {
		return nil, err
	}
	release, err := claim(r.out, record)
	if err != nil {
		return nil, err
	}
	defer release()

	r.warnings = newWarnings(r.options.Logger)
	r.warnings.giveAll(inspection.Warnings())
	e.noteScripts(r, record)
	r.planJobs(e.arms)
	r.tracker, err = newTracker(r.out, inspection.work, r.options)
	if err != nil {
		return nil, err
	}
	found, err := e.study.train(ctx, r)
	if err != nil && ctx.Err() == nil {
		err = errors.Join(err, recordFailure(r.out))
	}
	if err := errors.Join(err, r.tracker.close(), os.RemoveAll(r.candidatesDir())); err != nil {
		return nil, err
	}
	record.Best = found.Best.Name
	record.Ranks = r.tracker.pace.ranks()
	if err := r.write(found, inspection, record); err != nil {
		return nil, err
	}
	return newResult(found), nil
}
