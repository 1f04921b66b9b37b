package sciedbert

import (
	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/ml/schedule"
	"github.com/edscore-go/edscore/internal/text/tokenizer"
)

// Overview says what training makes of the data. With cross-validation the counts are the first fold's.
type Overview struct {
	// Casing says whether text is lower-cased, and what decided that.
	Casing string `json:"casing"`
	Items  []Item `json:"items"`
	// NewItem has the scale on which other questions are scored. It is nil if the model won't score those.
	NewItem *Item `json:"new_item,omitempty"`
	// Encoder is [Finetune.Encoder] and Pooling is [Model.Pooling], with their defaults filled in.
	Encoder string `json:"encoder"`
	Pooling string `json:"pooling"`
	// Entailment is set if the base's head, which classifies entailment, is kept.
	Entailment bool `json:"entailment,omitempty"`
	// Encoders is the number of encoders that each fold fine-tunes or gives heads. One more may be kept for ideas.
	Encoders int `json:"encoders"`
	Folds    int `json:"folds"`
	// SplitBy is [Split.By], if that was given or the data called for [SplitByStudent].
	SplitBy string `json:"split_by,omitempty"`
	// Train, Validation and Test count the answers that train, that are kept from a network to weigh it, and that test.
	Train      int `json:"train"`
	Validation int `json:"validation"`
	Test       int `json:"test"`
	// Unscored counts the answers in which ideas are found, and on which the spread of predictions is measured.
	Unscored int `json:"unscored,omitempty"`
	// Corpora has an entry for each stage.
	Corpora []Corpus `json:"corpora"`
	// FinetuneTokens is about how many word pieces fine-tuning will read, in all folds.
	FinetuneTokens float64 `json:"finetune_tokens"`
	// Warnings says what will make the result worse, or look better, than might be expected.
	Warnings []string `json:"warnings"`
}

// Corpus describes a stage's text.
type Corpus struct {
	Stage   string `json:"stage"`
	Windows int    `json:"windows"`
	Pieces  int    `json:"pieces"`
	// Overlap counts the places that held a test answer.
	Overlap int `json:"overlap"`
	// Tokens is about how many word pieces the stage will read, in all folds.
	Tokens float64 `json:"tokens"`
}

// Item is a question, or a criterion of its rubric.
type Item struct {
	Name string `json:"name"`
	// Levels has the scores that it can get, rising if they are Ordered. They are only a few points along a Quantity.
	Levels   []string `json:"levels"`
	Ordered  bool     `json:"ordered"`
	Quantity bool     `json:"quantity,omitempty"`
}

func itemFrom(it *answers.Item) Item {
	return Item{Name: it.Name, Levels: it.Levels, Ordered: it.Ordered(), Quantity: it.Resolution > 0}
}

func (p *plan) overview() Overview {
	f := p.foldPlans[0]
	o := Overview{
		Casing:         describeCasing(p.base.Tokenizer),
		Items:          lists.Map(f.model.Items, itemFrom),
		Encoder:        p.Finetune.Encoder,
		Pooling:        p.Model.Pooling,
		Entailment:     p.entails,
		Encoders:       len(f.model.Outputs),
		Folds:          len(p.foldPlans),
		SplitBy:        p.Split.By,
		Train:          len(f.train),
		Validation:     len(f.validation),
		Test:           len(f.test),
		Unscored:       len(f.unscored),
		FinetuneTokens: p.finetuneTokens(f),
		Warnings:       p.Warnings,
	}
	if f.model.NewItem != nil {
		o.NewItem = new(itemFrom(f.model.NewItem))
	}
	for _, s := range f.stages {
		c := Corpus{Stage: s.Name, Windows: s.corpus.Len(), Pieces: s.corpus.table.Rows(), Overlap: s.corpus.Overlap}
		stepsPerEpoch := schedule.NewOrder(c.Windows, s.Batch, 0).Steps(1)
		epochs := s.Epochs + float64(s.Steps)/float64(stepsPerEpoch) // A stage has only one of the two.
		c.Tokens = float64(o.Folds) * epochs * float64(c.Pieces) * float64(len(s.plan.Terms()))
		o.Corpora = append(o.Corpora, c)
	}
	return o
}

func describeCasing(t *tokenizer.Tokenizer) string {
	lowercase, source := t.Casing()
	if lowercase {
		return "lower-cased, going by " + source
	}
	return "kept in its case, going by " + source
}

// finetuneTokens estimates the word pieces that fine-tuning reads, if every fold is like the given one.
func (p *plan) finetuneTokens(f foldPlan) (tokens float64) {
	if p.Finetune.Encoder == EncoderFrozen {
		return 0
	}
	tasks := p.tasks(f, "")
	if f.newItems != nil && !p.holdsOutItems() {
		tasks = append(tasks, p.tasks(*f.newItems, "")...)
	}
	for _, task := range tasks {
		order := schedule.NewOrder(len(task.train), p.Finetune.Batch, 0)
		epochs := float64(p.steps(order)) / float64(order.Steps(1))
		for _, e := range task.train {
			tokens += float64(len(p.foldPlans)) * epochs * float64(len(e.IDs))
		}
	}
	return tokens
}
