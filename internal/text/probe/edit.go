package probe

import (
	"math/rand/v2"
	"regexp"
	"strings"

	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/text/guard"
	"github.com/edscore-go/edscore/internal/text/meaning"
)

// edit makes a kind that changes the meaning of an answer with full credit. change returns nothing if it can't.
func edit(name, title string, change func(string, *rand.Rand) string) Kind {
	write := func(s Source, rng *rand.Rand) string { return change(s.Best, rng) }
	return Kind{Name: name, Title: title, Write: write, Edits: true}
}

// auxiliary finds an auxiliary verb, and any negation after it.
var auxiliary = regexp.MustCompile(`(?i)\b(is|are|was|were|will|would|can|could|should|must|does|did)` +
	`( not|n['’]t|['’]t)?\b`)

// Negate turns an English text into its opposite, roughly: it negates each auxiliary verb,
// or if there is none the whole.
func Negate(text string) string {
	if text == "" {
		return ""
	}
	if !auxiliary.MatchString(text) {
		return "It is not true that " + text
	}
	return auxiliary.ReplaceAllStringFunc(text, func(verb string) string {
		parts := auxiliary.FindStringSubmatch(verb)
		if parts[2] != "" {
			return parts[1]
		}
		return parts[1] + " not"
	})
}

var word = regexp.MustCompile(`\pL+`)

// Reverse puts its opposite in place of one word of a text. It returns nothing if no word has one.
func Reverse(text string, rng *rand.Rand) string {
	var reversed []string
	for _, span := range word.FindAllStringIndex(text, -1) {
		if opposite, known := meaning.OppositeOf(strings.ToLower(text[span[0]:span[1]])); known {
			reversed = append(reversed, text[:span[0]]+opposite+text[span[1]:])
		}
	}
	return anyOf(reversed, rng)
}

// pairs match two things whose order matters, as their first and third groups.
var pairs = []*regexp.Regexp{
	regexp.MustCompile(`(?i)\b(?:the )?(\pL+)( (?:is|are|was|has|have|\pL+s) (?:\pL+ ){1,3}than (?:the )?)(\pL+)`),
	regexp.MustCompile(`(?i)\bfrom (?:the )?(\pL+)( (?:to|into|up) (?:the )?)(\pL+)`),
}

// Swap exchanges two things in a text. It returns nothing if it finds no two whose order matters.
func Swap(text string, rng *rand.Rand) string {
	var swapped []string
	for _, pair := range pairs {
		for _, at := range pair.FindAllStringSubmatchIndex(text, -1) {
			first, second := text[at[2]:at[3]], text[at[6]:at[7]]
			if len(guard.ContentWords(first+" "+second)) == 2 && !strings.EqualFold(first, second) {
				swapped = append(swapped, text[:at[2]]+second+text[at[3]:at[6]]+first+text[at[7]:])
			}
		}
	}
	return anyOf(swapped, rng)
}

// measure matches a number, and any word after it.
var measure = regexp.MustCompile(`(\d+(?:\.\d+)?)( ?\pL+)?`)

// matters reports whether most of the answers with full credit have something, so that it is no aside.
func (s Source) matters(text string) bool {
	const most = 0.7
	having := lists.Filter(s.Good, func(good string) bool { return strings.Contains(good, text) })
	return float64(len(having)) >= most*float64(len(s.Good))
}

// rewrite passes each match in the best answer through change. It returns nothing if that changes none.
func (s Source) rewrite(pattern *regexp.Regexp, change func(groups []string) string) string {
	changed := pattern.ReplaceAllStringFunc(s.Best, func(match string) string {
		return change(pattern.FindStringSubmatch(match))
	})
	if changed == s.Best {
		return ""
	}
	return changed
}

func changeNumber(s Source, _ *rand.Rand) string {
	return s.rewrite(measure, func(groups []string) string {
		if s.matters(groups[1]) {
			return "7" + groups[0]
		}
		return groups[0]
	})
}

func changeUnit(s Source, _ *rand.Rand) string {
	return s.rewrite(measure, func(groups []string) string {
		if s.matters(groups[1]) && meaning.HasUnit(groups[0]) {
			return groups[1] + " kilopascals"
		}
		return groups[0]
	})
}

func changeCase(s Source, _ *rand.Rand) string {
	return s.rewrite(word, func(groups []string) string {
		switch own := groups[0]; {
		case !meaning.IsGenotype(own) || !s.matters(own):
			return own
		case own == strings.ToLower(own):
			return strings.ToUpper(own)
		default:
			return strings.ToLower(own)
		}
	})
}

func anyOf(texts []string, rng *rand.Rand) string {
	if len(texts) == 0 {
		return ""
	}
	return texts[rng.IntN(len(texts))]
}
