package sciedbert

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"

	"github.com/edscore-go/edscore/evaluate/heldout"
	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/answers/pretrained"
	"github.com/edscore-go/edscore/internal/data/folder"
	"github.com/edscore-go/edscore/internal/data/mapping"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/schedule"
	"github.com/edscore-go/edscore/sciedbert/score"
)

// fromBase is the start of an update that begins with a base, and not with one of the previous model's encoders.
const fromBase = -1

// previous is a saved model that is being updated.
type previous struct {
	model    *answers.Model
	encoders []nn.Arrays
	// start is the index of the encoder that training begins with, or fromBase.
	start int
	// frozen, if set, is the model's own frozen encoder, which training keeps for the new items' ideas.
	frozen *checkpoint
}

// readPrevious reads the model to update. Its way of reading text then holds for the new items too.
func (p *plan) readPrevious() error {
	old, encoders, err := answers.ReadModel(os.DirFS(p.From))
	if err != nil {
		return err
	}
	kept, err := mapping.Scrub(old.Stored.Input)
	if err != nil {
		return err
	}
	old.Keep(kept)
	m := &p.Model
	if cmp.Or(m.Pooling, old.Pooling) != old.Pooling || cmp.Or(m.MaxLength, old.MaxLength) != old.MaxLength {
		return fmt.Errorf("its pooling is %s and its max_length %d, and an update can't change those",
			old.Pooling, old.MaxLength)
	}
	p.Markup = cmp.Or(p.Markup, old.Items[0].Markup)
	m.Pooling = old.Pooling
	m.MaxLength = old.MaxLength
	m.QuestionLength = old.QuestionLength
	p.previous = &previous{model: old, encoders: encoders, start: fromBase}
	if p.base != nil {
		return p.previous.checkBase(p.base)
	}
	p.base, err = p.previous.startFromOwnEncoder(p.From)
	return err
}

// checkBase refuses a base that the model can't have begun as.
func (p *previous) checkBase(base *checkpoint) error {
	config := base.Config
	config.Dropout = p.model.BERT.Dropout
	config.AttentionDropout = p.model.BERT.AttentionDropout
	sameTokenizer := maps.EqualFunc(base.Tokenizer.Files(), p.model.Tokenizer.Files(), bytes.Equal)
	if !reflect.DeepEqual(config, p.model.BERT) || !sameTokenizer {
		return errors.New("it has another architecture or tokenizer than the base; " +
			"leave out base, to start from the model's own encoder")
	}
	return nil
}

// startFromOwnEncoder returns one of the encoders of the model in dir as a checkpoint: the one that scores new
// questions if there is one, or else the frozen one, or else the first.
func (p *previous) startFromOwnEncoder(dir string) (*checkpoint, error) {
	if len(p.encoders) == 0 {
		return nil, errors.New("it has no encoder to start from; give base too")
	}
	sum, err := folder.Checksum(os.DirFS(dir), folder.Manifest) // The manifest has the checksum of every other file.
	if err != nil {
		return nil, err
	}
	checkpointOf := func(encoder int) *checkpoint {
		arrays := p.encoders[encoder]
		return &checkpoint{
			Encoder: pretrained.Encoder{
				Config:    p.model.BERT,
				Tokenizer: p.model.Tokenizer,
				Weights:   nn.BERTWeights{Encoder: nn.Below(arrays, "bert."), Pooler: nn.Below(arrays, "pooler.")},
			},
			key: schedule.Fingerprint(sum),
		}
	}

	p.start = 0
	if len(p.model.Ideas) > 0 {
		p.start = p.model.Ideas[0].Encoder
		p.frozen = checkpointOf(p.start)
	}
	if general := p.model.NewItem; general != nil && general.Encoder != answers.NoEncoder {
		p.start = general.Encoder
	}
	return checkpointOf(p.start), nil
}

// mayKnow reports whether the encoder in which ideas are found may have been fine-tuned on an answer.
func (p *previous) mayKnow(a Scored) bool {
	return p != nil && p.start != fromBase && p.frozen == nil && p.hasLearned(a)
}

// align gives a model of new items what they must have in common with the previous ones.
func (p *previous) align(m *answers.Model) {
	m.Entailment = p.model.Entailment
	general := p.model.NewItem
	if general == nil || general.Ordered() {
		return
	}
	for _, it := range m.Items {
		if general.Includes(it.Scale) {
			it.Scale = general.Scale
		}
	}
}

// headsFor returns a task's heads as copies of the head that scores new questions. It returns nil unless there is
// a previous model, training starts from its encoder, and that head suits all the task's items.
func (p *previous) headsFor(task encoderTask) nn.Arrays {
	if p == nil || p.start == fromBase || p.model.NewItem == nil {
		return nil
	}
	general := p.model.NewItem
	isUnsuited := func(it *answers.Item) bool { return !it.Context || !slices.Equal(it.Levels, general.Levels) }
	if slices.ContainsFunc(task.items, isUnsuited) {
		return nil
	}
	width := p.model.BERT.Hidden
	first := general.Offset
	end := general.Offset + len(general.Levels)
	weight := p.encoders[p.start][answers.HeadWeights].Data[first*width : end*width]
	bias := p.encoders[p.start][answers.HeadBiases].Data[first:end]
	heads := task.model.Outputs[task.encoder] / len(general.Levels)
	return nn.LinearArrays(slices.Repeat(weight, heads), slices.Repeat(bias, heads))
}

// hasLearned reports whether the previous model is known to have learned from an answer.
func (p *previous) hasLearned(a Scored) bool {
	it := p.model.Find(a.Item)
	return it != nil && it.HasLearned(a.Text)
}

// withoutLearned returns a fold that holds out no answer which the previous model learned from. That model
// can't be tested on such an answer, and an encoder that begins as its own can't be validated on one either.
func (p *previous) withoutLearned(f fold) fold {
	f.test = without(f.test, p.hasLearned)
	if p.start == fromBase {
		return f
	}
	for _, a := range f.validation {
		if p.hasLearned(a) {
			f.train = append(f.train, a)
		}
	}
	f.validation = without(f.validation, p.hasLearned)
	return f
}

// warnAboutLearned says which test answers the previous model learned from, or may have.
func (p *plan) warnAboutLearned(test []Scored) {
	kept := without(test, p.previous.hasLearned)
	if len(kept) < len(test) {
		p.Warn("test answers that the previous model learned from are left out: %d of %d",
			len(test)-len(kept), len(test))
	}
	isUnrecorded := func(a Scored) bool {
		it := p.previous.model.Find(a.Item)
		return it != nil && it.Guard == nil
	}
	if slices.ContainsFunc(kept, isUnrecorded) {
		p.Warn("the previous model has no record of what it learned from, " +
			"so the figures flatter unless the test answers are newer than it")
	}
}

// scorePrevious adds the previous model's score to each case, if it gives one of the same kind as the human's.
func (p *plan) scorePrevious(ctx context.Context, test []Scored, cases []heldout.Case) error {
	if p.previous == nil || len(cases) == 0 {
		return nil
	}
	scorer, err := score.Open(p.From)
	if err != nil {
		return err
	}
	defer scorer.Close()
	scores, err := scorer.Score(ctx, answersOf(test))
	if err != nil {
		return err
	}
	for i, c := range cases {
		old := scores[i].Prediction
		if c.Model().Level != "" && old != "" && isNumber(old) == isNumber(c.Truth.Level) {
			c.By[methodPrevious] = heldout.Prediction{Label: heldout.Label{Level: old}}
		}
	}
	return nil
}
