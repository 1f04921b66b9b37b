package dpa

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/pretrain"
	"github.com/edscore-go/edscore/training"
)

// Config says what to train. A value left at zero gets the preset's.
type Config struct {
	// Preset is "default", for logs of up to a few million interactions, or "paper", which is its Table 3.
	Preset string `yaml:"preset" json:"preset"`
	Seed   uint64 `yaml:"seed" json:"seed"`
	// Repeat, if above 0, gives training other random draws on the same folds.
	Repeat int `yaml:"-" json:"-"`
	// Outcome is what the scores are: "score" (the default), or "yes-no" for values of 1 and 0.
	Outcome string `yaml:"outcome" json:"outcome,omitempty"`
	// Base is the folder of a pre-trained encoder to start from, which then decides the Model's shape.
	Base string `yaml:"base" json:"base,omitempty"`
	// From is the folder of a model to go on from. It is like a Base, and whatever isn't trained again is kept.
	From string `yaml:"from" json:"from,omitempty"`
	// NextAnswer says whether to learn to predict each student's next answer. By default that is
	// done if there is a test log, or if there are no scores and the log allows it.
	NextAnswer *bool `yaml:"next_answer" json:"next_answer,omitempty"`
	Model      Model `yaml:"model" json:"model"`
	// Pretrain lists the stages. An empty list is none. Nil is one stage of the paper's DPA, or with a Base none.
	Pretrain []training.Stage `yaml:"-" json:"-"`
	// PretrainAfterTest lets pre-training read a scored student's interactions from their first test onward.
	PretrainAfterTest bool     `yaml:"pretrain_after_test" json:"pretrain_after_test"`
	Finetune          Finetune `yaml:"finetune" json:"finetune"`
	Interval          Interval `yaml:"interval" json:"interval"`
}

// Model gives the network's shape.
type Model struct {
	// Encoder is "performer", "transformer", "bilstm" or "mlp".
	Encoder string `yaml:"encoder" json:"encoder"`
	// Window is the number of positions: cls and the latest Window-1 interactions.
	Window    int `yaml:"window" json:"window"`
	Embedding int `yaml:"embedding" json:"embedding"`
	// Size is that of the large tower, the paper's discriminator.
	Size `yaml:",inline"`
	// Generator is the size of the small tower.
	Generator Size `yaml:"generator" json:"generator"`
	HeadWidth int  `yaml:"head_width" json:"head_width"`
	// RandomFeatures is the number of FAVOR+ features, which are drawn again every Redraw steps.
	RandomFeatures int      `yaml:"random_features" json:"random_features"`
	Redraw         int      `yaml:"redraw" json:"redraw"`
	Dropout        *float64 `yaml:"dropout" json:"dropout"`
	// Recompute has the Performer rebuild its activations in the backward pass, which
	// takes longer but little memory. The gradients are the same.
	Recompute bool `yaml:"recompute" json:"recompute"`
}

// Size gives a tower's depth and widths.
type Size struct {
	Layers      int `yaml:"layers" json:"layers"`
	Hidden      int `yaml:"hidden" json:"hidden"`
	Heads       int `yaml:"heads" json:"heads"`
	FeedForward int `yaml:"feed_forward" json:"feed_forward"`
}

// Finetune says how the network learns the scores.
type Finetune struct {
	// Steps and Epochs each cap the training of a fold.
	Steps  int     `yaml:"steps" json:"steps"`
	Epochs float64 `yaml:"epochs" json:"epochs"`
	// Labels is the share of each fold's training and validation students whose scores are used, by every method.
	Labels       float64 `yaml:"labels" json:"labels"`
	Batch        int     `yaml:"batch" json:"batch"`
	LearningRate float64 `yaml:"learning_rate" json:"learning_rate"`
	// The validation fold is measured Every so many steps, until Patience measurements bring no gain.
	Every    int `yaml:"every" json:"every"`
	Patience int `yaml:"patience" json:"patience"`
	// Select is the number of steps between the checkpoints of the last stage of
	// pre-training that each fold chooses among, by validation error.
	Select int `yaml:"select" json:"select"`
	// Blend mixes the network with two ridge regressions and the best baseline. If false, the network predicts alone.
	Blend *bool `yaml:"blend" json:"blend"`
	// Cutoffs is the number of earlier moments at which each score is learned too. The
	// default is from 1 for many scores to 8 for few. In the paper's preset it is 0.
	Cutoffs *int `yaml:"cutoffs" json:"cutoffs,omitempty"`
	// Ship is "model" (the default), or "baseline" to test and save the best baseline in its place.
	Ship string `yaml:"ship" json:"ship,omitempty"`
}

// Interval says what range to give around a prediction.
type Interval struct {
	// Level is the share of true scores that should fall inside. The default is 0.9.
	Level float64 `yaml:"level" json:"level"`
	// Range, if set, is the lowest and the highest possible score.
	Range []float64 `yaml:"range" json:"range"`
}

func (c Config) shipsBaseline() bool { return c.Finetune.Ship == "baseline" }

func (c Config) yesNo() bool { return c.Outcome == KindYesNo }

func (c Config) paper() bool { return c.Preset == "paper" }

// Resolve checks the settings and fills in the preset's, except for those that
// depend on the size of the data. An error begins with the setting's key.
func (c Config) Resolve() (Config, error) {
	c.Preset = cmp.Or(c.Preset, "default")
	model := Model{
		Window: 1024, Embedding: 64, Size: Size{2, 64, 2, 128}, Generator: Size{1, 32, 1, 64},
		HeadWidth: 16, RandomFeatures: 32, Redraw: 1000,
	}
	finetune := Finetune{LearningRate: 1e-3, Patience: 10}
	if c.paper() {
		model = Model{
			Window: 1024, Embedding: 256, Size: Size{4, 256, 8, 1024}, Generator: Size{4, 64, 2, 256},
			HeadWidth: 64, RandomFeatures: 256, Redraw: 1000,
		}
		finetune = Finetune{Batch: 64, LearningRate: 1e-4, Every: 10, Patience: 30, Select: 5000}
		if c.Model.Encoder == nn.EncoderTransformer {
			model.Window = 512
		}
	}
	m, f := &c.Model, &c.Finetune
	m.Encoder, m.Dropout = cmp.Or(m.Encoder, nn.EncoderPerformer), cmp.Or(m.Dropout, new(0.1))
	f.Labels, f.LearningRate, f.Blend = cmp.Or(f.Labels, 1), cmp.Or(f.LearningRate, finetune.LearningRate), cmp.Or(f.Blend, new(!c.paper()))
	c.Interval.Level = cmp.Or(c.Interval.Level, 0.9)
	if c.Pretrain == nil && c.Base == "" {
		c.Pretrain = []training.Stage{{Name: "dpa", Objective: pretrain.DPA{}}}
	}

	const most = 1 << 30
	for _, n := range []struct {
		key           string
		value         *int
		preset, limit int
	}{
		{"model.window", &m.Window, model.Window, logs.MaxWindow},
		{"model.embedding", &m.Embedding, model.Embedding, maxWidth},
		{"model.layers", &m.Layers, model.Layers, logs.MaxLayers},
		{"model.hidden", &m.Hidden, model.Hidden, maxWidth},
		{"model.heads", &m.Heads, model.Heads, logs.MaxLayers},
		{"model.feed_forward", &m.FeedForward, model.FeedForward, maxWidth},
		{"model.generator.layers", &m.Generator.Layers, model.Generator.Layers, logs.MaxLayers},
		{"model.generator.hidden", &m.Generator.Hidden, model.Generator.Hidden, maxWidth},
		{"model.generator.heads", &m.Generator.Heads, model.Generator.Heads, logs.MaxLayers},
		{"model.generator.feed_forward", &m.Generator.FeedForward, model.Generator.FeedForward, maxWidth},
		{"model.head_width", &m.HeadWidth, model.HeadWidth, 1024},
		{"model.random_features", &m.RandomFeatures, model.RandomFeatures, maxWidth},
		{"model.redraw", &m.Redraw, model.Redraw, most},
		{"finetune.steps", &f.Steps, 0, most},
		{"finetune.batch", &f.Batch, finetune.Batch, most},
		{"finetune.every", &f.Every, finetune.Every, most},
		{"finetune.patience", &f.Patience, finetune.Patience, most},
		{"finetune.select", &f.Select, finetune.Select, most},
	} {
		if *n.value < 0 || *n.value > n.limit {
			return c, fmt.Errorf("%s: %d is not from 1 to %d", n.key, *n.value, n.limit)
		}
		*n.value = cmp.Or(*n.value, n.preset)
	}
	return c, c.check()
}

// maxWidth limits a network's widths, far above the paper's.
const maxWidth = 1 << 14

const maxCutoffs = 100

func (c Config) check() error {
	m, f, i := c.Model, c.Finetune, c.Interval
	switch {
	case c.Preset != "default" && !c.paper():
		return fmt.Errorf("preset: %q is not default or paper", c.Preset)
	case !slices.Contains([]string{nn.EncoderPerformer, nn.EncoderTransformer, nn.EncoderBiLSTM, nn.EncoderMLP}, m.Encoder):
		return fmt.Errorf("model.encoder: %q is not performer, transformer, bilstm or mlp", m.Encoder)
	case c.Outcome != "" && c.Outcome != KindScore && !c.yesNo():
		return fmt.Errorf("outcome: %q is not score or yes-no", c.Outcome)
	case c.Base != "" && c.From != "":
		return errors.New("base: a model in from has its own encoder; give only one of the two")
	case f.Cutoffs != nil && (*f.Cutoffs < 0 || *f.Cutoffs > maxCutoffs):
		return fmt.Errorf("finetune.cutoffs: %d is not from 0 to %d", *f.Cutoffs, maxCutoffs)
	case m.Window < 2:
		return errors.New("model.window: it must be at least 2, for cls and one interaction")
	case m.Embedding < 4:
		return errors.New("model.embedding: it must be at least 4")
	case m.Hidden%2 != 0:
		return errors.New("model.hidden: it must be even, since it is cut into two streams")
	case m.Generator.Hidden%2 != 0:
		return errors.New("model.generator.hidden: it must be even, since it is cut into two streams")
	case m.Recompute && m.Encoder != nn.EncoderPerformer:
		return errors.New("model.recompute: only the performer's layers are reversible")
	case !(*m.Dropout >= 0 && *m.Dropout < 1):
		return fmt.Errorf("model.dropout: %g is not from 0 up to 1", *m.Dropout)
	case !(f.Labels > 0 && f.Labels <= 1):
		return fmt.Errorf("finetune.labels: %g is not a share above 0 and at most 1", f.Labels)
	case f.Ship != "" && f.Ship != "model" && !c.shipsBaseline():
		return fmt.Errorf("finetune.ship: %q is not model or baseline", f.Ship)
	case !(f.Epochs >= 0):
		return errors.New("finetune.epochs: it must be positive")
	case !(f.LearningRate > 0):
		return errors.New("finetune.learning_rate: it must be positive")
	case !(i.Level > 0 && i.Level < 1):
		return fmt.Errorf("interval.level: %g is not between 0 and 1; write 0.9 for 90%%", i.Level)
	case len(i.Range) > 0 && (len(i.Range) != 2 || !(i.Range[0] < i.Range[1])):
		return errors.New("interval.range: give the lowest and the highest score, as in [0, 100]")
	}
	return nil
}

// tower describes the encoder of a plan, or with the small tower the generator, which is always a Performer.
func (m Model) tower(which pretrain.Tower, encoder string, causal bool) nn.TowerSpec {
	size := m.Size
	if which == pretrain.Small {
		size = m.Generator
	}
	return nn.TowerSpec{
		Encoder: encoder, Embedding: m.Embedding, Layers: size.Layers, Hidden: size.Hidden, Heads: size.Heads,
		HeadWidth: m.HeadWidth, FeedForward: size.FeedForward, RandomFeatures: m.RandomFeatures,
		Dropout: *m.Dropout, Causal: causal, Recompute: m.Recompute,
	}
}
