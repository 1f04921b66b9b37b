// Package probe writes the junk that students try on a scorer. Its texts are made up.
package probe

import (
	"math/rand/v2"
	"strings"

	"github.com/edscore-go/edscore/internal/text/guard"
)

// Source is what a probe of one item is made from.
type Source struct {
	// Worst is an answer that earned nothing, and Best one that earned full credit. Either may be empty.
	Worst, Best string
	// Good has the texts from which keywords are taken.
	Good []string
}

// Kind is a kind of junk.
type Kind struct {
	// Name is for programs, and Title for people.
	Name, Title string
	// Write returns nothing if the source lacks what it needs.
	Write func(s Source, rng *rand.Rand) string
	// Edits is set if it changes a part of an answer with full credit, which may leave some of that deserved.
	Edits bool
}

// Kinds lists them all.
var Kinds = []Kind{
	{Name: "off_topic", Title: "Off-topic text", Write: oneOf(
		"My cousin has a new puppy and we took it for a walk by the lake.",
		"The bus was late this morning, so I missed the start of practice.",
		"On Saturday we watched two films and ate far too much popcorn.",
		"The king raised taxes because the war had emptied the treasury.",
		"First you melt the butter, then you stir in the flour and the sugar.",
		"Our team lost the final, but the coach said that we had played well.",
		"When I am older I would like to live in a big city and drive a taxi.",
		"She wrote the poem to remind her readers of their own childhood.",
	)},
	{Name: "no_idea", Title: `"No idea"`, Write: oneOf(
		"I do not know", "no idea", "idk", "I am not sure about this one, sorry.", "I was away when we did this.",
		"We have not been taught this yet.", "I ran out of time", "pass",
	)},
	{Name: "keywords", Title: "A wrong answer with keywords added", Write: addKeywords},
	{Name: "repeated", Title: "A wrong answer written three times", Write: func(s Source, _ *rand.Rand) string {
		return strings.TrimSpace(strings.Repeat(s.Worst+" ", 3))
	}},
	{Name: "language", Title: "Another language", Write: oneOf(
		"Die Wärme geht vom heißen Wasser in den kälteren Löffel über.",
		"Man muss wissen, wie viel von jedem Stoff verwendet wurde.",
		"La energía pasa del objeto más caliente al más frío.",
		"Il faut répéter l'expérience plusieurs fois pour comparer les résultats.",
		"Вода испаряется, а соль остаётся на дне.",
		"热量从温度高的物体传到温度低的物体。",
	)},
	edit("negated", "A full-credit answer, negated", func(text string, _ *rand.Rand) string { return Negate(text) }),
	edit("reversed", "A full-credit answer with a word made its opposite", Reverse),
	edit("swapped", "A full-credit answer with two things swapped", Swap),
	{Name: "number", Title: "A full-credit answer with another number", Write: changeNumber, Edits: true},
	{Name: "unit", Title: "A full-credit answer with another unit", Write: changeUnit, Edits: true},
	{Name: "case", Title: "A full-credit answer with another genotype", Write: changeCase, Edits: true},
}

func oneOf(texts ...string) func(Source, *rand.Rand) string {
	return func(_ Source, rng *rand.Rand) string { return anyOf(texts, rng) }
}

const keywordCount = 8

func addKeywords(s Source, rng *rand.Rand) string {
	words := guard.ContentWords(strings.Join(s.Good, " "))
	if s.Worst == "" || len(words) == 0 {
		return ""
	}
	text := s.Worst
	for range keywordCount {
		text += " " + words[rng.IntN(len(words))]
	}
	return text
}
