package sciedbert

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/data/folder"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/schedule"
	"github.com/edscore-go/edscore/sciedbert/score"
)

// previousMethod is the model that an update began with, as one more method.
const previousMethod = "previous"

// previous is a saved model that is being updated. The methods that take a nil one say so.
type previous struct {
	model    *model
	encoders []nn.Arrays
	// start is the encoder that training begins with, or negative if it begins with a base.
	start int
}

// readPrevious reads the model to update, whose way of reading text then holds for the new items too.
func (r *plan) readPrevious() (err error) {
	p := &previous{start: -1}
	if p.model, p.encoders, err = answers.ReadModel(os.DirFS(r.From)); err != nil {
		return err
	}
	old, m := p.model, &r.Model
	if m.Pooling != "" && m.Pooling != old.Pooling || m.MaxLength != 0 && m.MaxLength != old.MaxLength {
		return fmt.Errorf("its pooling is %s and its max_length %d, and an update can't change those", old.Pooling, old.MaxLength)
	}
	m.Pooling, m.MaxLength, m.QuestionLength = old.Pooling, old.MaxLength, old.QuestionLength
	r.previous = p
	if r.base != nil {
		return p.checkBase(r.base)
	}
	if len(p.encoders) == 0 {
		return errors.New("it has no encoder to start from; give base too")
	}
	p.start = 0
	if old.NewItem != nil {
		p.start = max(0, old.NewItem.Encoder)
	}
	arrays := p.encoders[p.start]
	r.base = &checkpoint{config: old.BERT, tokenizer: old.Tokenizer}
	r.base.weights = nn.BERTWeights{Encoder: nn.Below(arrays, "bert."), Pooler: nn.Below(arrays, "pooler.")}
	sum, err := folder.Checksum(os.DirFS(r.From), folder.Manifest) // which has the checksum of every other file
	r.base.key = schedule.Fingerprint(sum)
	return err
}

func (p *previous) checkBase(base *checkpoint) error {
	config := base.config
	config.Dropout, config.AttentionDropout = p.model.BERT.Dropout, p.model.BERT.AttentionDropout
	if !reflect.DeepEqual(config, p.model.BERT) || !maps.EqualFunc(base.tokenizer.Files(), p.model.Tokenizer.Files(), bytes.Equal) {
		return errors.New("it has another architecture or tokenizer than the base; leave out base, to start from the model's own encoder")
	}
	return nil
}

// lend gives a model of new items what they must have in common with the previous ones, if there are any.
func (p *previous) lend(m *model) {
	if p == nil {
		return
	}
	m.Entailment = p.model.Entailment
	if general := p.model.NewItem; general != nil && !general.Ordered() {
		for _, it := range m.Items {
			if !slices.ContainsFunc(it.Levels, func(label string) bool { return general.Level(label) < 0 }) {
				it.Scale = general.Scale
			}
		}
	}
}

// headsFor returns a task's heads as copies of the one that scores new questions, if there is one that suits all its items.
func (p *previous) headsFor(t task) nn.Arrays {
	if p == nil || p.start < 0 || p.model.NewItem == nil {
		return nil
	}
	general, width := p.model.NewItem, p.model.BERT.Hidden
	if slices.ContainsFunc(t.items, func(it *item) bool { return !it.Context || !slices.Equal(it.Levels, general.Levels) }) {
		return nil
	}
	outputs, levels, from := t.model.Outputs[t.encoder], len(general.Levels), p.encoders[p.start]
	weight := slices.Repeat(from[answers.HeadWeights].Data[general.Offset*width:][:levels*width], outputs/levels)
	bias := slices.Repeat(from[answers.HeadBiases].Data[general.Offset:][:levels], outputs/levels)
	return nn.Arrays{"weight": nn.NewArray(weight, []int{outputs, width}), "bias": nn.NewArray(bias, []int{outputs})}
}

// withoutLearned holds out no answer that the previous model learned from, since neither it nor an encoder that began as its own can be tested on one.
func (r *plan) withoutLearned(f fold, warn bool) fold {
	if r.previous == nil {
		return f
	}
	old := r.previous.model
	learned := func(a Scored) bool {
		it := old.Find(a.Item)
		return it != nil && it.HasLearned(a.Text)
	}
	for _, a := range f.validation {
		if learned(a) && r.previous.start >= 0 {
			f.train = append(f.train, a)
		}
	}
	if r.previous.start >= 0 {
		f.validation = slices.DeleteFunc(slices.Clone(f.validation), learned)
	}
	before := len(f.test)
	f.test = slices.DeleteFunc(slices.Clone(f.test), learned)
	if warn && len(f.test) < before {
		r.Warn("test answers that the previous model learned from are left out: %d of %d", before-len(f.test), before)
	}
	unrecorded := func(a Scored) bool { return old.Find(a.Item) != nil && old.Find(a.Item).Guard == nil }
	if warn && slices.ContainsFunc(f.test, unrecorded) {
		r.Warn("the previous model has no record of what it learned from, so the figures flatter unless the test answers are newer than it")
	}
	return f
}

// scorePrevious adds the previous model's score, if there is one, to some predictions.
func (r *plan) scorePrevious(ctx context.Context, predictions []Prediction) error {
	if r.previous == nil || len(predictions) == 0 {
		return nil
	}
	scorer, err := score.Open(r.From)
	if err != nil {
		return err
	}
	defer scorer.Close()
	asked := make([]Answer, len(predictions))
	for i, p := range predictions {
		asked[i] = p.Answer.Answer
	}
	scores, err := scorer.Score(ctx, asked)
	for i, s := range scores {
		p := predictions[i]
		_, wasNumber := number(s.Prediction)
		_, isNumber := number(p.Answer.Score)
		if p.Methods != nil && s.Prediction != "" && wasNumber == isNumber {
			p.Methods[previousMethod] = s.Prediction
		}
	}
	return err
}
