package table

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
	"golang.org/x/net/html/charset"
)

// workbookParts is a workbook's XML. The library's stream of rows ends without an error at XML that is damaged,
// and knows nothing of merged cells, so each sheet is first read through here.
type workbookParts struct {
	files map[string]*zip.File // by path, in lower case
	// sheets has each sheet's path, by its name.
	sheets   map[string]string
	surveyed map[string]sheetFacts
}

// sheetFacts is what a sheet's rows don't show.
type sheetFacts struct {
	merged []mergedRange // from the top down
	// uncomputed is the first cell that has a formula but no result.
	uncomputed string
}

type relationships struct {
	List []struct {
		ID     string `xml:"Id,attr"`
		Type   string `xml:"Type,attr"`
		Target string `xml:"Target,attr"`
	} `xml:"Relationship"`
}

func readParts(archive *zip.Reader) (workbookParts, error) {
	p := workbookParts{files: map[string]*zip.File{}, sheets: map[string]string{}, surveyed: map[string]sheetFacts{}}
	for _, file := range archive.File {
		p.files[strings.ToLower(strings.ReplaceAll(file.Name, `\`, "/"))] = file
	}
	_, byType, err := p.related("")
	if err != nil {
		return p, err
	}
	workbook := byType["officeDocument"]
	byID, byType, err := p.related(workbook)
	if err != nil {
		return p, err
	}
	var book struct {
		Sheets []struct {
			Name string `xml:"name,attr"`
			ID   string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
	}
	if err := p.decode(workbook, func(d *xml.Decoder) error { return d.Decode(&book) }); err != nil {
		return p, err
	}
	for _, sheet := range book.Sheets {
		p.sheets[sheet.Name] = byID[sheet.ID]
	}
	if texts := byType["sharedStrings"]; p.files[texts] != nil {
		err = p.decode(texts, func(d *xml.Decoder) error { return d.Decode(&struct{}{}) })
	}
	return p, err
}

// related gives the paths of the parts that a part refers to, by their ids and by the last words of their types.
func (p workbookParts) related(part string) (byID, byType map[string]string, err error) {
	folder, name := path.Split(part)
	var related relationships
	err = p.decode(folder+"_rels/"+name+".rels", func(d *xml.Decoder) error { return d.Decode(&related) })
	byID = map[string]string{}
	byType = map[string]string{}
	for _, r := range related.List {
		target := strings.ToLower(strings.ReplaceAll(r.Target, `\`, "/"))
		if !path.IsAbs(target) {
			target = path.Join(folder, target)
		}
		byID[r.ID] = strings.TrimPrefix(target, "/")
		byType[path.Base(r.Type)] = byID[r.ID]
	}
	return byID, byType, err
}

func (p workbookParts) decode(part string, read func(*xml.Decoder) error) error {
	file := p.files[part]
	if file == nil {
		return fmt.Errorf("it lacks the part %q", part)
	}
	content, err := file.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	decoder := xml.NewDecoder(content)
	decoder.CharsetReader = charset.NewReaderLabel
	return read(decoder)
}

// survey reads a sheet to its end, the first time that it is asked for.
func (p workbookParts) survey(sheet string) (sheetFacts, error) {
	facts, ok := p.surveyed[sheet]
	if ok {
		return facts, nil
	}
	if err := p.decode(p.sheets[sheet], facts.read); err != nil {
		return facts, err
	}
	slices.SortStableFunc(facts.merged, func(a, b mergedRange) int { return a.top - b.top })
	p.surveyed[sheet] = facts
	return facts, nil
}

func (facts *sheetFacts) read(decoder *xml.Decoder) error {
	var (
		cell    = "A1" // the latest cell
		inside  string // the latest element that was opened
		isText  bool   // the cell's formula gives text
		awaited bool   // the cell has had a formula, and no result yet
	)
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) && inside != "" {
			return nil
		}
		if err != nil {
			return fmt.Errorf("at the cell %s: %w", cell, err)
		}
		switch t := token.(type) {
		case xml.StartElement:
			inside = t.Name.Local
			switch inside {
			case "c":
				cell = attribute(t, "r")
				isText = attribute(t, "t") == "str"
			case "f":
				awaited = !isText // a text may be empty
			case "mergeCell":
				if merged, ok := parseRange(attribute(t, "ref")); ok {
					facts.merged = append(facts.merged, merged)
				}
			}
		case xml.CharData:
			awaited = awaited && inside == "f"
		case xml.EndElement:
			if t.Name.Local == "c" && awaited && facts.uncomputed == "" {
				facts.uncomputed = cell
			}
		}
	}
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
