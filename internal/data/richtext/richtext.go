// Package richtext turns the HTML that an editor in a browser saves into the words that its writer saw.
package richtext

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// The values of data.markup.
const (
	HTML = "html"
	None = "none"
)

// CheckMarkup refuses any name but [HTML], [None] and the empty one.
func CheckMarkup(name string) error {
	if name != "" && name != HTML && name != None {
		return fmt.Errorf("%.40q is neither html nor none", name)
	}
	return nil
}

var (
	// An editor closes its elements. A lone <b> may be part of a<b>c, or a tag that a student writes about.
	editorsTag = regexp.MustCompile(`(?i)</(?:p|div|span|b|i|u|s|em|strong|font|a|li|td|su[bp]|h[1-6]|pre|code|` +
		`blockquote)>|<br ?/?>|<img [^<>]*src=`)
	entity = regexp.MustCompile(`&(?:nbsp|amp|lt|gt|quot|apos|#\d{2,6}|#x[0-9a-fA-F]{2,5});`)

	blocks = strings.Fields("p div br hr li ul ol tr table h1 h2 h3 h4 h5 h6 pre blockquote")
	unseen = strings.Fields("script style title xml annotation")
)

// Is says whether a text is HTML.
func Is(text string) bool {
	if strings.Contains(text, "<") && editorsTag.MatchString(text) {
		return true
	}
	return strings.Contains(text, "&") && entity.MatchString(text)
}

// Plain returns the words of a text that [Is] HTML, with a line for each paragraph. A picture is its alternative text,
// and a superscript follows a ^, so that 10² doesn't become 102. Of an answer in Open edX's JSON it
// reads the parts. It returns any other text as it is.
func Plain(text string) string {
	text = unwrap(text)
	if !Is(text) {
		return text
	}
	if !editorsTag.MatchString(text) { // its < and its line breaks are as they were typed
		text = entity.ReplaceAllStringFunc(text, html.UnescapeString)
		return strings.TrimSpace(strings.ReplaceAll(text, "\u00a0", " "))
	}
	var page page
	tokens := html.NewTokenizer(strings.NewReader(escapeTyped(text)))
	for tokens.Next() != html.ErrorToken {
		page.add(tokens.Token())
	}
	var lines []string
	for line := range strings.Lines(page.text.String()) {
		if words := strings.Fields(line); len(words) > 0 {
			lines = append(lines, strings.Join(words, " "))
		}
	}
	return strings.Join(lines, "\n")
}

// Line is [Plain] with single spaces between the words, as a question's wording is compared.
func Line(text string) string { return strings.Join(strings.Fields(Plain(text)), " ") }

// unwrap returns the texts of an open response as Open edX stores it: {"parts": [{"text": "…"}]}.
func unwrap(text string) string {
	if !strings.HasPrefix(text, "{") || !strings.Contains(text, `"parts"`) {
		return text
	}
	var response struct{ Parts []struct{ Text *string } }
	if json.Unmarshal([]byte(text), &response) != nil || response.Parts == nil {
		return text
	}
	var parts []string
	for _, part := range response.Parts {
		if part.Text == nil {
			return text
		}
		parts = append(parts, *part.Text)
	}
	return strings.Join(parts, "\n")
}

// page gathers what a browser would show.
type page struct {
	text strings.Builder
	// hiddenBy is the open element whose content isn't shown.
	hiddenBy     string
	preformatted bool
}

func (p *page) add(token html.Token) {
	switch {
	case p.hiddenBy != "":
		if token.Type == html.EndTagToken && token.Data == p.hiddenBy {
			p.hiddenBy = ""
		}
	case token.Type == html.TextToken && p.preformatted:
		p.text.WriteString(token.Data)
	case token.Type == html.TextToken:
		p.text.WriteString(strings.ReplaceAll(token.Data, "\n", " "))
	case token.Type != html.CommentToken && token.Type != html.DoctypeToken:
		p.addTag(token)
	}
}

func (p *page) addTag(tag html.Token) {
	opens := tag.Type == html.StartTagToken
	switch name := tag.Data; {
	case slices.Contains(unseen, name) && opens:
		p.hiddenBy = name
	case slices.Contains(blocks, name):
		p.text.WriteByte('\n')
		if name == "pre" {
			p.preformatted = opens
		}
	case name == "td", name == "th":
		p.text.WriteByte(' ')
	case name == "sup" && opens:
		p.text.WriteByte('^')
	case name == "img":
		for _, attribute := range tag.Attr {
			if attribute.Key == "alt" {
				p.text.WriteString(" " + attribute.Val + " ")
			}
		}
	}
}
