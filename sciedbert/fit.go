package sciedbert

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/torch"
	"github.com/edscore-go/edscore/internal/text/tfidf"
)

// The weights of the network and the n-gram model before any validation answer is seen.
var (
	blendPrior   = [2]float64{0.6, 0.4}
	networkPrior = [2]float64{0.9, 0}
)

// trainFold trains and tests one fold's model, and adds it to the result. The first is the one to ship.
func (r *run) trainFold(ctx context.Context, p foldPlan, result *Result) error {
	from := r.base
	for _, stage := range p.stages {
		next, out, err := r.pretrain(ctx, from, stage)
		if err != nil {
			return err
		}
		from, result.Stages = next, append(result.Stages, out)
		if result.model == nil {
			result.pretrained = append(result.pretrained, next)
		}
	}

	m, validation, test := p.model, p.model.read(answersOf(p.validation)), p.model.read(answersOf(p.test))
	var encoders []nn.Arrays
	for encoder := range m.Outputs {
		arrays, err := r.trainEncoder(ctx, from, p, encoder, validation, test)
		if err != nil {
			return err
		}
		if result.model == nil {
			encoders = append(encoders, arrays)
		}
	}
	rivals, agreement, err := r.fitDecisions(ctx, p, validation)
	if err != nil {
		return err
	}
	result.Validation += agreement / float64(len(r.plans))
	for i, a := range p.test {
		result.Predictions = append(result.Predictions, m.predict(a, p.name, test[i], rivals))
	}
	if result.model == nil {
		result.model, result.encoders = m, encoders
	}
	return result.measure(m, p.name)
}

// trainEncoder fine-tunes an encoder, and has it fill in its logits for the held-out answers.
func (r *run) trainEncoder(ctx context.Context, from *checkpoint, p foldPlan, encoder int, heldOut ...[]reading) (nn.Arrays, error) {
	params := nn.NewParams(r.Device, r.Seed)
	defer params.Free()
	var arrays nn.Arrays
	err := torch.Do(func() error {
		n, trained, err := r.finetune(ctx, params, from, p.model, encoder, p.fold)
		for _, readings := range heldOut {
			if err == nil {
				err = n.fill(ctx, onThisThread, encoder, readings)
			}
		}
		arrays = trained
		return err
	})
	// Weights that weren't trained are held once, however many encoders have them.
	for name, array := range from.weights.Encoder {
		if slices.Equal(arrays["bert."+name].Data, array.Data) {
			arrays["bert."+name] = array
		}
	}
	return arrays, err
}

// rival holds the methods that an item's model is compared with.
type rival struct {
	network  decision
	ngrams   *tfidf.Model
	majority int
}

// fitDecisions completes the model's items. It returns their rivals, and the mean agreement on validation data.
func (r *run) fitDecisions(ctx context.Context, p foldPlan, validation []reading) (map[*item]rival, float64, error) {
	m, training, labelled := p.model, byItem(p.train), byItem(p.labelled())
	c := calibrator{items: m.Items, rated: map[*item][]rated{}, means: map[*item]float64{}, review: r.Review, ordinal: !r.paper()}
	rivals, prior := map[*item]rival{}, networkPrior
	for _, it := range m.Items {
		if err := ctx.Err(); err != nil {
			return nil, 0, err
		}
		// The blend is weighed with an n-gram model that hasn't seen the validation answers, and ships with one that has.
		if *r.Finetune.Blend && it.Encoder != noEncoder {
			it.ngrams, prior = fitNGrams(it, training[it.Name]), blendPrior
		}
		counts := make([]float64, len(it.Levels))
		for _, a := range labelled[it.Name] {
			counts[it.level(a.Score)]++
		}
		rivals[it] = rival{ngrams: fitNGrams(it, labelled[it.Name]), majority: floats.MaxIdx(counts)}
		c.means[it] = stat.Mean(it.values(labelled[it.Name]), nil)
	}
	for i, a := range p.validation {
		if it := validation[i].item; it.Encoder != noEncoder {
			c.rated[it] = append(c.rated[it], rated{it.evidence(a.Text, validation[i].logits), it.level(a.Score)})
		}
	}

	blended, alone := c.fit(prior), c.fit(networkPrior)
	var agreements []float64
	for _, it := range m.Items {
		v := rivals[it]
		it.decision, v.network = blended[it], alone[it]
		rivals[it] = v
		if agreement := agreementOf(it, it.decision, c.rated[it]); !math.IsNaN(agreement) {
			agreements = append(agreements, agreement)
		}
		if it.ngrams != nil {
			var err error // the model is tested as it is saved, in single precision
			if it.ngrams, err = tfidf.FromVectors(v.ngrams.Vectors(), len(it.Levels)); err != nil {
				return nil, 0, err
			}
		}
	}
	return rivals, floats.Sum(agreements) / float64(max(1, len(agreements))), nil
}

func fitNGrams(it *item, answers []Scored) *tfidf.Model {
	texts, levels := make([]string, len(answers)), make([]int, len(answers))
	for i, a := range answers {
		texts[i], levels[i] = a.Text, it.level(a.Score)
	}
	return tfidf.Fit(texts, levels, len(it.Levels))
}

// predict scores a test answer by every method.
func (m *model) predict(a Scored, fold string, r reading, rivals map[*item]rival) Prediction {
	p := Prediction{Answer: a, Fold: fold, Model: m.judge(a.Answer, r)}
	if it := r.item; it != nil {
		v := rivals[it]
		p.Methods = map[string]string{
			"model": p.Model.Prediction, "network": m.score(a.Answer, r.sequence, r.logits, v.network).Prediction,
			"tfidf": it.Levels[floats.MaxIdx(v.ngrams.Probabilities(a.Text))], "majority": it.Levels[v.majority],
		}
	}
	return p
}

func answersOf(scored []Scored) []Answer {
	answers := make([]Answer, len(scored))
	for i, a := range scored {
		answers[i] = a.Answer
	}
	return answers
}
