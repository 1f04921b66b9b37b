package dpa

import (
	"cmp"

	"github.com/edscore-go/edscore/internal/method"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/pretrain"
	"github.com/edscore-go/edscore/training"
)

// Config says what to train. A value left at zero gets the preset's.
type Config struct {
	// Preset is [PresetDefault] or [PresetPaper].
	Preset string `yaml:"preset" json:"preset"`
	// Seed decides the folds and every random draw of training.
	Seed uint64 `yaml:"seed" json:"seed"`
	// Repeat, if above 0, gives training other random draws on the same folds.
	Repeat int `yaml:"-" json:"-"`
	// Outcome is what the scores are: [KindScore], which is the default, or [KindYesNo].
	Outcome string `yaml:"outcome" json:"outcome,omitempty"`
	// Base is a folder that [Result.SavePretrained] wrote. Training starts from its encoder, whose shape
	// replaces the one in Model.
	Base string `yaml:"base" json:"base,omitempty"`
	// From is a folder that [Result.Save] wrote. It is used as a Base is, and the new model also keeps
	// whatever that model predicts and this training doesn't learn again.
	From string `yaml:"from" json:"from,omitempty"`
	// NextAnswer says whether to learn to predict each student's next answer. By default that is
	// done if there is a test log, or if there are no scores and the log allows it.
	NextAnswer *bool `yaml:"next_answer" json:"next_answer,omitempty"`
	// WordingBase is the encoder that reads the wordings of [Data.Exercises]: a folder, or a Hugging Face name.
	// The default is sentence-transformers/all-MiniLM-L6-v2.
	WordingBase string `yaml:"wording_base" json:"wording_base,omitempty"`
	Model       Model  `yaml:"model" json:"model"`
	// Pretrain lists the stages of pre-training. If it is nil and there is no Base, there is one, the
	// [Config.DefaultStage]. For no pre-training, give a list that is empty and not nil.
	Pretrain []training.Stage `yaml:"-" json:"-"`
	// PretrainAfterTest lets pre-training read a scored student's interactions from their first test onward.
	PretrainAfterTest bool `yaml:"pretrain_after_test" json:"pretrain_after_test"`
	// Forward, if false, leaves out the test on the latest term. By default, scores that span several terms are learned
	// a second time without the latest one, and tested on it. That isn't done if there is a test cohort, or in the
	// paper's preset.
	Forward *bool `yaml:"forward" json:"forward,omitempty"`
	// KeepRepeats says that a row which repeats the one before in everything is a real second try.
	KeepRepeats bool     `yaml:"-" json:"-"`
	Finetune    Finetune `yaml:"finetune" json:"finetune"`
	Interval    Interval `yaml:"interval" json:"interval"`
}

// The values of [Config.Outcome].
const (
	// KindScore is a number, such as the result of a test.
	KindScore = "score"
	// KindYesNo is 1 for a yes and 0 for a no. The model predicts the probability of a yes.
	KindYesNo = "yes-no"
)

// The values of [Config.Preset].
const (
	// PresetDefault suits logs of up to a few million interactions.
	PresetDefault = "default"
	// PresetPaper has the sizes and the training of the paper's Table 3.
	PresetPaper = "paper"
)

// Model gives the network's shape.
type Model struct {
	// Encoder is [EncoderPerformer], which is the default, [EncoderTransformer], [EncoderBiLSTM] or [EncoderMLP].
	Encoder string `yaml:"encoder" json:"encoder"`
	// Window is the number of positions that the network reads: a cls token, and the latest Window-1 interactions.
	Window int `yaml:"window" json:"window"`
	// Embedding is the width of an interaction's embedding.
	Embedding int `yaml:"embedding" json:"embedding"`
	// Size is the size of the encoder that is fine-tuned, which is the paper's discriminator.
	Size `yaml:",inline"`
	// Generator is the size of the small encoder that some objectives use in pre-training.
	Generator Size `yaml:"generator" json:"generator"`
	// HeadWidth is the width of each head of attention.
	HeadWidth int `yaml:"head_width" json:"head_width"`
	// RandomFeatures is the number of the Performer's FAVOR+ features, which are drawn again every Redraw steps.
	RandomFeatures int `yaml:"random_features" json:"random_features"`
	Redraw         int `yaml:"redraw" json:"redraw"`
	// Dropout is the rate of dropout. The default is 0.1.
	Dropout *float64 `yaml:"dropout" json:"dropout"`
	// Recompute has the Performer rebuild its activations in the backward pass, which
	// takes longer but little memory. The gradients are the same.
	Recompute bool `yaml:"recompute" json:"recompute"`
}

// The values of [Model.Encoder].
const (
	EncoderPerformer   = "performer"
	EncoderTransformer = "transformer"
	EncoderBiLSTM      = "bilstm"
	EncoderMLP         = "mlp"
)

// Size gives an encoder's depth and widths.
type Size struct {
	Layers      int `yaml:"layers" json:"layers"`
	Hidden      int `yaml:"hidden" json:"hidden"`
	Heads       int `yaml:"heads" json:"heads"`
	FeedForward int `yaml:"feed_forward" json:"feed_forward"`
}

// Finetune says how the network learns the scores.
type Finetune struct {
	// Steps and Epochs each cap the training of a fold. With neither, a network is fine-tuned only if 1,000 students
	// have scores, or if it is to predict alone.
	Steps  int     `yaml:"steps" json:"steps"`
	Epochs float64 `yaml:"epochs" json:"epochs"`
	// Labels is the share of each fold's training and validation students whose scores are used, by every method.
	Labels float64 `yaml:"labels" json:"labels"`
	// Batch is the number of histories in a step.
	Batch        int     `yaml:"batch" json:"batch"`
	LearningRate float64 `yaml:"learning_rate" json:"learning_rate"`
	// Every is the number of steps between two measurements of the error on the validation fold.
	Every int `yaml:"every" json:"every"`
	// Patience is the number of those measurements without a gain that end training.
	Patience int `yaml:"patience" json:"patience"`
	// Select, if set, keeps a checkpoint of the last stage of pre-training after every Select steps. Each fold
	// is fine-tuned from all of them, and keeps the network with the lowest validation error.
	Select int `yaml:"select" json:"select"`
	// Blend mixes any network with ridge regressions and the best baseline. If false, the network predicts alone.
	Blend *bool `yaml:"blend" json:"blend"`
	// Cutoffs is the number of earlier moments at which each score is learned too. The
	// default is from 1 for many scores to 8 for few. In the paper's preset it is 0.
	Cutoffs *int `yaml:"cutoffs" json:"cutoffs,omitempty"`
	// Ship is [ShipModel], which is the default, or [ShipBaseline].
	Ship string `yaml:"ship" json:"ship,omitempty"`
}

// The values of [Finetune.Ship].
const (
	ShipModel = "model"
	// ShipBaseline tests and saves the best baseline in the model's place. No network is trained for the scores.
	ShipBaseline = "baseline"
)

// Interval says what range to give around a prediction.
type Interval struct {
	// Level is the share of true scores that should fall inside. The default is 0.9.
	Level float64 `yaml:"level" json:"level"`
	// Range, if set, is the lowest and the highest possible score.
	Range []float64 `yaml:"range" json:"range"`
}

// DefaultStage returns the stage of pre-training that is used if none is given. With scores to learn it is
// [pretrain.Future], and otherwise, or in the paper's preset, [pretrain.DPA].
func (c Config) DefaultStage(hasScores bool) training.Stage {
	if hasScores && c.Preset != PresetPaper {
		return training.Stage{Name: "future", Objective: pretrain.Future{}}
	}
	return training.Stage{Name: "dpa", Objective: pretrain.DPA{}}
}

func (c Config) kind() string { return cmp.Or(c.Outcome, KindScore) }

// target returns what the scores are, in a configuration that has been resolved.
func (c Config) target() method.Scalar {
	target, _ := method.NewScalar(c.kind(), method.Interval(c.Interval))
	return target
}

// tower describes the large encoder of a plan, or the small one that is its generator.
func (m Model) tower(which pretrain.Tower, encoder string, causal bool) nn.TowerSpec {
	size := m.Size
	if which == pretrain.Small {
		size = m.Generator
	}
	return nn.TowerSpec{
		Encoder:        encoder,
		Embedding:      m.Embedding,
		Layers:         size.Layers,
		Hidden:         size.Hidden,
		Heads:          size.Heads,
		HeadWidth:      m.HeadWidth,
		FeedForward:    size.FeedForward,
		RandomFeatures: m.RandomFeatures,
		Dropout:        *m.Dropout,
		Causal:         causal,
		Recompute:      m.Recompute,
	}
}
