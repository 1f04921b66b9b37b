package input

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/xuri/excelize/v2"
)

// grid is a clean table. types has a letter for each column: id, time, number, boolean or s for text.
type grid struct {
	types string
	rows  [][]string
}

// respell changes the cells of some types, or with "h" the header.
func (g grid) respell(types string, change func(string) string) grid {
	g.rows = slices.Clone(g.rows)
	for i, row := range g.rows {
		g.rows[i] = slices.Clone(row)
		for j, cell := range row {
			if (i == 0 && types == "h") || (i > 0 && strings.Contains(types, g.types[j:j+1])) {
				g.rows[i][j] = change(cell)
			}
		}
	}
	return g
}

func (g grid) times(spell func(time.Time) string) string {
	return g.respell("t", func(s string) string { return spell(must(time.Parse(time.DateTime, s))) }).csv()
}

func (g grid) join(delimiter, end string) string {
	var b strings.Builder
	for _, row := range g.rows {
		b.WriteString(strings.Join(row, delimiter) + end)
	}
	return b.String()
}

func (g grid) csv() string { return g.join(",", "\n") }

func (g grid) value(row []string, j int) any {
	switch cell := row[j]; {
	case cell == "":
		return nil
	case g.types[j] == 'n':
		return must(strconv.ParseFloat(cell, 64))
	case g.types[j] == 'b':
		return cell == "1"
	case g.types[j] == 't':
		return must(time.Parse(time.DateTime, cell))
	default:
		return cell
	}
}

func (g grid) records() (records []map[string]any) {
	for _, row := range g.rows[1:] {
		record := map[string]any{}
		for j, name := range g.rows[0] {
			if v := g.value(row, j); v != nil {
				record[name] = v
			}
		}
		records = append(records, record)
	}
	return records
}

func (g grid) jsonl() string {
	var b strings.Builder
	for _, record := range g.records() {
		must(0, json.NewEncoder(&b).Encode(record))
	}
	return b.String()
}

func (g grid) xlsx() string {
	book := excelize.NewFile()
	must(0, book.SetSheetRow("Sheet1", "A1", &g.rows[0]))
	for i, row := range g.rows[1:] {
		for j := range row {
			must(0, book.SetCellValue("Sheet1", must(excelize.CoordinatesToCellName(j+1, i+2)), g.value(row, j)))
		}
	}
	return must(book.WriteToBuffer()).String()
}

func (g grid) parquet() string {
	group := parquet.Group{}
	for j, name := range g.rows[0] {
		group[name] = parquet.Optional(map[byte]parquet.Node{
			'i': parquet.String(), 's': parquet.String(), 't': parquet.Timestamp(parquet.Millisecond),
			'n': parquet.Leaf(parquet.DoubleType), 'b': parquet.Leaf(parquet.BooleanType),
		}[g.types[j]])
	}
	var b bytes.Buffer
	schema := parquet.NewSchema("t", group)
	w := parquet.NewWriter(&b, schema)
	for _, record := range g.records() {
		var row parquet.Row
		for i, path := range schema.Columns() {
			v := record[path[0]]
			defined := 1
			if at, ok := v.(time.Time); ok {
				v = at.UnixMilli()
			} else if v == nil {
				defined = 0
			}
			row = append(row, parquet.ValueOf(v).Level(0, defined, i))
		}
		must(w.WriteRows([]parquet.Row{row}))
	}
	must(0, w.Close())
	return b.String()
}
