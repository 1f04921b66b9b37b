// Package report renders a page of results as one HTML file that works offline and has no
// scripts. Every string in a page is shown as text, never as markup.
package report

import (
	"bytes"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strconv"
	"strings"
)

// A Page is a whole report.
type Page struct {
	Title    string
	Subtitle string
	Verdict  Verdict
	Sections []Section
}

// A Verdict comes first, and says in plain words what to do.
type Verdict struct {
	Headline, Detail string
	// Cautions lists what else a reader must know before acting.
	Cautions []string
	Tone     Tone
}

// A Tone colours a verdict. The zero value is neutral.
type Tone string

// The tones.
const (
	Good Tone = "good"
	Warn Tone = "warn"
	Bad  Tone = "bad"
)

// A Section shows whichever of its parts are set, in this order.
type Section struct {
	Heading    string
	Text       string // a short paragraph on how to read what follows
	Lists      []List
	Tables     []Table
	Plots      []Plot
	Galleries  []Gallery
	Confusions []Confusion
	Listings   []Listing
}

// A List is a bulleted list.
type List struct {
	Title string
	Items []string
}

// A Gallery is some plots under one title.
type Gallery struct {
	Title     string
	Plots     []Plot
	Collapsed bool // hidden behind its title until opened
}

// A Listing is preformatted text.
type Listing struct {
	Title, Text string
	Collapsed   bool // hidden behind its title until opened
}

var (
	//go:embed page.html
	pageSource string
	//go:embed page.css
	pageStyle string
	//go:embed cards.css
	cardsStyle string
)

// styleSheet has the page's rules, and for each of its tables those that apply where the table doesn't fit.
func styleSheet(page Page) template.CSS {
	var widths []int
	for _, section := range page.Sections {
		for _, table := range section.Tables {
			widths = append(widths, table.layout().Width)
		}
	}
	slices.Sort(widths)
	style := pageStyle
	for _, width := range slices.Compact(widths) {
		style += strings.ReplaceAll(cardsStyle, "WIDTH", strconv.Itoa(width))
	}
	return template.CSS(style) //nolint:gosec // It is made of the package's own files.
}

// Write renders the page. If it can't be rendered, nothing is written.
func Write(w io.Writer, page Page) error {
	t, err := template.New("page").Funcs(template.FuncMap{
		"style":     styleSheet,
		"table":     Table.layout,
		"confusion": Confusion.layout,
		"figure":    render,
	}).Parse(pageSource)
	if err != nil {
		return err
	}
	var out bytes.Buffer
	if err := t.Execute(&out, page); err != nil {
		return fmt.Errorf("rendering the report: %w", err)
	}
	_, err = out.WriteTo(w)
	return err
}
