package answers

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

// QuestionName undoes [metrics.CriterionName].
func QuestionName(item, criterion string) string {
	if criterion == "" {
		return item
	}
	return strings.TrimSuffix(strings.TrimSuffix(item, criterion), "/")
}

// QuestionName returns the name of the question that the item scores, or scores a criterion of.
func (it *Item) QuestionName() string { return QuestionName(it.Name, it.Criterion) }

// Rubric returns the criteria of a question, or nil if it has a single score.
func (m *Model) Rubric(question string) []*Item {
	if only := m.Items[0].QuestionName(); len(m.rubrics[only]) == len(m.Items) && (question == "" || only == "") {
		return m.rubrics[only]
	}
	return m.rubrics[question]
}

// expand repeats each answer to a rubric once for each criterion.
func (m *Model) expand(answers []Answer) (expanded []Answer) {
	for _, a := range answers {
		rubric := m.Rubric(a.Item)
		if rubric == nil {
			expanded = append(expanded, a)
		}
		for _, it := range rubric {
			a.Item = it.Name
			expanded = append(expanded, a)
		}
	}
	return expanded
}

// collapse returns a score for each answer, from those of the expanded answers.
func (m *Model) collapse(answers []Answer, expanded []Score) []Score {
	scores := make([]Score, len(answers))
	for i, a := range answers {
		rubric := m.Rubric(a.Item)
		if scores[i] = expanded[0]; rubric != nil {
			scores[i] = total(rubric, expanded[:len(rubric)])
		}
		expanded = expanded[max(1, len(rubric)):]
	}
	return scores
}

// total adds up the criteria. Its probabilities take them to be independent.
func total(rubric []*Item, criteria []Score) Score {
	sum := Score{Item: rubric[0].QuestionName(), Criteria: slices.Clone(criteria)}
	var notes []string
	for i, s := range criteria {
		sum.Criteria[i].Item = sum.Item
		sum.Value += s.Value
		sum.Review, sum.Reasons = sum.Review || s.Review, sum.Reasons|s.Reasons
		for note := range strings.SplitSeq(s.Note, "; ") {
			if note != "" && !slices.Contains(notes, note) {
				notes = append(notes, note)
			}
		}
	}
	sum.Value, sum.Note = tidy(sum.Value), strings.Join(notes, "; ")
	sum.Prediction = FormatScore(sum.Value)
	chances := convolve(rubric, func(criterion, level int) float64 { return criteria[criterion].Probabilities[level].P })
	nearest := math.Inf(1)
	for _, value := range slices.Sorted(maps.Keys(chances)) {
		sum.Probabilities = append(sum.Probabilities, Probability{Level: FormatScore(value), P: chances[value]})
		if distance := math.Abs(value - sum.Value); distance < nearest {
			nearest, sum.Confidence = distance, chances[value]
		}
	}
	return sum
}

// convolve returns the chance of each total, from that of each level of each criterion.
func convolve(rubric []*Item, chance func(criterion, level int) float64) map[float64]float64 {
	chances := map[float64]float64{0: 1}
	for criterion, it := range rubric {
		next := map[float64]float64{}
		for _, before := range slices.Sorted(maps.Keys(chances)) {
			for level := range it.Levels {
				next[tidy(before+it.Value(level))] += chances[before] * chance(criterion, level)
			}
		}
		chances = next
	}
	return chances
}

// TotalScale returns the scale of a rubric's total.
func TotalScale(rubric []*Item) (s Scale) {
	s.Values = slices.Sorted(maps.Keys(convolve(rubric, func(int, int) float64 { return 1 })))
	for _, value := range s.Values {
		s.Levels = append(s.Levels, FormatScore(value))
	}
	return s
}

// ScaleOf returns the scale of an answer that the model can score: its item's, or that of its rubric's total.
func (m *Model) ScaleOf(a Answer) Scale {
	if rubric := m.Rubric(a.Item); rubric != nil {
		return TotalScale(rubric)
	}
	return m.ItemFor(a).Scale
}

// tidy rounds away the error of a sum.
func tidy(x float64) float64 {
	rounded, _ := ParseScore(FormatScore(x))
	return rounded
}

// sharePasses returns the sequences that must go through the encoder, and for each the indexes of those that use its result.
// The criteria of one answer have the same sequence, and so share a pass.
func sharePasses(sequences []Sequence) (passes []Sequence, users [][]int) {
	earlier := map[string]int{}
	for i, s := range sequences {
		if s.Item.Criterion != "" {
			key := fmt.Sprint(s.Second, s.IDs)
			if pass, ok := earlier[key]; ok {
				users[pass] = append(users[pass], i)
				continue
			}
			earlier[key] = len(passes)
		}
		passes, users = append(passes, s), append(users, []int{i})
	}
	return passes, users
}
