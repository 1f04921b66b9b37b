package answers

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/eval/cluster"
	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/panics"
)

// Suggestion is an answer that a person should score next.
type Suggestion struct {
	// Index is its place among the answers that were given.
	Index int
	// Reason says in English why it was chosen.
	Reason string
}

// Suggest chooses up to count answers of each item for a person to score next. It passes over the answers that the
// model learned from, and favours those that it is unsure of.
func (s *Service) Suggest(ctx context.Context, answers []Answer, count int) ([]Suggestion, error) {
	if len(s.networks) == 0 {
		return nil, errors.New("the model has no encoder to compare answers with; suggest from a base instead")
	}
	answers, err := s.read(answers)
	if err != nil {
		return nil, err
	}
	encoder := 0
	if len(s.model.Ideas) > 0 {
		encoder = s.model.Ideas[0].Encoder
	}
	return s.reader(encoder).Suggest(ctx, answers, count, s)
}

// Suggest is [Service.Suggest] with this encoder. scorer is nil if there is no model yet.
func (r Reader) Suggest(
	ctx context.Context,
	answers []Answer,
	count int,
	scorer *Service,
) (all []Suggestion, err error) {
	defer panics.Recover(&err)
	if count < 1 {
		return nil, fmt.Errorf("the count of answers to suggest must be at least 1, not %d", count)
	}
	isFresh := func(a Answer) bool {
		return strings.TrimSpace(a.Text) != "" && (scorer == nil || !scorer.model.HasLearned(a))
	}
	for _, indexes := range candidates(answers, isFresh) {
		own, err := r.suggestAmong(ctx, stats.Pick(answers, indexes), count, scorer)
		if err != nil {
			return nil, err
		}
		for _, s := range own {
			all = append(all, Suggestion{Index: indexes[s.Index], Reason: s.Reason})
		}
	}
	return all, nil
}

// suggestAmong chooses among some different answers to one item. An answer counts for more the less sure its score is.
func (r Reader) suggestAmong(ctx context.Context, own []Answer, count int, scorer *Service) ([]Suggestion, error) {
	class, err := r.ReadClass(ctx, lists.Map(own, func(a Answer) string { return a.Text }), nil, r.StatesOf)
	if err != nil {
		return nil, err
	}
	scores := make([]Score, len(own))
	if scorer != nil {
		if scores, err = scorer.Score(ctx, own); err != nil {
			return nil, err
		}
	}
	doubts := lists.Map(scores, func(s Score) float64 { return 1 - s.Confidence })
	groups, err := Choose(ctx, r.Runner, class.Points(), nil, doubts, count)
	return lists.Map(groups, func(g cluster.Group) Suggestion {
		reason := fmt.Sprintf("it is typical of %d of %d answers", len(g.Members), len(own))
		if s := scores[g.Typical]; s.Prediction != "" {
			reason += fmt.Sprintf(", and the model is %.0f%% sure of its score", 100*s.Confidence)
		}
		return Suggestion{Index: g.Typical, Reason: reason}
	}), err
}

// candidates lists the indexes of each item's fresh answers, with the items in order of appearance. It leaves out an
// answer that has the same words as an earlier one. A file may be sorted, so each list is shuffled, and it is cut short
// where more would hardly change the choice.
func candidates(answers []Answer, isFresh func(Answer) bool) (all [][]int) {
	const most = 2000
	var items []string
	firsts := map[string]map[string]int{}
	for i, a := range answers {
		if firsts[a.Item] == nil {
			items = append(items, a.Item)
			firsts[a.Item] = map[string]int{}
		}
		wording := NormalizeText(a.Text)
		if _, isSeen := firsts[a.Item][wording]; !isSeen && isFresh(a) {
			firsts[a.Item][wording] = i
		}
	}
	for _, item := range items {
		if wordings := Shuffled(slices.Collect(maps.Keys(firsts[item]))); len(wordings) > 0 {
			wordings = wordings[:min(len(wordings), most)]
			all = append(all, lists.Map(wordings, func(wording string) int { return firsts[item][wording] }))
		}
	}
	return all
}
