package input

import (
	"context"
	"errors"
	"iter"
	"slices"
	"strings"
)

// StreamAnswers yields every row of paths, whatever its item, in memory that doesn't grow. A row of a pipe is yielded
// as soon as its line is complete. An error is the last thing yielded.
//
// Only the text column must exist, and that of each needed role, such as "question", that the user has mapped.
// A row without an id gets its number, counting from 1.
func StreamAnswers(ctx context.Context, d Data, paths []string, kept Kept, needed ...string) iter.Seq2[Answer, error] {
	sch := schema{
		roles:        answerRoles,
		need:         [][]string{{"text"}},
		needIfMapped: needed,
		extra:        slices.Concat(kept.Texts, kept.Scores),
		lenient:      true,
		streaming:    true,
		readsAll:     kept.Whole,
	}
	return func(yield func(Answer, error) bool) {
		stopped := errors.New("stopped")
		s := newSummarizer(ctx)
		s.streaming = true
		err := readTables(d, paths, sch, s, func(t *boundTable) error {
			for t.next() {
				a := t.answer()
				a.Kept = t.kept(kept)
				a.Student = strings.Clone(t.Text(t.fields["student"].col))
				// Scoring doesn't read these, so a bad one is no reason to stop.
				a.Score, _ = t.Label(t.fields["score"].col)
				a.SecondScore, _ = t.Label(t.fields["second_score"].col)
				if t.err != nil {
					break
				}
				if !yield(a, nil) {
					return stopped
				}
			}
			return nil
		})
		if err != nil && !errors.Is(err, stopped) {
			yield(Answer{}, err)
		}
		if err == nil && d.Warn != nil {
			for _, concern := range s.Concerns() {
				d.Warn(concern.Full)
			}
		}
	}
}
