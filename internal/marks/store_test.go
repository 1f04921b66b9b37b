package marks

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	_ "modernc.org/sqlite"

	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/sciedbert/teach"
)

func succeed(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, path string) (*Store, error) {
	t.Helper()
	base, err := teach.OpenBase(t.Context(), "../../sciedbert/testdata/tiny")
	succeed(t, err)
	s, err := Open(t.Context(), path, base)
	if err == nil {
		t.Cleanup(func() { succeed(t, s.Close(), base.Close()) })
	}
	return s, err
}

func stateOf(t *testing.T, s *Store, name string) (state teach.State) {
	t.Helper()
	succeed(t, s.View(t.Context(), name, func(q *teach.Question) error {
		state = q.State()
		return nil
	}))
	return state
}

const odd = `q'; DROP TABLE answers; --`

// kept is what fill leaves of the question odd.
var kept = teach.State{
	Spec:    teach.Spec{Wording: "Why?", References: []string{"heat moves"}, Scale: teach.Scale{High: 1}},
	Answers: []teach.Answer{{ID: "007", Text: "1e3"}, {ID: "b", Text: "a\x00b é"}, {ID: "c"}},
	Marks:   []teach.Mark{{ID: "007", Score: "1"}, {ID: "b", Score: "2"}},
}

// withCells puts each answer's text in its row too.
func withCells(answers []teach.Answer) []Answer {
	return lists.Map(answers, func(a teach.Answer) Answer { return Answer{a, [][2]string{{"Reply", a.Text}}} })
}

func fill(t *testing.T, s *Store) {
	t.Helper()
	ctx := t.Context()
	secret := []teach.Answer{{ID: "d", Text: "a secret"}}
	succeed(t,
		s.Put(ctx, odd, teach.Spec{Scale: teach.Scale{High: 2}}),
		s.Add(ctx, odd, withCells(append(secret, kept.Answers...))),
		s.Mark(ctx, odd, []teach.Mark{{ID: "007", Score: "1.0"}, {ID: "b", Score: "2"}, {ID: "c", Score: "0"}}),
		s.Add(ctx, odd, withCells(kept.Answers)),
		s.Unmark(ctx, odd, "c"),
		s.Remove(ctx, odd, "d"),
		s.Put(ctx, odd, kept.Spec),
		s.Put(ctx, "gone", kept.Spec),
		s.Add(ctx, "gone", withCells(secret)),
		s.Delete(ctx, "gone"),
	)
}

func TestTheFileHasWhatWasKeptAndNothingWithdrawn(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "a 100% #1.db")
	s, err := open(t, path)
	succeed(t, err)
	fill(t, s)
	if s.Mark(t.Context(), odd, []teach.Mark{{ID: "c", Score: "0"}, {ID: "c", Score: "9"}}) == nil {
		t.Error("a mark off the scale is taken")
	}
	files, _ := os.ReadDir(dir)
	for _, file := range files {
		// Windows lets no one read the bytes that are locked.
		if content, _ := os.ReadFile(filepath.Join(dir, file.Name())); bytes.Contains(content, []byte("secret")) {
			t.Errorf("%s still has a withdrawn answer", file.Name())
		}
	}
	succeed(t, s.Close())

	s, err = open(t, path)
	succeed(t, err)
	names, err := s.Names(t.Context())
	if diff := cmp.Diff(kept, stateOf(t, s, odd)); diff != "" || err != nil || len(names) != 1 {
		t.Errorf("the questions are %q (%v): %s", names, err, diff)
	}
}

// The file in testdata is a promise: never write it again.
func TestFormat1StillOpens(t *testing.T) {
	dir := t.TempDir()
	succeed(t, os.CopyFS(dir, os.DirFS("testdata")))
	s, err := open(t, filepath.Join(dir, "format-1.db"))
	succeed(t, err)
	if diff := cmp.Diff(kept, stateOf(t, s, odd)); diff != "" {
		t.Error(diff)
	}
}

func TestAChangeThatIsNotStoredIsNotKept(t *testing.T) {
	s, err := open(t, filepath.Join(t.TempDir(), "marks.db"))
	succeed(t, err)
	fill(t, s)
	succeed(
		t,
		s.commit(
			t.Context(),
			sqlOf("CREATE TRIGGER full BEFORE UPDATE ON answers BEGIN SELECT RAISE(ABORT, 'full'); END"),
		),
	)
	err = s.Mark(t.Context(), odd, []teach.Mark{{ID: "c", Score: "1"}})
	if diff := cmp.Diff(kept, stateOf(t, s, odd)); diff != "" || err == nil {
		t.Errorf("%v: %s", err, diff)
	}
}

func TestAFileThatIsNotItsOwnIsRefused(t *testing.T) {
	dir := t.TempDir()
	for name, change := range map[string]string{"busy": "", "other": "PRAGMA application_id = 1", "later": "PRAGMA user_version = 2"} {
		s, err := open(t, filepath.Join(dir, name))
		succeed(t, err)
		if change != "" {
			succeed(t, s.commit(t.Context(), sqlOf(change)), s.Close())
		}
	}
	succeed(t, os.WriteFile(filepath.Join(dir, "table"), []byte("id,text,score\n1,heat,2\n"), 0o600))
	for name, want := range map[string]string{
		"busy": "another server", "other": "another program's", "later": "later edscore", "table": "isn't a file of marks",
	} {
		if _, err := open(t, filepath.Join(dir, name)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", name, err, want)
		}
	}
}
