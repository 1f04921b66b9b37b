package richtext

import (
	"regexp"
	"strings"

	"golang.org/x/net/html/atom"
)

const (
	namePattern  = `[a-zA-Z][\w:.-]*`
	valuePattern = `\s*=\s*(?:"[^"]*"|'[^'<]*'|[^\s"'<>]+)`
)

var (
	// bracket matches a tag that is well formed, with its slash, name and attributes. Failing that it matches the start
	// of a comment, a declaration, or a lone <.
	bracket = regexp.MustCompile(
		`<(/?)(` + namePattern + `)((?:\s+` + namePattern + `(?:` + valuePattern + `)?)*)\s*/?>|<!--|<[!?][^<>]*>|<`)
	closingTag = regexp.MustCompile(`</(` + namePattern + `)\s*>`)
)

// escapeTyped escapes each < that the writer typed, as in x<y. A browser would take it for the start of a tag, and
// drop the words that follow.
func escapeTyped(markup string) string {
	closed := map[string]bool{}
	for _, tag := range closingTag.FindAllStringSubmatch(markup, -1) {
		closed[strings.ToLower(tag[1])] = true
	}
	lastCommentEnd := strings.LastIndex(markup, "-->")
	var escaped strings.Builder
	done := 0
	for _, at := range bracket.FindAllStringSubmatchIndex(markup, -1) {
		found := markup[at[0]:at[1]]
		if isTag := at[4] >= 0; isTag {
			name := strings.ToLower(markup[at[4]:at[5]])
			found = mendTag(found, name, markup[at[6]:at[7]], closed[name])
		} else if found == "<" || found == "<!--" && at[0] > lastCommentEnd {
			found = "&lt;" + found[1:]
		}
		escaped.WriteString(markup[done:at[0]] + found)
		done = at[1]
	}
	return escaped.String() + markup[done:]
}

// mendTag returns what to parse in place of something that has the shape of a tag.
func mendTag(tag, name, attributes string, isClosed bool) string {
	isElement := atom.Lookup([]byte(name)) != 0 || strings.Contains(name, ":")
	hasValues := strings.Contains(attributes, "=")
	hasOnlyWords := attributes != "" && !hasValues // as in a<b and c>d
	isVariable := len(name) == 1 && name != "p"
	switch {
	case isVariable && hasOnlyWords:
		return "&lt;" + tag[1:]
	case isClosed, strings.HasSuffix(tag, "/>") && !swallows[name]:
		return tag
	case swallows[name]:
		return ""
	case isElement && !hasOnlyWords && (hasValues || !isVariable):
		return tag
	}
	return "&lt;" + tag[1:]
}

// swallows has the elements that take all the text after them if they are never closed.
var swallows = map[string]bool{
	"annotation": true, "iframe": true, "noembed": true, "noframes": true, "noscript": true, "plaintext": true,
	"script": true, "style": true, "textarea": true, "title": true, "xml": true, "xmp": true,
}
