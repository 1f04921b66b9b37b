package sciedbert

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"gonum.org/v1/gonum/floats"
)

const (
	// ngramFloor keeps a level that the n-gram model never met from being ruled out.
	ngramFloor = 0.01
	// leastPairs is the fewest pairs of words from which an answer's wording is judged.
	leastPairs = 4
	// copiedShare of an answer's pairs of pieces being the question's makes it a copy.
	copiedShare = 0.9
)

// decision turns an item's evidence into a score. It is fitted on validation data.
type decision struct {
	// Weights multiply the network's logits and the n-gram model's log-probabilities, which are then added.
	Weights [2]float64 `json:"weights"`
	// The prediction is the level nearest to Mean + Stretch·(expected score − Mean).
	// If Stretch is zero it is the likeliest level.
	Mean    float64 `json:"mean"`
	Stretch float64 `json:"stretch"`
	// An answer is reviewed if its confidence is below Threshold, or its familiarity below Familiar.
	Threshold float64 `json:"threshold"`
	Familiar  float64 `json:"familiar"`
}

// evidence is what the two models say of an answer.
type evidence struct {
	logits []float64
	// ngrams holds log-probabilities. It is nil without an n-gram model.
	ngrams []float64
	// familiarity is the share of the answer's pairs of words that training met, or 1 if that can't be told.
	familiarity float64
}

func (it *item) evidence(text string, logits []float64) evidence {
	e := evidence{logits: logits, familiarity: 1}
	if it.ngrams == nil {
		return e
	}
	for _, p := range it.ngrams.Probabilities(text) {
		e.ngrams = append(e.ngrams, math.Log(p+ngramFloor/float64(len(logits))))
	}
	if share, pairs := it.ngrams.Familiarity(text); pairs >= leastPairs {
		e.familiarity = share
	}
	return e
}

func (e evidence) probabilities(weights [2]float64) []float64 {
	sum := floats.ScaleTo(make([]float64, len(e.logits)), weights[0], e.logits)
	if e.ngrams != nil {
		floats.AddScaled(sum, weights[1], e.ngrams)
	}
	return softmax(sum)
}

func softmax(logits []float64) []float64 {
	p, total := make([]float64, len(logits)), floats.LogSumExp(logits)
	for i, x := range logits {
		p[i] = math.Exp(x - total)
	}
	return p
}

// choose returns the predicted level, and the probability of each.
func (d decision) choose(s scale, e evidence) (level int, p []float64) {
	if p = e.probabilities(d.Weights); d.Stretch == 0 {
		return floats.MaxIdx(p), p
	}
	return s.nearest(d.Mean + d.Stretch*(floats.Dot(p, s.Values)-d.Mean)), p
}

// score judges an answer that has been encoded as s and has got logits from the network.
func (m *model) score(a Answer, s sequence, logits []float64, d decision) Score {
	it := s.item
	e := it.evidence(a.Text, logits)
	level, p := d.choose(it.scale, e)
	var notes []string
	switch lowest := it.ordered() && level == 0; {
	case s.pieces == 0:
		if notes = append(notes, "the answer is empty"); it.ordered() {
			level = 0
		}
	case len(it.Levels) == 1:
		notes = append(notes, "every training answer to this item had this score")
	case lowest: // junk has earned nothing
	case m.copies(s, cmp.Or(a.Question, it.Question)):
		notes = append(notes, "the answer repeats the question")
	case e.familiarity < d.Familiar:
		notes = append(notes, "the wording is unlike that of the training answers")
	}
	if it.Context && cmp.Or(a.Question, a.Reference, it.Question, it.Reference) == "" {
		notes = append(notes, "the model was trained with a question or a reference for each answer, and this one has neither")
	}
	if s.read < s.pieces {
		notes = append(notes, fmt.Sprintf("the answer is too long: the network read the first %d of its %d word pieces", s.read, s.pieces))
	}
	score := Score{
		Item: it.Name, Prediction: it.Levels[level], Value: it.value(level), Confidence: p[level],
		Review: len(notes) > 0 || p[level] < d.Threshold, Note: strings.Join(notes, "; "),
	}
	for i, name := range it.Levels {
		score.Probabilities = append(score.Probabilities, Probability{name, p[i]})
	}
	return score
}

// copies reports whether an answer says next to nothing that the question doesn't.
func (m *model) copies(s sequence, question string) bool {
	if question == "" || s.read <= leastPairs {
		return false
	}
	asked, answer := m.tokenizer.Encode(question), s.ids[len(s.ids)-1-s.read:len(s.ids)-1]
	pairs, copied := map[[2]int32]bool{}, 0
	for i := 1; i < len(asked); i++ {
		pairs[[2]int32(asked[i-1:])] = true
	}
	for i := 1; i < len(answer); i++ {
		if pairs[[2]int32(answer[i-1:])] {
			copied++
		}
	}
	return float64(copied) >= copiedShare*float64(len(answer)-1)
}

// unknownItem is the score of an answer to an item that the model was not trained on.
func (m *model) unknownItem(name string) Score {
	var names []string
	for _, it := range m.Items[:min(len(m.Items), 5)] {
		names = append(names, it.Name)
	}
	if len(names) < len(m.Items) {
		names = append(names, "…")
	}
	return Score{Item: name, Review: true, Note: fmt.Sprintf("unknown item %q: the model has %s", name, strings.Join(names, ", "))}
}
