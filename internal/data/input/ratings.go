package input

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/data/table"
	"github.com/edscore-go/edscore/internal/lists"
)

// mostLabels keeps a column of free text from being taken for scores.
const mostLabels = 200

// RatingColumns names the columns of a table in which a system and some raters scored the same answers.
type RatingColumns struct {
	System string
	Humans []string
	Groups []string
	// Item may be empty.
	Item string
}

// Rating is one answer's scores, with NaN for a missing one.
type Rating struct {
	// Scores has the system's, and then each human's.
	Scores []float64
	Groups []string
	Item   string
	// LikelyItem is its cell in the column of that name.
	LikelyItem string

	file string
	line int
	// labelledTotal is set if a cell that is not read says that this is a row of totals.
	labelledTotal bool
}

// Ratings is a table of them.
type Ratings struct {
	Rows []Rating
	// Labels is set if the scores are names. Scores are then indexes into it.
	Labels []string
	// LikelyItem is the name of a column that seems to have several items, if none was given.
	LikelyItem string
}

// ReadRatings reads a table of ratings, without its totals. Labels that differ only in case are the same.
// It refuses a human's score that is off its scale or is an outlier. The system's may be anything.
func ReadRatings(ctx context.Context, d Data, path string, columns RatingColumns) (Ratings, Summary, error) {
	s := newSummarizer(ctx)
	r := ratingReader{
		columns:    columns,
		scoreNames: append([]string{columns.System}, columns.Humans...),
		spellings:  map[spelling]string{},
	}
	sch := schema{readsAll: true, extra: slices.Concat(r.scoreNames, columns.Groups)}
	if columns.Item != "" {
		sch.extra = append(sch.extra, columns.Item)
	}
	if err := readTables(d, []string{path}, sch, s, r.read); err != nil {
		return Ratings{}, Summary{}, err
	}
	s.Used = len(r.Rows)
	if s.Used == 0 {
		return Ratings{}, Summary{}, noRows(s.finish(), []string{path}, "scores")
	}
	if r.Labels != nil {
		return r.Ratings, s.finish(), nil
	}
	cells := newScoreCells()
	for _, row := range r.Rows {
		for i, name := range columns.Humans {
			if score := row.Scores[i+1]; !math.IsNaN(score) {
				cells.add(row.Item, score, func() string { return fmt.Sprintf("%s:%d: %s", row.file, row.line, name) })
			}
		}
	}
	return r.Ratings, s.finish(), cells.check(d)
}

type ratingReader struct {
	Ratings
	columns    RatingColumns
	scoreNames []string
	kind       scoreKind
	// spellings has the first spelling of each item and group.
	spellings map[spelling]string
}

// spelling is what the spellings of one item or group share.
type spelling struct{ column, lowerCase string }

func (r *ratingReader) read(t *boundTable) error {
	itemCol := r.likelyItem(t)
	var rows []Rating
	for t.next() {
		row := r.readRow(t)
		row.LikelyItem = strings.Clone(t.Text(itemCol))
		rows = append(rows, row)
	}
	// A column with a name for nearly every row holds ids.
	items := len(lists.GroupBy(rows, func(row Rating) string { return row.LikelyItem }))
	if items > 1 && 2*items <= len(rows) {
		r.LikelyItem = t.Header[itemCol]
	}
	for i, isTotal := range findTotals(rows, r.Labels == nil) {
		row := rows[i]
		switch {
		case isTotal:
			t.summary.drop(rowOfTotals, row.file, row.line)
		case r.columns.Item != "" && row.Item == "":
			t.summary.drop("no item", row.file, row.line)
		default:
			r.Rows = append(r.Rows, row)
		}
	}
	return nil
}

func (r *ratingReader) readRow(t *boundTable) Rating {
	row := Rating{file: t.Name, line: t.Line()}
	for i, f := range t.extra {
		switch {
		case i < len(r.scoreNames):
			row.Scores = append(row.Scores, r.score(t, f))
		case i < len(r.scoreNames)+len(r.columns.Groups):
			row.Groups = append(row.Groups, r.name(t, f))
		default:
			row.Item = r.name(t, f)
		}
	}
	for col := range t.Header {
		isRead := slices.ContainsFunc(t.extra, func(f field) bool { return f.col == col })
		if !isRead && LabelsTotal(t.Text(col)) {
			row.labelledTotal = true
		}
	}
	return row
}

// likelyItem returns the column that seems to name items, if none was given, and otherwise −1.
func (r *ratingReader) likelyItem(t *boundTable) int {
	if r.columns.Item != "" {
		return -1
	}
	names := append([]string{"item", "question"}, lookalikes["item"]...)
	return slices.IndexFunc(t.Header, func(name string) bool { return slices.Contains(names, table.Fold(name)) })
}

// name reads an item or a group. Names that differ only in case are one, with a warning.
func (r *ratingReader) name(t *boundTable, f field) string {
	name := t.id(f)
	key := spelling{t.Header[f.col], strings.ToLower(name)}
	first, ok := r.spellings[key]
	if !ok {
		r.spellings[key] = name
		return name
	}
	if first != name {
		t.summary.warn("%q in the column %q is taken to be %q", name, key.column, first)
	}
	return first
}

func (r *ratingReader) score(t *boundTable, f field) float64 {
	label := t.label(f)
	if label == "" {
		return math.NaN()
	}
	x, isNumber := parseFinite(label)
	t.fail(r.kind.add(t, f, label, "other scores"))
	if isNumber {
		return x
	}
	i := slices.IndexFunc(r.Labels, func(known string) bool { return strings.EqualFold(known, label) })
	if i < 0 {
		i = len(r.Labels)
		r.Labels = append(r.Labels, label)
	}
	if len(r.Labels) > mostLabels {
		t.fail(t.Errorf(f.col, "makes more than %d different labels; is this a column of scores?", mostLabels))
	}
	return float64(i)
}
