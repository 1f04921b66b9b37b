package input

import (
	"context"

	"github.com/edscore-go/edscore/internal/data/history"
)

// Candidate is an exercise that a student may do next, or at its Time. With no Student, it is asked of every student.
type Candidate struct {
	Student string
	history.Interaction
}

// ReadCandidates reads a table that has a column of exercises, and may have those of parts, students and times.
// Its columns are named as the log's are, or else for their roles.
func ReadCandidates(ctx context.Context, d Data, paths []string) ([]Candidate, Summary, error) {
	d = d.For("log")
	d.table = "candidates"
	d.Where = nil // that setting is for the rows of the log
	s := newSummarizer(ctx)
	var candidates []Candidate
	sch := schema{roles: []string{"student", "exercise", "part", "time"}, need: [][]string{{"exercise"}}, lenient: true}
	if d.Format == ednet {
		sch.defaults = ednetColumns
	}
	d.Format = ""
	err := readTables(d, paths, sch, s, func(t *boundTable) error {
		f := t.fields
		for t.next() {
			c := Candidate{Student: t.id(f["student"])}
			c.Exercise = t.id(f["exercise"])
			c.Time = t.time(f["time"])
			history.SetParts(&c.Interaction, t.parts(f["part"]))
			switch {
			case c.Exercise == "":
				t.drop("no exercise")
			case c.Student == "" && f["student"].present():
				t.drop("no student")
			default:
				candidates = append(candidates, c)
			}
		}
		return nil
	})
	s.Used = len(candidates)
	if s.Used == 0 && err == nil {
		err = noRows(s.finish(), paths, "exercises")
	}
	return candidates, s.finish(), err
}
