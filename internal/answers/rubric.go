package answers

import (
	"maps"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/method"
	"github.com/edscore-go/edscore/internal/serving"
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

// Rubric returns the criteria of a question, or nil if it has a single score. As with [Model.Find], a model's only
// question is found if either its name or the given one is empty.
func (m *Model) Rubric(question string) []*Item {
	first := m.Items[0].QuestionName()
	isOnly := len(m.rubrics[first]) == len(m.Items)
	if isOnly && (question == "" || first == "") {
		return m.rubrics[first]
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

// collapse returns a score for each answer, from the scores of the expanded answers.
func (m *Model) collapse(answers []Answer, expanded []Score) []Score {
	scores := make([]Score, len(answers))
	for i, a := range answers {
		if rubric := m.Rubric(a.Item); rubric != nil {
			scores[i] = m.total(rubric, expanded[:len(rubric)])
			expanded = expanded[len(rubric):]
		} else {
			scores[i] = expanded[0]
			expanded = expanded[1:]
		}
	}
	return scores
}

// total adds up the scores of a rubric's criteria. Its probabilities take the criteria to be independent.
func (m *Model) total(rubric []*Item, criteria []Score) Score {
	sum := Score{Item: rubric[0].QuestionName(), Note: joinNotes(criteria), Criteria: slices.Clone(criteria)}
	for i, s := range criteria {
		sum.Criteria[i].Item = sum.Item
		sum.Value += s.Value
		sum.Review = sum.Review || s.Review
		sum.Reasons |= s.Reasons
	}
	sum.Value = method.DropRoundingError(sum.Value)
	sum.Prediction = method.FormatScore(sum.Value)

	totals := convolve(rubric, func(criterion, level int) float64 { return criteria[criterion].Probabilities[level].P })
	scale := scaleOfTotals(totals)
	choice := method.Choice{Level: scale.Nearest(sum.Value), Value: sum.Value}
	for level, value := range scale.Values {
		choice.P = append(choice.P, totals[value])
		sum.Probabilities = append(sum.Probabilities, Probability{Level: scale.Levels[level], P: totals[value]})
	}
	sum.Confidence = choice.P[choice.Level]
	if m.isUnsure(scale, choice, 0) { // Training divided the share to review among the criteria.
		doubt(&sum)
	}
	return sum
}

// joinNotes returns the notes of some scores, with each only once.
func joinNotes(scores []Score) string {
	var notes []string
	for _, s := range scores {
		for note := range strings.SplitSeq(s.Note, serving.NoteSeparator) {
			if note != "" && !slices.Contains(notes, note) {
				notes = append(notes, note)
			}
		}
	}
	return strings.Join(notes, serving.NoteSeparator)
}

// convolve returns the probability of each total, given the probability of each level of each criterion.
func convolve(rubric []*Item, probability func(criterion, level int) float64) map[float64]float64 {
	totals := map[float64]float64{0: 1}
	for criterion, it := range rubric {
		next := map[float64]float64{}
		for _, before := range slices.Sorted(maps.Keys(totals)) {
			for level := range it.Levels {
				after := method.DropRoundingError(before + it.Value(level))
				next[after] += totals[before] * probability(criterion, level)
			}
		}
		totals = next
	}
	return totals
}

// TotalScale returns the scale of a rubric's total.
func TotalScale(rubric []*Item) method.Scale {
	return scaleOfTotals(convolve(rubric, func(int, int) float64 { return 1 }))
}

func scaleOfTotals(totals map[float64]float64) (s method.Scale) {
	s.Values = slices.Sorted(maps.Keys(totals))
	for _, value := range s.Values {
		s.Levels = append(s.Levels, method.FormatScore(value))
	}
	return s
}

// ScaleOf returns the scale of an answer that the model can score: its item's, or that of its rubric's total.
func (m *Model) ScaleOf(a Answer) method.Scale {
	if rubric := m.Rubric(a.Item); rubric != nil {
		return TotalScale(rubric)
	}
	return m.ItemFor(a).Scale
}
