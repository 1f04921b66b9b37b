package table

import (
	"encoding/xml"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// sheetFacts is what a sheet's rows don't show.
type sheetFacts struct {
	merged []mergedRange // from the top down
	styled []styledCell  // likewise
	// uncomputed is the first cell that has a formula but no result.
	uncomputed string
}

// styledCell is a number that takes a [styleMark]. Rows count from 1, and columns from 0.
type styledCell struct{ row, col, style int32 }

// survey reads a sheet to its end, the first time that it is asked for.
func (p *workbookParts) survey(sheet string, formats *cellFormats) (sheetFacts, error) {
	if facts, ok := p.surveyed[sheet]; ok {
		return facts, nil
	}
	s := &surveyor{texts: p.texts, formats: formats}
	if err := p.scan(p.sheets[sheet], s.visit); err != nil {
		return s.sheetFacts, fmt.Errorf("at the cell %s: %w", s.cell(), err)
	}
	slices.SortStableFunc(s.merged, func(a, b mergedRange) int { return a.top - b.top })
	p.surveyed[sheet] = s.sheetFacts
	return s.sheetFacts, nil
}

type surveyor struct {
	sheetFacts
	texts   int
	formats *cellFormats

	// The latest cell is at row and col, which count from 1, and has this kind and style.
	row, col    int
	kind, style string
	inside      string // the latest element that was opened
	awaited     bool   // the cell has had a formula, and no result yet
}

func (s *surveyor) cell() string {
	name, _ := excelize.CoordinatesToCellName(max(1, s.col), max(1, s.row))
	return name
}

func (s *surveyor) visit(token xml.Token) error {
	switch t := token.(type) {
	case xml.StartElement:
		s.begin(t)
	case xml.CharData:
		s.awaited = s.awaited && s.inside == "f"
		if s.inside == "v" {
			return s.value(strings.TrimSpace(string(t)))
		}
	case xml.EndElement:
		if t.Name.Local == "c" && s.awaited && s.uncomputed == "" {
			s.uncomputed = s.cell()
		}
		if s.inside == "v" {
			s.inside = "f"
		}
	}
	return nil
}

// begin follows the cells' places, which a sheet may leave unsaid.
func (s *surveyor) begin(element xml.StartElement) {
	s.inside = element.Name.Local
	switch s.inside {
	case "row":
		s.row++
		s.col = 0
		if row, err := strconv.Atoi(attribute(element, "r")); err == nil {
			s.row = row
		}
	case "c":
		s.col++
		if name := attribute(element, "r"); name != "" {
			s.col, _, _ = excelize.CellNameToCoordinates(name)
		}
		s.kind = attribute(element, "t")
		s.style = attribute(element, "s")
	case "f":
		s.awaited = s.kind != "str" // a text may be empty
	case "mergeCell":
		if merged, ok := parseRange(attribute(element, "ref")); ok {
			s.merged = append(s.merged, merged)
		}
	}
}

func (s *surveyor) value(text string) error {
	switch s.kind {
	case "s":
		if index, err := strconv.Atoi(text); text != "" && (err != nil || index < 0 || index >= s.texts) {
			return fmt.Errorf("its text is number %.20s of only %d", text, s.texts)
		}
	case "", "n":
		if style, _ := strconv.ParseInt(s.style, 10, 16); s.formats.style(int(style)).marks {
			s.styled = append(s.styled, styledCell{row: int32(s.row), col: int32(s.col - 1), style: int32(style)})
		}
	}
	return nil
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// parseRange reads a range such as A2:B81.
func parseRange(text string) (mergedRange, bool) {
	from, to, _ := strings.Cut(text, ":")
	left, top, fromErr := excelize.CellNameToCoordinates(from)
	right, bottom, toErr := excelize.CellNameToCoordinates(to)
	return mergedRange{top: top, bottom: bottom, left: left - 1, right: right - 1}, fromErr == nil && toErr == nil
}
