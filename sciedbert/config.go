package sciedbert

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/eval/metrics"
	"github.com/edscore-go/edscore/training"
)

// Config says what to train. Its zero value fine-tunes BERT-base for each item.
type Config struct {
	// Preset is "default", or "paper" for plain fine-tuning: [CLS] pooling, the first
	// rater's score as a class, the likeliest class as the prediction, and no blend.
	Preset string `yaml:"preset" json:"preset,omitempty"`
	Seed   uint64 `yaml:"seed" json:"seed"`
	// Repeat, if above 0, gives training other random draws on the same splits.
	Repeat int `yaml:"-" json:"-"`
	// Base is a checkpoint of BERT, RoBERTa, XLM-R, DistilBERT or DeBERTa-v3:
	// a folder, or a Hugging Face name with perhaps @COMMIT. The default is google-bert/bert-base-uncased.
	Base string `yaml:"base" json:"base,omitempty"`
	// From is the folder of a saved model to update. The items in the training data are added to it or trained again, and the others are kept
	// exactly. Training starts from Base if that is given, and otherwise from the model's own encoder.
	From  string `yaml:"from" json:"from,omitempty"`
	Model Model  `yaml:"model" json:"model"`
	// Pretrain holds the stages of the pyramid, from general text to specific.
	Pretrain []Stage `yaml:"-" json:"-"`
	// Unscored has more answers to the same items, from students like those who were scored. With 100 to an item,
	// its predictions are made to spread as widely as the human scores do. Give their texts to a [Stage] too.
	Unscored []Answer `yaml:"-" json:"-"`
	Finetune Finetune `yaml:"finetune" json:"finetune"`
	Split    Split    `yaml:"split" json:"split"`
	Review   Review   `yaml:"review" json:"review"`
	// Scale is the lowest and the highest score, and perhaps the step between scores. Scales has those
	// of the items that differ. Without one, an item's scale is the scores that it has in training.
	Scale  []float64            `yaml:"-" json:"-"`
	Scales map[string][]float64 `yaml:"-" json:"-"`
}

// Stage is a stage of continued pre-training.
type Stage struct {
	training.Stage
	// Corpus holds answers or whole documents. A long one is cut into windows.
	Corpus []string
	// Stream replaces Corpus with more text than memory holds.
	Stream *Stream
	// KeepTestText leaves the test answers in the corpus, as the paper does.
	KeepTestText bool
}

// Stream is a corpus that is tokenized once into Dir, and mapped from there, until its Version changes.
type Stream struct {
	Dir, Version string
	// Read adds every text, in the same order each time. It is called only for word pieces that are absent, stale or damaged.
	Read func(add func(text string) error) error
}

// Model says how the checkpoint reads text.
type Model struct {
	// Lowercase overrides the casing that the checkpoint declares or its vocabulary suggests.
	Lowercase *bool `yaml:"lowercase" json:"lowercase,omitempty"`
	// MaxLength is the most word pieces in an input. The default is the checkpoint's limit.
	MaxLength int `yaml:"max_length" json:"max_length,omitempty"`
	// QuestionLength is how many word pieces are read of a question, from its end.
	// The default is 32, and with the paper preset as many as fit.
	QuestionLength int `yaml:"question_length" json:"question_length,omitempty"`
	// Window is the most word pieces in a sequence of pre-training. The default is 128.
	Window int `yaml:"window" json:"window,omitempty"`
	// Pooling is "mean", over the answer's pieces, or "cls", through the checkpoint's pooler. The default is "mean",
	// but "cls" for the paper preset and for a classifier of entailment, which keeps its head if there are references.
	Pooling string `yaml:"pooling" json:"pooling,omitempty"`
	// Dropout overrides the checkpoint's rates.
	Dropout *float64 `yaml:"dropout" json:"dropout,omitempty"`
}

// Finetune says how scores are learned.
type Finetune struct {
	// Encoder is "per-item", "shared", or "frozen" to fit only heads, on one encoder that stays as it is.
	// By default it is shared if there are few answers to each of many items, or if an entailment head is kept.
	Encoder string `yaml:"encoder" json:"encoder,omitempty"`
	// Head is "per-item", or "shared" by the items of a shared encoder that have the same levels.
	// By default it is shared by those that also have a question or a reference to tell them apart.
	Head string `yaml:"head" json:"head,omitempty"`
	// Steps and Epochs each cap an encoder's training. The default is 4 epochs, or 2 with an entailment head, or
	// for few answers as many as make 100 steps, up to 20.
	Steps  int     `yaml:"steps" json:"steps,omitempty"`
	Epochs float64 `yaml:"epochs" json:"epochs,omitempty"`
	// Patience is the number of epochs without a gain on validation data that end training. The default is 5.
	// Training of no more epochs than this keeps its last weights.
	Patience int `yaml:"patience" json:"patience,omitempty"`
	// Batch is the number of answers in a step. The default is 16.
	Batch int `yaml:"batch" json:"batch,omitempty"`
	// LearningRate is the peak of the schedule. The default falls with the encoder's
	// width: 1e-4 at 384, and 3.5e-5 at 768. With the paper preset it is 2e-5.
	LearningRate float64 `yaml:"learning_rate" json:"learning_rate,omitempty"`
	// Labels is the share of the training answers that is used. The default is all.
	Labels float64 `yaml:"labels" json:"labels,omitempty"`
	// Blend says whether an n-gram model is blended with the network.
	Blend *bool `yaml:"blend" json:"blend,omitempty"`
	// NewItems can be false to skip the second fit that lets a model which learned from references score new questions.
	NewItems *bool `yaml:"new_items" json:"new_items,omitempty"`
	// Contrasts also trains the network on negations of some answers that earned full credit, as wrong. The answers must be English.
	Contrasts bool `yaml:"contrasts" json:"contrasts,omitempty"`
	// Ship is "model" (the default), or "baseline" to test and save the n-gram model alone in its place.
	Ship string `yaml:"ship" json:"ship,omitempty"`
	// Order lists named labels from worst to best. It makes them a scale, with a QWK.
	Order []string `yaml:"order" json:"order,omitempty"`
}

// Split says which answers are held out. That goes by a hash and never by the scores,
// so shares are not exact, and an answer keeps its place when others are added.
type Split struct {
	// By is what is held out together: "answer" (the default), which is an item's answers
	// that have the same words; "student"; or "item", to test on questions that are new.
	By string `yaml:"by" json:"by,omitempty"`
	// Test is the share held out for testing if there is no test data. The default is 0.2.
	Test float64 `yaml:"test" json:"test,omitempty"`
	// Untested holds out no test, for a last fit. An experiment file writes it as test: 0.
	Untested bool `yaml:"-" json:"untested,omitempty"`
	// Folds, if set, cross-validates instead. Each fold is pre-trained and fine-tuned afresh.
	Folds int `yaml:"folds" json:"folds,omitempty"`
	// Validation is the share of the rest on which confidence is calibrated and settings are compared. The default is 0.12.
	Validation float64 `yaml:"validation" json:"validation,omitempty"`
}

// Review sets the confidence below which an answer is sent to a person. Give at most one field.
type Review struct {
	// Share is the share of answers to send. The default is 0.1.
	Share float64 `yaml:"share" json:"share,omitempty"`
	// Agreement is the exact agreement wanted on the answers that are not sent.
	Agreement float64 `yaml:"agreement" json:"agreement,omitempty"`
}

const (
	defaultBase = "google-bert/bert-base-uncased"

	presetDefault = "default"
	presetPaper   = "paper"
	perItem       = "per-item"
	shared        = "shared"
	frozen        = "frozen"
	shipBaseline  = "baseline"

	splitByAnswer  = "answer"
	splitByStudent = "student"
	splitByItem    = "item"
)

func (c Config) paper() bool { return c.Preset == presetPaper }

// pooled is set if all items are learned as one, with one scale and one head, so that new ones can be scored.
func (c Config) pooled() bool { return c.Split.By == splitByItem }

// check reports the first bad setting, in a message that starts with its dotted key.
func (c Config) check() error {
	m, f := c.Model, c.Finetune
	_, err := metrics.NewScales(c.Scale, c.Scales)
	err = cmp.Or(
		err,
		oneOf("finetune.ship", f.Ship, "model", shipBaseline),
		oneOf("split.by", c.Split.By, splitByAnswer, splitByStudent, splitByItem),
		oneOf("preset", c.Preset, presetDefault, presetPaper),
		oneOf("model.pooling", m.Pooling, poolMean, poolCLS),
		oneOf("finetune.encoder", f.Encoder, perItem, shared, frozen),
		oneOf("finetune.head", f.Head, perItem, shared),
		atLeast("model.max_length", m.MaxLength, minLength),
		atLeast("model.question_length", m.QuestionLength, 1),
		atLeast("model.window", m.Window, minLength),
		share("model.dropout", *cmp.Or(m.Dropout, new(0.0)), 0.9),
		atLeast("finetune.steps", f.Steps, 1),
		share("finetune.epochs", f.Epochs, 1e6),
		atLeast("finetune.patience", f.Patience, 1),
		atLeast("finetune.batch", f.Batch, 1),
		share("finetune.learning_rate", f.LearningRate, 1),
		share("finetune.labels", f.Labels, 1),
		share("split.test", c.Split.Test, 0.9),
		atLeast("split.folds", c.Split.Folds, 2),
		share("split.validation", c.Split.Validation, 0.5),
		share("review.share", c.Review.Share, 1),
		share("review.agreement", c.Review.Agreement, 1),
	)
	switch {
	case err != nil:
		return err
	case c.pooled() && (f.Encoder == perItem || f.Head == perItem || len(c.Scales) > 0):
		return errors.New("split.by: a held-out item is scored by what all items share; leave out data.scales, and a per-item encoder or head")
	case c.pooled() && (f.Ship == shipBaseline || f.Blend != nil && *f.Blend):
		return errors.New("split.by: a held-out item has no n-grams of its own; leave out finetune.blend and finetune.ship")
	case c.From != "" && c.pooled():
		return errors.New("from: an update adds or retrains items, so it can't hold them out; split by answer or by student")
	case c.From != "" && c.Base == "" && len(c.Pretrain) > 0:
		return errors.New("from: pre-training needs the base that the model began as; give base too, or leave out pretrain")
	case c.Split.Untested && (c.Split.Test > 0 || c.Split.Folds > 0):
		return errors.New("split.test: an untested fit has no test and no folds")
	case f.Head == shared && f.Encoder == perItem:
		return fmt.Errorf("finetune.head: a %s head needs finetune.encoder: %[1]s", shared)
	case f.Encoder == frozen && (f.Steps > 0 || f.Epochs > 0 || f.LearningRate > 0 && !c.paper()):
		return errors.New("finetune.encoder: the heads of a frozen encoder are fitted in one go; leave out steps, epochs and learning_rate")
	case len(slices.Compact(slices.Sorted(slices.Values(f.Order)))) != len(f.Order):
		return fmt.Errorf("finetune.order: %q names a label twice", f.Order)
	case c.Split.Test > 0 && c.Split.Folds > 0:
		return fmt.Errorf("split.folds: %d folds leave no use for split.test; give one of them", c.Split.Folds)
	case c.Review.Share > 0 && c.Review.Agreement > 0:
		return fmt.Errorf("review.agreement: %v decides the share of reviews; give it or review.share", c.Review.Agreement)
	}
	return nil
}

func oneOf(key, value string, choices ...string) error {
	if value != "" && !slices.Contains(choices, value) {
		return fmt.Errorf("%s: %q is not %s", key, value, strings.Join(choices, " or "))
	}
	return nil
}

func atLeast(key string, value, least int) error {
	if value != 0 && value < least {
		return fmt.Errorf("%s: %d is too few; it must be at least %d", key, value, least)
	}
	return nil
}

func share(key string, value, most float64) error {
	if !(value >= 0 && value <= most) {
		return fmt.Errorf("%s: %v is not from 0 to %v", key, value, most)
	}
	return nil
}

// Resolve checks the settings and fills in the preset's, except for those that depend on
// the checkpoint or the size of the data. An error begins with the setting's key.
func (c Config) Resolve() (Config, error) {
	if err := c.check(); err != nil {
		return c, err
	}
	m, f := &c.Model, &c.Finetune
	if c.paper() {
		m.Pooling, m.QuestionLength = cmp.Or(m.Pooling, poolCLS), cmp.Or(m.QuestionLength, 512)
		f.LearningRate = cmp.Or(f.LearningRate, 2e-5)
	}
	if c.pooled() {
		f.Head, f.Blend = shared, new(false)
	}
	c.Preset = cmp.Or(c.Preset, presetDefault)
	if c.From == "" {
		c.Base = cmp.Or(c.Base, defaultBase)
	}
	m.QuestionLength, m.Window = cmp.Or(m.QuestionLength, 32), cmp.Or(m.Window, 128)
	f.Blend, f.Labels = cmp.Or(f.Blend, new(!c.paper())), cmp.Or(f.Labels, 1)
	f.Patience, f.Batch = cmp.Or(f.Patience, 5), cmp.Or(f.Batch, 16)
	c.Split.Validation = cmp.Or(c.Split.Validation, 0.12)
	if c.Review.Agreement == 0 {
		c.Review.Share = cmp.Or(c.Review.Share, 0.1)
	}
	return c, nil
}
