package input

// Candidate is an exercise that a student may do next. With no Student, it is asked of every student.
type Candidate struct{ Student, Exercise, Part string }

// ReadCandidates reads a table that has a column of exercises, and may have those of parts and students.
func ReadCandidates(d Data, paths []string) ([]Candidate, Summary, error) {
	d = d.For("candidates")
	d.Where = nil // that setting is for the rows of the log
	s := newSummarizer()
	var candidates []Candidate
	sch := schema{roles: []string{"student", "exercise", "part"}, need: [][]string{{"exercise"}}, lenient: true}
	err := readTables(d, paths, sch, s, func(t *boundTable) error {
		f := t.fields
		for t.next() {
			c := Candidate{Student: t.id(f["student"]), Exercise: t.id(f["exercise"]), Part: t.id(f["part"])}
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
