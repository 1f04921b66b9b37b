package input

import (
	"errors"
	"fmt"
	"strings"

	"github.com/edscore-go/edscore/internal/data/table"
	"github.com/edscore-go/edscore/internal/message"
)

// readTables calls read for each table in paths.
func readTables(d Data, paths []string, sch schema, s *summarizer, read func(*boundTable) error) error {
	d = d.forPaths(paths)
	sch.statements = surveyStatements(d, paths, s)
	options := sch.options(d)
	pages := map[table.Page]int{}
	err := walk(d, paths, s, func(f *table.File) error {
		defer func() { pages[f.Page]++ }()
		r, err := f.Table(options)
		if errors.Is(err, table.ErrEmpty) && f.Page != 0 {
			return nil
		}
		if err != nil {
			return err
		}
		return readFile(d, &boundTable{Reader: r, file: f, summary: s}, sch, read)
	})
	if pages[table.EarlierPage] > 0 && pages[table.LastPage] == 0 {
		s.warn(`statements are missing: every page links to "more"; download the other pages, and list them all`)
	}
	return err
}

func walk(d Data, paths []string, s *summarizer, visit func(*table.File) error) error {
	if err := d.Check(); err != nil {
		return err
	}
	skipped, err := table.Walk(s.ctx, paths, func(f *table.File) error {
		s.addFile(f.Name)
		return visit(f)
	})
	if len(skipped) > 0 {
		s.warn("files of unknown types were skipped: %d, such as %s", len(skipped), message.Private(skipped[0]))
	}
	return err
}

// readFile calls read for each of a file's tables.
func readFile(d Data, t *boundTable, sch schema, read func(*boundTable) error) error {
	defer t.Close()
	for more := true; more; more = t.NextTable() {
		if sch.marks != nil && contentOf(d.table) == answerContent && isGradesReport(t.Stored()) {
			continue // it has been read into the marks
		}
		if err := readTable(d, t, sch, read); err != nil {
			return err
		}
	}
	for _, warning := range t.Warnings {
		t.summary.warn("%s", warning)
	}
	return t.Err()
}

func readTable(d Data, t *boundTable, sch schema, read func(*boundTable) error) error {
	if err := t.bind(d, sch); err != nil {
		return err
	}
	if !sch.readsAll {
		t.ReadOnly(func(col int) bool { return t.used[col] })
	}
	if err := read(t); err != nil {
		return err
	}
	for _, role := range []string{"time", "taken_at"} {
		if f, ok := t.fields[role]; ok && f.present() {
			zoned, naive := t.Zones(f.col)
			t.summary.Zoned = t.summary.Zoned || zoned
			t.summary.Naive = t.summary.Naive || naive
		}
	}
	return t.err
}

// noRows is the error for files in which nothing could be used.
func noRows(s Summary, paths []string, what string) error {
	cause := "there are no rows below the column names"
	if s.FileCount == 0 {
		cause = "there are no tables or text files in it"
	}
	if len(s.Drops) > 0 {
		var causes []string
		for _, drop := range s.Drops {
			causes = append(causes, fmt.Sprintf("%s (%d)", drop.Reason, drop.Rows))
		}
		cause = "every row was dropped: " + strings.Join(causes, ", ")
	}
	return fmt.Errorf("%s: no %s; %s", strings.Join(paths, ", "), what, cause)
}
