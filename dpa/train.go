package dpa

import (
	"context"

	"github.com/edscore-go/edscore/evaluate/heldout"
	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/train"
	"github.com/edscore-go/edscore/training"
)

// These are parts of the checkpoints' keys. Raise one, and [schedule.Recipe], when a change in the code
// changes what is learned.
const (
	pretrainRecipe = 1
	finetuneRecipe = 2
)

// trainer is one call of Train.
type trainer struct {
	*plan
	session *train.Session
	result  *Result
	// answered counts the students who answered each exercise, once the curriculum has been learned.
	answered map[string]int
}

// Train pre-trains once, and then fine-tunes and tests each outcome on each fold. With no scores it learns the next
// answer if the log allows that, and otherwise only pre-trains, for [Result.SavePretrained].
//
// If ctx is cancelled it saves its work in options.Dir, and a later call takes that up. The same data,
// settings and seed give the same result on one machine, however often it is interrupted.
func Train(ctx context.Context, data Data, config Config, options training.Options) (*Result, error) {
	result := &Result{}
	err := train.With(options, func(s *train.Session) error {
		planned, err := newPlan(ctx, s.Notes, data, config)
		if err != nil {
			return err
		}
		t := &trainer{plan: planned, session: s, result: result}
		return t.run(ctx)
	})
	if err != nil {
		return nil, err
	}
	return result, nil
}

// run fills in the result.
func (t *trainer) run(ctx context.Context) error {
	r := t.result
	r.Overview = t.overview()
	r.copies = t.copies
	starts, err := t.learnOutcomes(ctx)
	if err != nil {
		return err
	}
	if err := t.testForward(ctx); err != nil {
		return err
	}
	if err := t.learnStudents(ctx, starts); err != nil {
		return err
	}
	if t.config.From != "" {
		t.previous.merge(&r.manifest, r.weights)
	}
	return nil
}

// learnStudents learns the curriculum, and then the next answer if that is wanted.
func (t *trainer) learnStudents(ctx context.Context, starts []start) error {
	onlyPretrains := len(t.outcomes) == 0 && t.next == nil
	if onlyPretrains || len(t.followed) == 0 {
		return nil
	}
	if err := t.learnCurriculum(ctx); err != nil {
		return err
	}
	if t.next == nil {
		return t.learnPlacement(ctx, nil)
	}
	t.testMastery()
	return t.learnNext(ctx, starts[len(starts)-1])
}

// learnOutcomes pre-trains, and cross-validates each outcome. It returns what [trainer.pretrain] does.
func (t *trainer) learnOutcomes(ctx context.Context) ([]start, error) {
	t.result.manifest = logs.Model{Window: t.config.Model.Window, Codebook: t.codebook}
	t.result.weights = nn.Arrays{}
	t.result.HeldOut = heldout.Table{
		Seed:          t.splitSeed,
		Term:          t.term,
		ShipsBaseline: t.config.Finetune.Ship == ShipBaseline,
	}
	if len(t.stages) > 0 {
		t.result.HeldOut.Unlabelled = t.corpus.Len()
	}
	for _, part := range t.parts {
		t.result.HeldOut.Methods = append(t.result.HeldOut.Methods, part.Describe())
	}
	starts, err := t.pretrain(ctx)
	if err != nil {
		return nil, err
	}
	for _, o := range t.outcomes {
		if err := t.crossValidate(ctx, o, starts); err != nil {
			return nil, err
		}
	}
	return starts, nil
}

// testForward trains again without the latest term, if there is one, and keeps only that training's test.
func (t *trainer) testForward(ctx context.Context) error {
	if t.forwardPlan == nil {
		return nil
	}
	forward := &trainer{plan: t.forwardPlan, session: t.session, result: &Result{}}
	if _, err := forward.learnOutcomes(ctx); err != nil {
		return err
	}
	t.result.HeldOut.Forward = new(forward.result.HeldOut)
	for _, own := range t.result.manifest.Outcomes {
		if tested, err := forward.result.manifest.Find(own.Name); err == nil {
			own.Figures = tested.Figures
		}
	}
	return nil
}
