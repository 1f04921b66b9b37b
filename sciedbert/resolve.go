package sciedbert

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/data/richtext"
	"github.com/edscore-go/edscore/internal/data/settings"
	"github.com/edscore-go/edscore/internal/eval/metrics"
)

const defaultBase = "google-bert/bert-base-uncased"

// Resolve checks the settings and fills in the preset's, except for those that depend on
// the checkpoint or the size of the data. An error begins with the setting's key.
func (c Config) Resolve() (Config, error) {
	if err := cmp.Or(c.checkValues(), c.checkCombinations()); err != nil {
		return c, err
	}
	m, f := &c.Model, &c.Finetune
	m.Pooling = cmp.Or(m.Pooling, c.preset().pooling)
	f.LearningRate = cmp.Or(f.LearningRate, c.preset().learningRate)
	if c.holdsOutItems() {
		f.Head = HeadShared
		f.Blend = new(false)
	}
	c.Preset = cmp.Or(c.Preset, PresetDefault)
	if c.From == "" {
		c.Base = cmp.Or(c.Base, defaultBase)
	}
	m.QuestionLength = cmp.Or(m.QuestionLength, c.preset().questionLength)
	m.Window = cmp.Or(m.Window, 128)
	f.Blend = cmp.Or(f.Blend, new(c.preset().blends))
	f.Labels = cmp.Or(f.Labels, 1)
	f.Patience = cmp.Or(f.Patience, 5)
	f.Batch = cmp.Or(f.Batch, 16)
	c.Split.Validation = cmp.Or(c.Split.Validation, 0.12)
	if c.Review.Agreement == 0 {
		c.Review.Share = cmp.Or(c.Review.Share, 0.1)
	}
	return c, nil
}

// checkValues reports the first setting that is wrong by itself.
func (c Config) checkValues() error {
	if _, err := metrics.NewScale(c.Scale); err != nil {
		return settings.Errorf("data.scale", "%w", err)
	}
	for _, item := range slices.Sorted(maps.Keys(c.Scales)) {
		if _, err := metrics.NewScale(c.Scales[item]); err != nil {
			return settings.Errorf("data.scales."+item, "%w", err)
		}
	}
	m, f := c.Model, c.Finetune
	return cmp.Or(
		oneOf("data.markup", c.Markup, richtext.HTML, richtext.None),
		oneOf("finetune.ship", f.Ship, ShipModel, ShipBaseline),
		oneOf("split.by", c.Split.By, SplitByAnswer, SplitByStudent, SplitByItem),
		oneOf("preset", c.Preset, PresetDefault, PresetPaper),
		oneOf("model.pooling", m.Pooling, PoolingMean, PoolingCLS),
		oneOf("finetune.encoder", f.Encoder, EncoderPerItem, EncoderShared, EncoderFrozen),
		oneOf("finetune.head", f.Head, HeadPerItem, HeadShared),
		atLeast("model.max_length", m.MaxLength, answers.MinLength),
		atLeast("model.question_length", m.QuestionLength, 1),
		atLeast("model.window", m.Window, answers.MinLength),
		upTo("model.dropout", *cmp.Or(m.Dropout, new(0.0)), 0.9),
		atLeast("finetune.steps", f.Steps, 1),
		upTo("finetune.epochs", f.Epochs, 1e6),
		atLeast("finetune.patience", f.Patience, 1),
		atLeast("finetune.batch", f.Batch, 1),
		upTo("finetune.learning_rate", f.LearningRate, 1),
		upTo("finetune.labels", f.Labels, 1),
		upTo("split.test", c.Split.Test, 0.9),
		atLeast("split.folds", c.Split.Folds, 2),
		upTo("split.validation", c.Split.Validation, 0.5),
		upTo("review.share", c.Review.Share, 1),
		upTo("review.agreement", c.Review.Agreement, 1),
	)
}

// checkCombinations reports the first setting that doesn't go with another.
func (c Config) checkCombinations() error {
	f := c.Finetune
	hasOwnParts := f.Encoder == EncoderPerItem || f.Head == HeadPerItem || len(c.Scales) > 0
	usesNGrams := c.shipsBaseline() || f.Blend != nil && *f.Blend
	// The paper's preset fills in a learning rate, and settings that have been resolved must pass again.
	hasSchedule := f.Steps > 0 || f.Epochs > 0 || f.LearningRate > 0 && c.preset().learningRate == 0
	distinctLabels := slices.Compact(slices.Sorted(slices.Values(f.Order)))
	switch {
	case c.holdsOutItems() && hasOwnParts:
		return settings.Errorf("split.by", "a held-out item is scored by what all items share; "+
			"leave out data.scales, and a per-item encoder or head")
	case c.holdsOutItems() && usesNGrams:
		return settings.Errorf("split.by", "a held-out item has no n-grams of its own; "+
			"leave out finetune.blend and finetune.ship")
	case len(c.Remove) > 0 && c.From == "":
		return settings.Errorf("remove", "it takes questions out of a model, so name that as from")
	case c.From != "" && c.holdsOutItems():
		return settings.Errorf("from", "an update adds or retrains items, so it can't hold them out; "+
			"split by answer or by student")
	case c.From != "" && c.Base == "" && len(c.Pretrain) > 0:
		return settings.Errorf("from", "pre-training needs the base that the model began as; "+
			"give base too, or leave out pretrain")
	case c.Split.Untested && (c.Split.Test > 0 || c.Split.Folds > 0):
		return settings.Errorf("split.test", "an untested fit has no test and no folds")
	case f.Head == HeadShared && f.Encoder == EncoderPerItem:
		return settings.Errorf("finetune.head", "a shared head needs finetune.encoder: shared")
	case f.Encoder == EncoderFrozen && hasSchedule:
		return settings.Errorf("finetune.encoder", "a frozen encoder is not fine-tuned; "+
			"leave out steps, epochs and learning_rate")
	case len(distinctLabels) != len(f.Order):
		return settings.Errorf("finetune.order", "%q names a label twice", f.Order)
	case c.Split.Test > 0 && c.Split.Folds > 0:
		return settings.Errorf("split.folds", "%d folds leave no use for split.test; give one of them", c.Split.Folds)
	case c.Review.Share > 0 && c.Review.Agreement > 0:
		return settings.Errorf("review.agreement", "%v decides the share of reviews; give it or review.share",
			c.Review.Agreement)
	}
	return nil
}

// oneOf, atLeast and upTo each accept the zero value, which stands for the default.
func oneOf(key, value string, choices ...string) error {
	if value != "" && !slices.Contains(choices, value) {
		return settings.Errorf(key, "%q is not %s", value, strings.Join(choices, " or "))
	}
	return nil
}

func atLeast(key string, value, least int) error {
	if value != 0 && value < least {
		return settings.Errorf(key, "%d is too few; it must be at least %d", value, least)
	}
	return nil
}

func upTo(key string, value, most float64) error {
	if math.IsNaN(value) || value < 0 || value > most {
		return settings.Errorf(key, "%v is not from 0 to %v", value, most)
	}
	return nil
}

// fitDefaults fills in the settings that depend on the base and on the answers that are learned from.
func (p *plan) fitDefaults(labelled []Scored) error {
	m, f := &p.Model, &p.Finetune
	base := p.base.Config
	if m.MaxLength > base.Positions {
		const text = "%d is more than the base's %d positions"
		return settings.Errorf("model.max_length", text, m.MaxLength, base.Positions)
	}
	m.MaxLength = cmp.Or(m.MaxLength, base.Positions)
	m.Window = min(m.Window, m.MaxLength-2)

	p.entails = p.keepsEntailment(byItem(labelled))
	if p.previous != nil && p.previous.model.Entailment == "" {
		p.entails = false
	}
	if p.entails {
		m.Pooling = PoolingCLS
	}
	m.Pooling = cmp.Or(m.Pooling, PoolingMean)
	f.Encoder = cmp.Or(f.Encoder, p.chooseEncoder(labelled))
	f.LearningRate = cmp.Or(f.LearningRate, learningRate(base.Hidden))
	return nil
}

// learningRate suits an encoder of the given width: a narrow one needs larger steps.
func learningRate(width int) float64 { return min(1e-4*math.Pow(384/float64(width), 1.5), 2e-3) }
