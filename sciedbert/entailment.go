package sciedbert

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/ml/nn"
)

// entailment says which outputs of a checkpoint's classifier mean what.
type entailment struct {
	entails int
	// contradicts is negative if the classifier only tells entailment from its absence.
	contradicts int
	// others has every output but entails.
	others []int
}

// findEntailment returns nil unless the config names one of the classifier's outputs "entailment".
func findEntailment(configJSON []byte, classifier *nn.Classifier) (*entailment, error) {
	var config struct {
		Labels map[string]any `json:"id2label"`
	}
	if classifier == nil {
		return nil, nil
	}
	if err := json.Unmarshal(configJSON, &config); err != nil {
		return nil, err
	}
	e := &entailment{entails: -1, contradicts: -1}
	for output := range classifier.Classes() {
		label := fmt.Sprint(config.Labels[strconv.Itoa(output)])
		if strings.HasPrefix(strings.ToLower(label), "entail") {
			e.entails = output
			continue
		}
		e.others = append(e.others, output)
		if namesContradiction(label) {
			e.contradicts = output
		}
	}
	if e.entails < 0 || len(e.others) == 0 {
		return nil, nil
	}
	return e, nil
}

func namesContradiction(label string) bool {
	return strings.HasPrefix(strings.ToLower(label), "contradict")
}

// keepsEntailment reports whether the base's classifier is fine-tuned, in place of a new head. If it can't be, a warning says why.
func (r *plan) keepsEntailment(items map[string][]Scored) bool {
	if r.base.entailment == nil || len(items) == 0 || r.paper() || r.Model.Pooling == poolMean {
		return false
	}
	without := 0
	for _, scored := range items {
		if !slices.ContainsFunc(scored, hasReference) {
			without++
		}
	}
	if without > 0 {
		r.Warn("the base's entailment head is not used, since it compares an answer with a reference; items with none: %d of %d", without, len(items))
	}
	return without == 0
}

func hasReference(a Scored) bool { return len(answers.SplitReferences(a.Reference)) > 0 }

// shares returns how much each of the classifier's outputs counts for a level. Full credit is entailment.
// A label that names contradiction is that, and no credit is whatever else the classifier can say.
func (e *entailment) shares(it *item, level int) map[int]float64 {
	rest := e.others
	if e.contradicts >= 0 && len(rest) > 1 && slices.ContainsFunc(it.Levels, namesContradiction) {
		if namesContradiction(it.Levels[level]) {
			return map[int]float64{e.contradicts: 1}
		}
		rest = slices.DeleteFunc(slices.Clone(rest), func(output int) bool { return output == e.contradicts })
	}
	shares := map[int]float64{e.entails: it.Credit(level)}
	for _, output := range rest {
		shares[output] = (1 - it.Credit(level)) / float64(len(rest))
	}
	return shares
}

// matchHeads returns the weights of an encoder's heads, each made of the classifier's.
func (b *checkpoint) matchHeads(items []*item, outputs int) nn.Arrays {
	width, from := b.config.Hidden, b.weights.Classifier
	weight, bias := make([]float32, outputs*width), make([]float32, outputs)
	matched := map[int]bool{}
	for _, it := range items {
		if matched[it.Offset] {
			continue
		}
		matched[it.Offset] = true
		for level := range it.Levels {
			row, shares := it.Offset+level, b.entailment.shares(it, level)
			for output := range from.Classes() {
				share := float32(shares[output])
				bias[row] += share * from.Output["bias"].Data[output]
				for j, x := range from.Output["weight"].Data[output*width:][:width] {
					weight[row*width+j] += share * x
				}
			}
		}
	}
	return nn.Arrays{"weight": nn.NewArray(weight, []int{outputs, width}), "bias": nn.NewArray(bias, []int{outputs})}
}

// extremeLabels returns the labels of the answers that say most and least of their references, or nothing if none has a reference.
func extremeLabels(levels []string, scored []Scored) (best, worst string) {
	// Each mean counts so many more answers at the other extreme, so that a rare label doesn't win by chance.
	const doubt = 2
	totals, counts := map[string]float64{}, map[string]float64{}
	for _, a := range scored {
		if hasReference(a) {
			totals[a.Score] += answers.ReferenceCoverage(a.Reference, a.Text)
			counts[a.Score]++
		}
	}
	most, least := 0.0, 1.0
	for _, label := range levels {
		if mean := totals[label] / (counts[label] + doubt); mean > most && !namesContradiction(label) {
			most, best = mean, label
		}
	}
	for _, label := range levels {
		if mean := (totals[label] + doubt) / (counts[label] + doubt); mean < least && label != best {
			least, worst = mean, label
		}
	}
	return best, worst
}
