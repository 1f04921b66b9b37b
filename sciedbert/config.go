package sciedbert

import "github.com/edscore-go/edscore/training"

// Config says what to train. Its zero value reads answers with BERT-base, and fine-tunes that if there are many scores.
type Config struct {
	// Preset is [PresetDefault] or [PresetPaper].
	Preset string `yaml:"preset" json:"preset,omitempty"`
	// Seed decides the splits and every random draw of training.
	Seed uint64 `yaml:"seed" json:"seed"`
	// Repeat, if above 0, gives training other random draws on the same splits.
	Repeat int `yaml:"-" json:"-"`
	// Base is a checkpoint of BERT, RoBERTa, XLM-R, DistilBERT or DeBERTa-v3: a folder, or a
	// Hugging Face name with perhaps @COMMIT. The default is google-bert/bert-base-uncased.
	Base string `yaml:"base" json:"base,omitempty"`
	// From is the folder of a saved model to update. The items in the training data are added to it or trained
	// again, and the others are kept exactly. Training starts from Base if that is given, and otherwise from the
	// model's own encoder.
	From string `yaml:"from" json:"from,omitempty"`
	// Remove names questions of that model to leave out. It needs no training data.
	Remove []string `yaml:"remove" json:"remove,omitempty"`
	Model  Model    `yaml:"model" json:"model"`
	// Pretrain lists the stages of continued pre-training, from general text to specific.
	Pretrain []Stage `yaml:"-" json:"-"`
	// Unscored has more answers to the same items, from students like those who were scored. The ideas that recur are
	// found in them, and they show how widely to spread the predictions. A [Stage] reads only its own corpus.
	Unscored []Answer `yaml:"-" json:"-"`
	Finetune Finetune `yaml:"finetune" json:"finetune"`
	Split    Split    `yaml:"split" json:"split"`
	Review   Review   `yaml:"review" json:"review"`
	// Scale is the lowest and the highest score, and perhaps the step between scores.
	// Without one, an item's scale is the scores that it has in training.
	Scale []float64 `yaml:"-" json:"-"`
	// Scales has, by name, the scale of each item that differs from Scale.
	Scales map[string][]float64 `yaml:"-" json:"-"`
	// Markup is "none" if the tags in answers are what students typed. By default it is "html": an answer that is HTML
	// is read as the words that it shows, both in training and by the saved model. With From, the default
	// is that model's.
	Markup string `yaml:"-" json:"-"`
}

// The values of [Config.Preset].
const (
	// PresetDefault blends ideas, n-grams and any network, and on an ordered scale predicts for the highest QWK.
	PresetDefault = "default"
	// PresetPaper is plain fine-tuning: it pools by the CLS token, learns the first rater's score
	// as a class, predicts the likeliest class, and blends nothing.
	PresetPaper = "paper"
)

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
	// Read adds every text, with no markup, in the same order each time.
	// It is called only if what is in Dir is absent, stale or damaged.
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
	// Pooling is [PoolingMean] or [PoolingCLS]. The default is the mean, except with the paper preset, and for
	// a base that classifies entailment. Such a base keeps its head if the answers have references.
	Pooling string `yaml:"pooling" json:"pooling,omitempty"`
	// Dropout overrides the checkpoint's rates.
	Dropout *float64 `yaml:"dropout" json:"dropout,omitempty"`
}

// The values of [Model.Pooling].
const (
	// PoolingMean averages the states of the answer's word pieces.
	PoolingMean = "mean"
	// PoolingCLS passes the state of the first token through the checkpoint's pooler.
	PoolingCLS = "cls"
)

// Finetune says how scores are learned.
type Finetune struct {
	// Encoder is [EncoderPerItem], [EncoderShared] or [EncoderFrozen]. By default it is frozen, unless fine-tuning
	// pays or another setting calls for it. It is then shared if there are few answers to each of many items, or if an
	// entailment head is kept. Otherwise each item has its own.
	Encoder string `yaml:"encoder" json:"encoder,omitempty"`
	// Head is [HeadPerItem] or [HeadShared]. By default, items that share an encoder and have the same levels share
	// a head too, if they have a question or a reference to tell them apart.
	Head string `yaml:"head" json:"head,omitempty"`
	// Steps and Epochs each cap an encoder's training. The default is 4 epochs, or 2 with an entailment head.
	// With few answers it is as many epochs as make 100 steps, up to 20.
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
	// Blend says whether ideas and n-grams are blended with the network. They are, except with the paper preset.
	Blend *bool `yaml:"blend" json:"blend,omitempty"`
	// NewItems says whether a model that learns from references is fitted a second time, so that it can
	// score new questions. The default is true.
	NewItems *bool `yaml:"new_items" json:"new_items,omitempty"`
	// Ship is [ShipModel], which is the default, or [ShipBaseline].
	Ship string `yaml:"ship" json:"ship,omitempty"`
	// Order lists named labels from worst to best. It makes them a scale, with a QWK.
	Order []string `yaml:"order" json:"order,omitempty"`
}

// The values of [Finetune.Encoder].
const (
	// EncoderPerItem fine-tunes a copy of the encoder for each item.
	EncoderPerItem = "per-item"
	// EncoderShared fine-tunes one encoder for all items.
	EncoderShared = "shared"
	// EncoderFrozen scores every item by its ideas, with one encoder that stays as it is.
	EncoderFrozen = "frozen"
)

// The values of [Finetune.Head].
const (
	// HeadPerItem gives each item its own head.
	HeadPerItem = "per-item"
	// HeadShared gives one head to all the items that have the same levels.
	HeadShared = "shared"
)

// The values of [Finetune.Ship].
const (
	ShipModel = "model"
	// ShipBaseline tests and saves the n-gram models alone, in the model's place.
	ShipBaseline = "baseline"
)

// Split says which answers are held out. That goes by a hash and never by the scores,
// so shares are not exact, and an answer keeps its place when others are added.
type Split struct {
	// By says what is held out together: [SplitByAnswer], [SplitByStudent] or [SplitByItem]. The default is the answer,
	// or the student if some gave several answers to one question.
	By string `yaml:"by" json:"by,omitempty"`
	// Test is the share held out for testing if there is no test data. The default is 0.2.
	Test float64 `yaml:"test" json:"test,omitempty"`
	// Untested holds out no test, for a last fit. An experiment file writes it as test: 0.
	Untested bool `yaml:"-" json:"untested,omitempty"`
	// Folds, if set, cross-validates instead. Each fold is pre-trained and fine-tuned afresh.
	Folds int `yaml:"folds" json:"folds,omitempty"`
	// Validation is the share of the other answers that a network doesn't learn from, so that it can be weighed.
	// The default is 0.12.
	Validation float64 `yaml:"validation" json:"validation,omitempty"`
}

// The values of [Split.By].
const (
	// SplitByAnswer keeps together the answers to an item that have the same words.
	SplitByAnswer = "answer"
	// SplitByStudent keeps a student's answers together.
	SplitByStudent = "student"
	// SplitByItem holds out whole items, to test on questions that are new.
	SplitByItem = "item"
)

// Review sets the confidence below which an answer is sent to a person. Give at most one field.
// Whatever it says, an answer is also sent if its score is likelier wrong than right.
type Review struct {
	// Share is the share of answers to send. The default is 0.1.
	Share float64 `yaml:"share" json:"share,omitempty"`
	// Agreement is the exact agreement wanted on the answers that are not sent.
	Agreement float64 `yaml:"agreement" json:"agreement,omitempty"`
}

func (c Config) shipsBaseline() bool { return c.Finetune.Ship == ShipBaseline }

// holdsOutItems reports whether whole items are held out. All items are then learned as one,
// with one scale and one head, so that new ones can be scored.
func (c Config) holdsOutItems() bool { return c.Split.By == SplitByItem }
