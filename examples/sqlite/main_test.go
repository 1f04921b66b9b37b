//go:build cgo

package main

import (
	"database/sql"
	"path/filepath"
	"strings"
	"testing"
)

// Both students have the same history. That of 007 is typed and out of order, and that of 7 is all text, as the
// command .import leaves it.
const twoStudents = `
	CREATE TABLE log (student, time, exercise, part, response, correct, elapsed_time, exp_time);
	INSERT INTO log VALUES
		('007', '2025-03-01 09:05:00', 'q2', NULL, 'a', 0, 31, NULL),
		('7', '2025-03-01T09:00:00Z', 'q1', '1', 'b', '1', '12.5', '4'),
		('007', '2025-03-01 09:00:00', 'q1', '1', 'b', 1, 12.5, 4),
		('7', '2025-03-01T09:05:00Z', 'q2', '', 'a', '0', '31', '')`

func TestRun(t *testing.T) {
	path := filepath.Join(t.TempDir(), "my school.db")
	db, err := sql.Open("sqlite3", path)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if _, err := db.Exec(twoStudents); err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := run(t.Context(), "../../dpa/testdata/format-1", path, &out); err != nil {
		t.Fatal(err)
	}
	estimate, _, _ := strings.Cut(strings.TrimPrefix(out.String(), "007: "), "\n")
	if want := "007: " + estimate + "\n7: " + estimate + "\n"; out.String() != want {
		t.Errorf("the two students should get the same estimate, and got:\n%s", &out)
	}
	if !strings.Contains(estimate, "shorter than any history") || strings.Contains(estimate, "no known value") {
		t.Errorf("the note should say that the history is short, and that it lacks no feature: %s", estimate)
	}
}
