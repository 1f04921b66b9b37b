package dpa

import (
	"cmp"
	"slices"

	"github.com/edscore-go/edscore/internal/data/settings"
	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/internal/method"
)

// Limits on the settings, far above the paper's values.
const (
	maxWidth     = 1 << 14
	maxHeads     = 256
	maxHeadWidth = 1024
	maxCount     = 1 << 30
	maxCutoffs   = 100
)

// Resolve checks the settings and fills in the preset's, except for those that
// depend on the data. An error begins with the setting's key.
func (c Config) Resolve() (Config, error) {
	c.Preset = cmp.Or(c.Preset, PresetDefault)
	if _, isKnown := presets[c.Preset]; !isKnown {
		return c, settings.Errorf("preset", "%q is not default or paper", c.Preset)
	}
	model, finetune := c.preset().model, c.preset().finetune
	if c.Model.Encoder == EncoderTransformer {
		model.Window = c.preset().transformerWindow
	}
	c.Model.Encoder = cmp.Or(c.Model.Encoder, EncoderPerformer)
	c.Model.Dropout = cmp.Or(c.Model.Dropout, new(0.1))
	c.Finetune.Labels = cmp.Or(c.Finetune.Labels, 1)
	c.Finetune.LearningRate = cmp.Or(c.Finetune.LearningRate, finetune.LearningRate)
	c.Finetune.Blend = cmp.Or(c.Finetune.Blend, new(*finetune.Blend))
	c.Interval.Level = cmp.Or(c.Interval.Level, 0.9)

	if err := c.resolveCounts(model, finetune); err != nil {
		return c, err
	}
	return c, cmp.Or(c.check(), c.Model.check(), c.Finetune.check(), c.Interval.check())
}

// resolveCounts checks the settings that are whole numbers, and gives the preset's value to each that is zero.
func (c *Config) resolveCounts(model Model, finetune Finetune) error {
	m, f := &c.Model, &c.Finetune
	for _, setting := range []struct {
		key           string
		value         *int
		preset, limit int
	}{
		{"model.window", &m.Window, model.Window, logs.MaxWindow},
		{"model.embedding", &m.Embedding, model.Embedding, maxWidth},
		{"model.layers", &m.Layers, model.Layers, logs.MaxLayers},
		{"model.hidden", &m.Hidden, model.Hidden, maxWidth},
		{"model.heads", &m.Heads, model.Heads, maxHeads},
		{"model.feed_forward", &m.FeedForward, model.FeedForward, maxWidth},
		{"model.generator.layers", &m.Generator.Layers, model.Generator.Layers, logs.MaxLayers},
		{"model.generator.hidden", &m.Generator.Hidden, model.Generator.Hidden, maxWidth},
		{"model.generator.heads", &m.Generator.Heads, model.Generator.Heads, maxHeads},
		{"model.generator.feed_forward", &m.Generator.FeedForward, model.Generator.FeedForward, maxWidth},
		{"model.head_width", &m.HeadWidth, model.HeadWidth, maxHeadWidth},
		{"model.random_features", &m.RandomFeatures, model.RandomFeatures, maxWidth},
		{"model.redraw", &m.Redraw, model.Redraw, maxCount},
		{"finetune.steps", &f.Steps, finetune.Steps, maxCount},
		{"finetune.batch", &f.Batch, finetune.Batch, maxCount},
		{"finetune.every", &f.Every, finetune.Every, maxCount},
		{"finetune.patience", &f.Patience, finetune.Patience, maxCount},
		{"finetune.select", &f.Select, finetune.Select, maxCount},
	} {
		if *setting.value < 0 || *setting.value > setting.limit {
			return settings.Errorf(setting.key, "%d is not from 1 to %d", *setting.value, setting.limit)
		}
		*setting.value = cmp.Or(*setting.value, setting.preset)
	}
	return nil
}

func (c Config) check() error {
	if _, err := method.NewScalar(c.kind(), method.Interval{}); err != nil {
		return settings.Errorf("outcome", "%v", err)
	}
	if c.Base != "" && c.From != "" {
		return settings.Errorf("base", "a model in from has its own encoder; give only one of the two")
	}
	return nil
}

// check refuses a shape that can't be built.
// Here and below, a fraction is tested as in !(x > 0), which refuses NaN too.
func (m Model) check() error {
	encoders := []string{EncoderPerformer, EncoderTransformer, EncoderBiLSTM, EncoderMLP}
	switch {
	case !slices.Contains(encoders, m.Encoder):
		return settings.Errorf("model.encoder", "%q is not performer, transformer, bilstm or mlp", m.Encoder)
	case m.Window < 2:
		return settings.Errorf("model.window", "it must be at least 2, for cls and one interaction")
	case m.Embedding < 4:
		return settings.Errorf("model.embedding", "it must be at least 4")
	case m.Hidden%2 != 0:
		return settings.Errorf("model.hidden", "it must be even, since it is cut into two streams")
	case m.Generator.Hidden%2 != 0:
		return settings.Errorf("model.generator.hidden", "it must be even, since it is cut into two streams")
	case m.Recompute && m.Encoder != EncoderPerformer:
		return settings.Errorf("model.recompute", "only the performer's layers are reversible")
	case !(*m.Dropout >= 0 && *m.Dropout < 1):
		return settings.Errorf("model.dropout", "%g is not from 0 up to 1", *m.Dropout)
	}
	return nil
}

func (f Finetune) check() error {
	switch {
	case f.Cutoffs != nil && (*f.Cutoffs < 0 || *f.Cutoffs > maxCutoffs):
		return settings.Errorf("finetune.cutoffs", "%d is not from 0 to %d", *f.Cutoffs, maxCutoffs)
	case !(f.Labels > 0 && f.Labels <= 1):
		return settings.Errorf("finetune.labels", "%g is not a share above 0 and at most 1", f.Labels)
	case f.Ship != "" && f.Ship != ShipModel && f.Ship != ShipBaseline:
		return settings.Errorf("finetune.ship", "%q is not model or baseline", f.Ship)
	case !(f.Epochs >= 0):
		return settings.Errorf("finetune.epochs", "it must be positive")
	case !(f.LearningRate > 0):
		return settings.Errorf("finetune.learning_rate", "it must be positive")
	}
	return nil
}

func (i Interval) check() error {
	switch {
	case !(i.Level > 0 && i.Level < 1):
		return settings.Errorf("interval.level", "%g is not between 0 and 1; write 0.9 for 90%%", i.Level)
	case len(i.Range) > 0 && (len(i.Range) != 2 || !(i.Range[0] < i.Range[1])):
		return settings.Errorf("interval.range", "give the lowest and the highest score, as in [0, 100]")
	}
	return nil
}
