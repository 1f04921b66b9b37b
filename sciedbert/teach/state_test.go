package teach_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/sciedbert/score"
	"github.com/edscore-go/edscore/sciedbert/teach"
)

// The state in testdata is a promise: never write it again.
func TestFormat1StillOpens(t *testing.T) {
	t.Parallel()
	q := must(tiny().OpenQuestion(must(os.ReadFile("testdata/format-1.json.gz"))))
	want := teach.State{
		Spec: teach.Spec{
			Wording:    "Why?",
			References: []string{"heat moves"},
			Scale:      teach.Scale{High: 1, Step: 0.5},
			Markup:     "none",
		},
		Answers: []teach.Answer{{ID: "a", Text: "<b>heat</b>"}, {ID: "b", Text: "é"}, {ID: "c"}},
		Marks:   []teach.Mark{{ID: "a", Score: "0.5"}, {ID: "b", Score: "7"}},
	}
	if diff := cmp.Diff(want, q.State()); diff != "" {
		t.Error(diff)
	}
}

func TestADamagedOrLaterStateIsRefused(t *testing.T) {
	t.Parallel()
	q, _ := marked(t, 200, 50)
	stored := must(q.MarshalBinary())
	if len(stored) > 4000 {
		t.Errorf("200 answers take %d bytes", len(stored))
	}
	flipped := slices.Clone(stored)
	flipped[len(flipped)/2] ^= 1
	var later bytes.Buffer
	packer := gzip.NewWriter(&later)
	must(io.WriteString(packer, `{"format": 2, "spec": 7}`))
	check(packer.Close())
	for _, c := range []struct {
		state []byte
		want  string
	}{{nil, "damaged"}, {stored[:len(stored)-1], "damaged"}, {flipped, "damaged"}, {later.Bytes(), "later edscore"}} {
		if _, err := tiny().OpenQuestion(
			c.state,
		); !errors.Is(err, teach.ErrInvalid) ||
			!strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want an error with %q", err, c.want)
		}
	}
}

func TestAQuestionIsSavedAsAnOrdinaryModel(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	q, _ := marked(t, 90, 0)
	if err := q.Save(t.Context(), dir, "spoon"); !errors.Is(err, teach.ErrInvalid) {
		t.Errorf("with no marks: %v", err)
	}
	for first, isHeld := range map[int]bool{6: true, 60: false} {
		q, _ = marked(t, 90, first)
		check(q.Save(t.Context(), dir, "spoon"))
		scorer := must(score.Open(dir))
		defer scorer.Close()
		saved := must(scorer.Score(t.Context(), lists.Map(q.State().Answers, func(a teach.Answer) score.Answer {
			return score.Answer{Item: "spoon", Text: a.Text}
		})))
		differing := 0
		for i, s := range must(q.Scores(t.Context())) {
			if s.Prediction != saved[i].Prediction {
				differing++
			}
		}
		if differing > 9 || saved[89].Reasons.Has(score.ReasonNotReady) != isHeld {
			t.Errorf("with %d marks, %d of 90 scores differ, and the last is %+v", first, differing, saved[89])
		}
	}
}
