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
		if answers.NamesContradiction(label) {
			e.contradicts = output
		}
	}
	if e.entails < 0 || len(e.others) == 0 {
		return nil, nil
	}
	return e, nil
}

// keepsEntailment reports whether the base's classifier is fine-tuned, in place of a new head.
// If only a lack of references prevents that, it warns.
func (p *plan) keepsEntailment(items map[string][]Scored) bool {
	if p.base.entailment == nil || len(items) == 0 || !p.preset().adapts || p.Model.Pooling == PoolingMean {
		return false
	}
	lacking := 0
	for _, scored := range items {
		if !slices.ContainsFunc(scored, Scored.hasReference) {
			lacking++
		}
	}
	if lacking > 0 {
		p.Warn("the base's entailment head is not used, since it compares an answer with a reference; "+
			"items with none: %d of %d", lacking, len(items))
	}
	return lacking == 0
}

// shares returns how much each of the classifier's outputs counts for a level. Full credit is entailment.
// A label that names contradiction is that, and no credit is whatever else the classifier can say.
func (e *entailment) shares(it *answers.Item, level int) map[int]float64 {
	rest := e.others
	matchesContradiction := e.contradicts >= 0 && len(rest) > 1 &&
		slices.ContainsFunc(it.Levels, answers.NamesContradiction)
	if matchesContradiction {
		if answers.NamesContradiction(it.Levels[level]) {
			return map[int]float64{e.contradicts: 1}
		}
		rest = without(rest, func(output int) bool { return output == e.contradicts })
	}
	shares := map[int]float64{e.entails: it.Credit(level)}
	for _, output := range rest {
		shares[output] = (1 - it.Credit(level)) / float64(len(rest))
	}
	return shares
}

// matchHeads returns the weights of an encoder's heads. Each level's are a weighted sum of the classifier's.
func (b *checkpoint) matchHeads(items []*answers.Item, outputs int) nn.Arrays {
	width := b.Config.Hidden
	classifier := b.Weights.Classifier
	weight := make([]float32, outputs*width)
	bias := make([]float32, outputs)
	matched := map[int]bool{}
	for _, it := range items {
		if matched[it.Offset] { // Its head is shared with an earlier item.
			continue
		}
		matched[it.Offset] = true
		for level := range it.Levels {
			row := it.Offset + level
			shares := b.entailment.shares(it, level)
			for output := range classifier.Classes() {
				share := float32(shares[output])
				bias[row] += share * classifier.Output["bias"].Data[output]
				for j, x := range classifier.Output["weight"].Data[output*width : (output+1)*width] {
					weight[row*width+j] += share * x
				}
			}
		}
	}
	return nn.LinearArrays(weight, bias)
}
