package draft

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/data/input"
	"github.com/edscore-go/edscore/internal/data/table"
)

const (
	sampledCells = 200_000
	sampledBytes = 8 << 20
	// mostSeparate is the most files of a folder that may be different tables. More are parts of one.
	mostSeparate = 20
)

// sample is the first rows of a table.
type sample struct {
	path     string
	encoding string
	sheets   []string
	// columns is empty for a document.
	columns []*column
	rows    [][]string
	// logFormat and answersFormat are the formats that its header fits.
	logFormat, answersFormat string
	// used is set once it is in the experiment.
	used bool
}

// samplePath gives a sample for each kind of table that a file, a folder or a glob holds.
func samplePath(ctx context.Context, path string) ([]*sample, error) {
	if path == table.Stdin {
		return nil, errors.New("an experiment names files, so save standard input to one first")
	}
	files, _, err := table.Expand([]string{path})
	if err != nil {
		return nil, err
	}
	whole, err := sampleTables(ctx, path, "")
	if err != nil || len(files) == 1 || len(files) > mostSeparate {
		return whole, err
	}
	var parts []*sample
	for _, file := range files {
		samples, err := sampleTables(ctx, file, "")
		if err := errors.Join(err, ctx.Err()); err != nil {
			return nil, err
		}
		parts = append(parts, samples...)
	}
	if slices.ContainsFunc(parts, func(s *sample) bool { return s.shape() != parts[0].shape() }) {
		return parts, nil
	}
	return whole, nil
}

// sampleTables gives a sample of the path's first file. A workbook gives one for each set of sheets that are alike.
func sampleTables(ctx context.Context, path, encoding string) ([]*sample, error) {
	s, err := readSample(ctx, path, encoding, nil)
	several, isWorkbook := errors.AsType[*table.SheetsError](err)
	switch {
	case errors.Is(err, table.ErrEncoding) && encoding == "":
		return sampleTables(ctx, path, "windows-1252")
	case !isWorkbook:
		return []*sample{s}, err
	}
	var samples []*sample
	for _, sheet := range several.Sheets {
		s, err := readSample(ctx, path, encoding, []string{sheet})
		if err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(samples, func(other *sample) bool { return other.shape() == s.shape() }); i >= 0 {
			samples[i].sheets = append(samples[i].sheets, sheet)
		} else {
			samples = append(samples, s)
		}
	}
	return samples, nil
}

func readSample(ctx context.Context, path, encoding string, sheets []string) (*sample, error) {
	s := &sample{path: path, encoding: encoding, sheets: sheets}
	enough := errors.New("enough") // ends the walk after the first file
	_, err := table.Walk(ctx, []string{path}, func(f *table.File) error {
		err := s.read(f)
		mayBeProse := slices.Contains([]string{".txt", ".md"}, f.Extension())
		if mayBeProse && !errors.Is(err, table.ErrEncoding) && s.isProse(err) {
			s.columns = nil
			s.rows = nil
			return enough
		}
		return cmp.Or(err, enough)
	})
	if !errors.Is(err, enough) {
		return nil, cmp.Or(err, fmt.Errorf("%s: there are no tables or text files in it", path))
	}
	return s, nil
}

// isProse tells a document from a table, by the error in reading it as a table and by its supposed columns.
func (s *sample) isProse(err error) bool {
	sentence := func(c *column) bool { return len(strings.Fields(c.name)) > 6 }
	return len(s.columns) < 2 || (len(s.rows) == 0 && err != nil) || slices.ContainsFunc(s.columns, sentence)
}

func (s *sample) read(f *table.File) error {
	r, err := f.Table(table.Options{Encoding: s.encoding, Sheets: s.sheets, AnyNames: true, AllKeys: true})
	if err != nil {
		return err
	}
	defer r.Close()
	s.logFormat, s.answersFormat = input.Formats(r.Stored())
	for col, name := range r.Names() {
		if name != "" {
			s.columns = append(s.columns, newColumn(r.Names(), col))
		}
	}
	for bytes := 0; bytes < sampledBytes && r.Next(); {
		if r.NotData() != "" || input.LabelsTotal(r.Text(0)) {
			continue
		}
		row := make([]string, len(r.Header))
		for _, c := range s.columns {
			row[c.index] = strings.Clone(r.Text(c.index))
			c.add(r, row[c.index])
			bytes += len(row[c.index])
		}
		s.rows = append(s.rows, row)
		if len(s.rows)*len(r.Header) >= sampledCells {
			break
		}
	}
	if len(s.rows) > 0 && s.first((*column).isProse) == nil && input.HoldsSequences(s.rows[0]) {
		return fmt.Errorf("%s: %s", r.Name, input.SequencesAdvice)
	}
	if r.Err() == nil && len(s.rows) == 0 {
		return fmt.Errorf("%s: there are no rows below the column names", r.Name)
	}
	return r.Err()
}

// values gives the distinct values that some columns make when they are joined.
func (s *sample) values(columns []*column) map[string]int {
	counts := map[string]int{}
	for _, row := range s.rows {
		var cells []string
		for _, c := range columns {
			cells = append(cells, row[c.index])
		}
		if value := strings.TrimSpace(strings.Join(cells, " ")); value != "" {
			counts[value]++
		}
	}
	return counts
}
