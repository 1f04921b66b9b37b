package experiment

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"time"

	"github.com/edscore-go/edscore/internal/data/folder"
	"github.com/edscore-go/edscore/training"
)

// RunOptions says where a run trains and where it reports.
type RunOptions struct {
	// Device is "auto" (the default), "cpu", "cuda" or "cuda:N".
	Device string
	// Precision is that of [training.Options]: "auto" (the default), "fp32" or "bf16".
	Precision string
	// Distributed and RankTimeout are those of [training.Options]. A rank other than 0 writes and reports nothing.
	Distributed bool
	RankTimeout time.Duration
	// Logger gets notes and warnings. By default it is that of [Options].
	Logger *slog.Logger
	// Progress, if set, is called after every step of every arm.
	Progress func(arm string, p training.Progress)
}

// Result is a finished run. It is empty on a rank other than 0.
type Result struct {
	// Best is the arm that did best on validation data, of those that can be compared with the first. Its model is the one in model/.
	Best string
	// Verdict says in plain words how far to trust it.
	Verdict string
	// Table is the report's main table, with the headings first.
	Table [][]string
	// Rows holds results.csv.
	Rows []Row
}

// Row is one figure. Item and Fold are "all" for the mean over them.
type Row struct {
	Arm, Method, Item, Fold, Metric string
	Value                           float64
}

// outcome is one trained arm.
type outcome struct {
	arm *arm
	// validation chooses the arm to ship. Lower is better.
	validation float64
	// test is equal for arms that were tested on the same cases, in the same folds, by the same metric.
	test string
	// seed and labels are the arm's seed, and the share of the labels that it used.
	seed   uint64
	labels float64
	// rows has the arm's figures; Run fills in their Arm.
	rows []Row
	// columns and predictions are its part of predictions.csv, without the arm's column.
	columns     []string
	predictions [][]any
	stages      []training.StageResult
	curves      []curve
	// saveModel and savePretrained are dropped as soon as they aren't needed, with the weights that they hold.
	saveModel, savePretrained func(dir string) error
	// examine, if set, tries the saved model, and adds what it finds to rows and detail. Only the arm to ship is examined.
	examine func(ctx context.Context, model string) error
	// detail is the pipeline's own, for present. It is of the first repeat, which is the one to ship, and pooled is of all.
	detail, pooled any
}

// site is where this process trains.
type site struct {
	device  string
	threads int
	// assists is set on every rank but the first.
	assists bool
	// fastest is the precision for a new run. It is empty if the options name one.
	fastest string
}

// Run trains every arm and fills the folder out. If out holds an unfinished run of the same
// settings and data, it resumes. Nothing is written until all the data has been read and checked.
// When ctx is cancelled it saves a checkpoint and returns the context's error.
func (e *Experiment) Run(ctx context.Context, out string, o RunOptions) (*Result, error) {
	o.Logger = cmp.Or(o.Logger, e.logger)
	e.logger = o.Logger
	options := training.Options{Device: o.Device, Precision: o.Precision, Distributed: o.Distributed, RankTimeout: o.RankTimeout, Logger: o.Logger}
	here, err := join(options)
	if err != nil {
		return nil, err
	}
	if here.assists {
		return e.assist(ctx, options)
	}
	inspection, err := e.Inspect(ctx)
	if err != nil {
		return nil, err
	}
	if here.fastest != "" {
		options.Precision = cmp.Or(recordedPrecision(out), here.fastest)
	}
	record, err := e.newRecord(here, options.Precision)
	if err != nil {
		return nil, err
	}
	release, err := claim(out, record)
	if err != nil {
		return nil, err
	}
	defer release()
	warned := newWarnings(o.Logger, inspection.Warnings())
	m, err := newMonitor(filepath.Join(out, "metrics.jsonl"), inspection.work, o)
	if err != nil {
		return nil, err
	}
	options.Logger = slog.New(warned)
	all, best, err := e.trainArms(ctx, out, options, m)
	if err := errors.Join(err, m.close()); err != nil {
		return nil, err
	}
	for _, warning := range comparisonWarnings(all) {
		options.Logger.Warn(warning)
	}
	record.Best, record.Ranks = best.arm.Name, m.ranks()
	return e.finish(ctx, out, record, all, best, inspection, *warned.list)
}

// assist takes another rank's share of each step.
func (e *Experiment) assist(ctx context.Context, options training.Options) (*Result, error) {
	options.Logger = nil
	for _, a := range e.arms {
		for repeat := range a.shared().repeats() {
			if _, err := a.train(ctx, options, repeat); err != nil {
				return nil, e.inArm(a, err)
			}
		}
	}
	return &Result{}, nil
}

func (e *Experiment) trainArms(ctx context.Context, out string, options training.Options, m *monitor) (all []*outcome, best *outcome, err error) {
	options.Dir = filepath.Join(out, "checkpoints")
	for _, a := range e.arms {
		next, err := a.trainRepeats(ctx, options, m)
		if err != nil {
			return nil, nil, e.inArm(a, err)
		}
		if err := next.savePretrained(filepath.Join(out, pretrainedDir(a))); err != nil {
			return nil, nil, err
		}
		next.savePretrained, all = nil, append(all, next)
		if best == nil || next.beats(best) {
			best, next = next, best
		}
		if next != nil {
			next.saveModel = nil
		}
	}
	return all, best, nil
}

// pretrainedDir is where, in a run's folder, an arm's encoders go.
func pretrainedDir(a *arm) string {
	if len(a.experiment.arms) == 1 {
		return "pretrained"
	}
	return filepath.Join("pretrained", folder.SafeName(a.Name))
}
