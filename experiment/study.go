package experiment

import (
	"context"
	"io"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/edscore-go/edscore/internal/study/evidence"
	"github.com/edscore-go/edscore/internal/study/present"
	"github.com/edscore-go/edscore/training"
)

// The kinds of experiment.
const (
	kindLogs    = "dpa"
	kindAnswers = "sciedbert"
)

var kinds = map[string]func() study{
	kindLogs:    newLogStudy,
	kindAnswers: newAnswerStudy,
}

// study trains the arms of an experiment. It is a [studyOf] the experiment's kind.
type study interface {
	// add decodes an arm's settings, and sets its pipeline.
	add(a *arm) error
	// train trains every arm, and saves the model of the best.
	train(ctx context.Context, r *run) (*findings, error)
	// assist takes another rank's share of each step of that.
	assist(ctx context.Context, options training.Options) error
}

// findings is what a study found, whatever its kind.
type findings struct {
	*evidence.Comparison
	// best is the arm whose model was saved.
	best             *arm
	report           *present.Report
	writePredictions func(io.Writer) error
}

// trainer is a pipeline whose training gives evidence of type E.
type trainer[E any] interface {
	pipeline
	// train trains one repeat, of which the first is 0. Several calls may run at once.
	train(ctx context.Context, options training.Options, repeat int) (*trained[E], error)
	// examine tries the saved model, and adds what it finds to that model's evidence.
	examine(ctx context.Context, model string, evidence E) error
}

// trained is what one training gave.
type trained[E any] struct {
	evidence E
	stages   []training.StageResult
	// These hold the weights, so they are dropped as soon as they aren't needed. saveModel is nil if the training made
	// no model.
	saveModel, savePretrained func(dir string) error
}

// studyOf is the study of the kind whose evidence is E.
type studyOf[E evidence.Kind[E]] struct {
	decode           func(*arm) (trainer[E], error)
	present          func(*evidence.Study[E]) *present.Report
	writePredictions func(io.Writer, *evidence.Study[E]) error

	arms []armOf[E]
}

// armOf is an arm with its kind's trainer.
type armOf[E any] struct {
	*arm
	trainer trainer[E]
}

func (s *studyOf[E]) add(a *arm) error {
	t, err := s.decode(a)
	if err != nil {
		return err
	}
	a.pipeline = t
	s.arms = append(s.arms, armOf[E]{a, t})
	return nil
}

func (s *studyOf[E]) train(ctx context.Context, r *run) (*findings, error) {
	results := newResults(s.arms)
	if err := s.trainJobs(ctx, r, results); err != nil {
		return nil, err
	}
	study := &results.study
	best := s.arms[slices.Index(study.Arms, study.Best)]
	if results.saveBest != nil {
		model := filepath.Join(r.out, modelDir)
		if err := best.ship(model, results.saveBest); err != nil {
			return nil, err
		}
		if err := best.trainer.examine(ctx, model, study.Shipped.First); err != nil {
			return nil, err
		}
	}
	study.Conclude()
	return &findings{
		Comparison:       &study.Comparison,
		best:             best.arm,
		report:           s.present(study),
		writePredictions: func(w io.Writer) error { return s.writePredictions(w, study) },
	}, nil
}

// trainJobs trains every repeat of every arm, so many at a time. The first error stops the others, which save their
// checkpoints before it returns.
func (s *studyOf[E]) trainJobs(ctx context.Context, r *run, results *results[E]) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(r.options.Jobs)
	for i, a := range s.arms {
		for repeat := range a.repeats() {
			j := r.addJob(a.arm, repeat)
			group.Go(func() error {
				t, err := a.trainJob(ctx, r, j)
				if err != nil {
					return a.experiment.inArm(a.arm, err)
				}
				results.add(i, j, t)
				return nil
			})
		}
	}
	return group.Wait()
}

// trainJob saves the first repeat's encoders, and keeps only that repeat's model.
func (a armOf[E]) trainJob(ctx context.Context, r *run, j *job) (t *trained[E], err error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	err = r.watch(j, func(options training.Options) (err error) {
		t, err = a.trainer.train(ctx, options, j.repeat)
		return err
	})
	if err != nil {
		return nil, err
	}
	if j.repeat == 0 {
		err = t.savePretrained(filepath.Join(r.out, a.pretrainedDir()))
	} else {
		t.saveModel = nil
	}
	t.savePretrained = nil
	return t, err
}

func (s *studyOf[E]) assist(ctx context.Context, options training.Options) error {
	for _, a := range s.arms {
		if err := a.assist(ctx, options); err != nil {
			return a.experiment.inArm(a.arm, err)
		}
	}
	return nil
}

func (a armOf[E]) assist(ctx context.Context, options training.Options) error {
	if err := a.trainer.read(ctx); err != nil {
		return err
	}
	for repeat := range a.repeats() {
		if _, err := a.trainer.train(ctx, options, repeat); err != nil {
			return err
		}
	}
	return nil
}
