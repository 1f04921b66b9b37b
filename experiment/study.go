package experiment

import (
	"context"
	"io"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/edscore-go/edscore/internal/panics"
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
type trainer[E evidence.Kind[E]] interface {
	pipeline
	// train trains one repeat, of which the first is 0. Several calls may run at once.
	train(ctx context.Context, options training.Options, repeat int) (*trained[E], products, error)

	// ship copies the model of the arm that did best to dir, with the settings by which it reads files.
	ship(model, dir string, study *evidence.Study[E]) error
	// examine tries the saved model, and adds what it finds to that model's evidence.
	examine(ctx context.Context, model string, evidence E) error
}

// trained is what one training found. It holds no weights.
type trained[E any] struct {
	evidence E
	stages   []training.StageResult
}

// studyOf is the study of the kind whose evidence is E.
type studyOf[E evidence.Kind[E]] struct {
	decode           func(*arm) (trainer[E], error)
	present          func(*evidence.Study[E]) *present.Report
	writePredictions func(io.Writer, *evidence.Study[E]) error

	arms []armOf[E]
}

// armOf is an arm with its kind's trainer.
type armOf[E evidence.Kind[E]] struct {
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
	repeats, err := s.runJobs(ctx, r)
	if err != nil {
		return nil, err
	}
	study := &evidence.Study[E]{}
	for i, a := range s.arms {
		study.Add(summarise(r.jobsOf(a.arm)[0], repeats[i]))
	}
	study.Compare()
	best := s.arms[slices.Index(study.Arms, study.Best)]
	if candidate := r.jobsOf(best.arm)[0].model; candidate != "" {
		model := filepath.Join(r.out, modelDir)
		if err := best.trainer.ship(candidate, model, study); err != nil {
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

// runJobs returns what each repeat of each arm found. It runs so many jobs at a time. The first error stops the
// others, which save their checkpoints before it returns.
func (s *studyOf[E]) runJobs(ctx context.Context, r *run) ([][]*trained[E], error) {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(r.options.Jobs)
	found := make([][]*trained[E], len(s.arms))
	for i, a := range s.arms {
		found[i] = make([]*trained[E], a.repeats())
		for _, j := range r.jobsOf(a.arm) {
			group.Go(panics.Caught(func() error {
				t, err := a.runJob(ctx, r, j)
				if err != nil {
					return a.experiment.inArm(a.arm, err)
				}
				found[i][j.repeat] = t
				return nil
			}))
		}
	}
	return found, group.Wait()
}

// runJob trains a job. Whatever an earlier run learned for it comes from the checkpoints.
func (a armOf[E]) runJob(ctx context.Context, r *run, j *job) (t *trained[E], err error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	var made products
	err = r.watch(j, func(options training.Options) (err error) {
		t, made, err = a.trainer.train(ctx, options, j.repeat)
		return err
	})
	if err != nil || j.repeat > 0 {
		return t, err
	}
	return t, r.keep(j, made)
}

// summarise makes the evidence on an arm from what its repeats found. first is the job of the first repeat.
func summarise[E evidence.Kind[E]](first *job, repeats []*trained[E]) *evidence.Trained[E] {
	a := first.arm
	setup := evidence.Setup{
		Name:          a.Name,
		Choices:       a.Choices,
		Seed:          a.pipeline.seed(),
		Labels:        a.pipeline.labels(),
		Stages:        repeats[0].stages,
		Curves:        first.curves(),
		PretrainedDir: a.pretrainedDir(),
	}
	var found []E
	for _, t := range repeats {
		found = append(found, t.evidence)
	}
	return evidence.NewTrained(setup, found)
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
		if _, _, err := a.trainer.train(ctx, options, repeat); err != nil {
			return err
		}
	}
	return nil
}
