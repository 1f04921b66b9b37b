package main

import (
	"database/sql"
	"path/filepath"
	"strings"
	"testing"
)

func TestRun(t *testing.T) {
	path := filepath.Join(t.TempDir(), "my school.db")
	db, err := sql.Open("sqlite3", path)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	// Both have the same history: one typed, and one as text, the way that .import leaves it.
	if _, err := db.Exec(`CREATE TABLE log (student, time, exercise, part, response, correct, elapsed_time, exp_time);
		INSERT INTO log VALUES
			('007', '2025-03-01 09:05:00', 'q2', NULL, 'a', 0, 31, NULL), ('7', '2025-03-01T09:00:00Z', 'q1', '1', 'b', '1', '12.5', '4'),
			('007', '2025-03-01 09:00:00', 'q1', '1', 'b', 1, 12.5, 4), ('7', '2025-03-01T09:05:00Z', 'q2', '', 'a', '0', '31', '')`); err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := run(t.Context(), "../../dpa/testdata/format-1", path, &out); err != nil {
		t.Fatal(err)
	}
	first, second, _ := strings.Cut(out.String(), "\n")
	if first+"\n" != "00"+second || !strings.Contains(first, "shorter than any history") || strings.Contains(first, "no known value") {
		t.Errorf("got:\n%s", &out)
	}
}
