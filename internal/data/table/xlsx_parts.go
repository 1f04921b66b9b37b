package table

import (
	"archive/zip"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"golang.org/x/net/html/charset"
)

// workbookParts is a workbook's XML. The library's stream of rows ends without an error at XML that is damaged,
// knows nothing of merged cells or of a cell's format, and has no bound on memory. So each part is first read through
// here.
type workbookParts struct {
	files map[string]*zip.File // by path, in lower case
	// sheets has each sheet's path, by its name.
	sheets   map[string]string
	surveyed map[string]sheetFacts
	// texts counts the shared strings.
	texts     int
	expansion *expansion
}

type relationships struct {
	List []struct {
		ID     string `xml:"Id,attr"`
		Type   string `xml:"Type,attr"`
		Target string `xml:"Target,attr"`
	} `xml:"Relationship"`
}

func readParts(archive *zip.Reader, e *expansion) (*workbookParts, error) {
	p := &workbookParts{
		files:     map[string]*zip.File{},
		sheets:    map[string]string{},
		surveyed:  map[string]sheetFacts{},
		expansion: e,
	}
	for _, file := range archive.File {
		p.files[strings.ToLower(strings.ReplaceAll(file.Name, `\`, "/"))] = file
	}
	_, byType, err := p.related("")
	if err != nil {
		return p, errors.Join(errNoWorkbook, err)
	}
	workbook := byType["officeDocument"]
	byID, byType, err := p.related(workbook)
	if err != nil {
		return p, errors.Join(errNoWorkbook, err)
	}
	var book struct {
		Sheets []struct {
			Name string `xml:"name,attr"`
			ID   string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
	}
	if err := p.decode(workbook, &book); err != nil {
		return p, err
	}
	for _, sheet := range book.Sheets {
		p.sheets[sheet.Name] = byID[sheet.ID]
	}
	// These are the other parts that the library decodes whole.
	others := []string{"[content_types].xml", "xl/styles.xml", "xl/calcchain.xml", "xl/theme/theme1.xml"}
	for _, part := range append(others, cmp.Or(byType["sharedStrings"], "xl/sharedstrings.xml")) {
		if p.files[part] == nil {
			continue
		}
		err := p.scan(part, func(token xml.Token) error {
			if start, ok := token.(xml.StartElement); ok && start.Name.Local == "si" {
				p.texts++
			}
			return nil
		})
		if err != nil {
			return p, err
		}
	}
	return p, nil
}

var errNoWorkbook = errors.New("not an Excel workbook")

// related gives the paths of the parts that a part refers to, by their ids and by the last words of their types.
func (p *workbookParts) related(part string) (byID, byType map[string]string, err error) {
	folder, name := path.Split(part)
	var related relationships
	err = p.decode(folder+"_rels/"+name+".rels", &related)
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

func (p *workbookParts) decode(part string, into any) error {
	if err := p.scan(part, func(xml.Token) error { return nil }); err != nil {
		return err
	}
	return p.open(part, func(d *xml.Decoder) error { return d.Decode(into) })
}

// scan shows visit each token of a part, and holds the part to the limits.
func (p *workbookParts) scan(part string, visit func(xml.Token) error) error {
	const (
		maxDepth = 64
		// elementSize is about what an element takes once it is decoded.
		elementSize = 64
	)
	return p.open(part, func(d *xml.Decoder) error {
		depth, elements := 0, 0
		for {
			token, err := d.Token()
			switch token.(type) {
			case xml.StartElement:
				depth++
				elements++
				err = p.expansion.decoded(elementSize)
			case xml.EndElement:
				depth--
			}
			switch {
			case errors.Is(err, io.EOF) && elements > 0:
				return nil
			case err != nil:
				return err
			case depth > maxDepth:
				return fmt.Errorf("its XML is nested past the limit of %d levels", maxDepth)
			}
			if err := visit(token); err != nil {
				return err
			}
		}
	})
}

func (p *workbookParts) open(part string, read func(*xml.Decoder) error) error {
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
