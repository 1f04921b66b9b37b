package sciedbert

import "github.com/edscore-go/edscore/internal/ml/schedule"

// Overview says what training makes of the data. With cross-validation the counts are the first fold's.
type Overview struct {
	// Casing says whether text is lower-cased, and what decided that.
	Casing string `json:"casing"`
	Items  []Item `json:"items"`
	// NewItem has the scale on which other questions are scored. It is nil if the model won't score those.
	NewItem *Item `json:"new_item,omitempty"`
	// Encoder and Pooling are those settings, with their defaults filled in. Entailment is set if the base keeps that head.
	Encoder    string `json:"encoder"`
	Pooling    string `json:"pooling"`
	Entailment bool   `json:"entailment,omitempty"`
	// Encoders is the number that each fold's model has.
	Encoders int `json:"encoders"`
	Folds    int `json:"folds"`
	// The numbers of answers that are trained on, that calibrate and compare settings, and that test.
	Train      int `json:"train"`
	Validation int `json:"validation"`
	Test       int `json:"test"`
	// Unscored counts the answers on which the spread of predictions is measured.
	Unscored int `json:"unscored,omitempty"`
	// Corpora has an entry for each stage.
	Corpora []Corpus `json:"corpora"`
	// FinetuneTokens is about how many word pieces fine-tuning will read, in all folds.
	FinetuneTokens float64  `json:"finetune_tokens"`
	Warnings       []string `json:"warnings"`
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

func (r *plan) overview() Overview {
	p, folds := r.plans[0], float64(len(r.plans))
	o := Overview{
		Items: p.model.DescribeItems(), Encoders: len(p.model.Outputs), Folds: len(r.plans),
		NewItem: p.model.DescribeNewItem(), Encoder: r.Finetune.Encoder, Pooling: r.Model.Pooling, Entailment: r.entails,
		Train: len(p.train), Validation: len(p.validation), Test: len(p.test), Unscored: len(p.unscored), Warnings: r.Warnings,
	}
	if lowercase, source := r.base.tokenizer.Casing(); lowercase {
		o.Casing = "lower-cased, going by " + source
	} else {
		o.Casing = "kept in its case, going by " + source
	}
	for _, s := range p.stages {
		c := Corpus{Stage: s.Name, Windows: s.corpus.Len(), Pieces: s.corpus.table.Rows(), Overlap: s.corpus.Overlap}
		epochs := s.Epochs + float64(s.Steps)/float64(schedule.NewOrder(c.Windows, s.Batch, 0).Steps(1))
		c.Tokens = folds * epochs * float64(c.Pieces) * float64(len(s.plan.Terms()))
		o.Corpora = append(o.Corpora, c)
	}
	if r.Finetune.Encoder == frozen {
		return o
	}
	tasks := r.tasks(p, "")
	if p.newItems != nil && !r.pooled() {
		tasks = append(tasks, r.tasks(*p.newItems, "")...)
	}
	for _, t := range tasks {
		order := schedule.NewOrder(len(t.train), r.Finetune.Batch, 0)
		epochs := float64(r.steps(order)) / float64(order.Steps(1))
		for _, e := range t.train {
			o.FinetuneTokens += folds * epochs * float64(len(e.IDs))
		}
	}
	return o
}
