package teach

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/answers/ideas"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/text/guard"
	"github.com/edscore-go/edscore/internal/text/meaning"
)

// phrase is a clause of a reference, or of the answer whose id is from.
type phrase struct {
	text, from string
	// source is the whole text that it is a part of.
	source string
	// weights has how much each of its words counts.
	weights map[string]float32
	// isIn says which wordings have it, and saidBy which other phrases do.
	isIn   []bool
	saidBy map[*phrase]bool
}

func (p *phrase) idea(ids []string) Idea { return Idea{Phrase: p.text, From: p.from, IDs: ids} }

// clauseEnd matches what stands between two clauses.
var clauseEnd = regexp.MustCompile(`(?i)[.;:!?,](?:\s+|$)|\n|\s(?:and|but|so|because|since|which|while|then|also)\s`)

// leadIn matches the words that only join a clause to the one before.
var leadIn = regexp.MustCompile(`(?i)^(?:(?:and|but|so|because|since|then|also|\d+[.)])\s+)+`)

// phrasesOf cuts a text into clauses. One that has a single word of content is left out of an answer, and in a
// reference goes with the next. A word of the question counts for less.
func phrasesOf(text, from, question string) (phrases []*phrase) {
	const longest, askedWeight = 160, 0.3
	asked := guard.ContentWords(question)
	start := 0
	for _, gap := range append(clauseEnd.FindAllStringIndex(text, -1), []int{len(text), len(text)}) {
		own := leadIn.ReplaceAllString(strings.Trim(text[start:gap[0]], " \t\r\n.!?"), "")
		words := lists.Filter(guard.Words(meaning.Respell(own)), counts)
		isSlight := len(words) == 0 || len(words) == 1 && (from != "" || gap[1] < len(text))
		if !isSlight || from != "" {
			start = gap[1]
		}
		if isSlight {
			continue
		}
		p := &phrase{text: own, from: from, source: text, weights: map[string]float32{}, saidBy: map[*phrase]bool{}}
		for _, word := range words {
			p.weights[word] = 1
			if slices.Contains(asked, word) {
				p.weights[word] = askedWeight
			}
		}
		if len(own) <= longest || from == "" {
			phrases = append(phrases, p)
		}
	}
	return phrases
}

// counts reports whether a word says something: it has content, or is one such as "more".
func counts(word string) bool {
	_, hasOpposite := meaning.OppositeOf(word)
	return hasOpposite || !guard.IsFunctionWord(word)
}

// match finds which wordings have each phrase, and which other phrases do.
func (l *lesson) match(ctx context.Context, phrases []*phrase) error {
	const textsAtOnce = 64
	if len(phrases) == 0 {
		return nil
	}
	m, err := l.newMatcher(ctx, phrases)
	if err != nil {
		return err
	}
	err = m.each(ctx, m.texts, func(text, p int, isIn bool) { phrases[p].saidBy[phrases[text]] = isIn })
	if err != nil {
		return err
	}
	texts := lists.Map(l.class.Evidence, func(e answers.Evidence) string { return e.Text })
	record := func(_, p int, isIn bool) { phrases[p].isIn = append(phrases[p].isIn, isIn) }
	for chunk := range slices.Chunk(texts, textsAtOnce) {
		if err := m.each(ctx, chunk, record); err != nil {
			return err
		}
	}
	return nil
}

// matcher looks for some phrases in texts.
type matcher struct {
	*lesson
	texts []string
	// states has those of the phrases' word pieces that count, end to end. shares has, for each phrase, how much of it
	// each of its pieces is.
	states ideas.States
	shares [][]float32
	// keys has what each phrase says.
	keys []*meaning.Key
}

func (l *lesson) newMatcher(ctx context.Context, phrases []*phrase) (*matcher, error) {
	m := &matcher{lesson: l, texts: lists.Map(phrases, func(p *phrase) string { return l.item.Wording(p.text) })}
	states, err := l.base.statesOf(ctx, m.texts)
	if err != nil {
		return nil, err
	}
	width := l.class.Ideas.Width()
	for i, p := range phrases {
		weightOf := map[int32]float32{}
		for _, word := range slices.Sorted(maps.Keys(p.weights)) {
			pieces := l.model.Tokenizer.EncodeWords(word)
			for _, piece := range pieces {
				weightOf[piece] = p.weights[word] / float32(len(pieces))
			}
		}
		var shares []float32
		for at, piece := range l.model.Pieces(m.texts[i]) {
			if weightOf[piece] > 0 {
				m.states = append(m.states, states[i][at*width:][:width]...)
				shares = append(shares, weightOf[piece])
			}
		}
		m.shares = append(m.shares, shares)
		m.keys = append(m.keys, meaning.Learn(nil, []meaning.Statement{meaning.Parse(p.text)}, meaning.Statement{}))
	}
	return m, nil
}

// each says of every text, in order, whether it has each phrase: if it has most of its words, or words like them, and
// doesn't say the contrary.
func (m *matcher) each(ctx context.Context, texts []string, found func(text, phrase int, isIn bool)) error {
	const (
		// A word piece is there if it is this strong, and a phrase if this share of it is.
		strong, enough = 0.25, 0.65
	)
	states, err := m.base.statesOf(ctx, texts)
	if err != nil {
		return err
	}
	strengths, err := m.class.Ideas.Coverage(ctx, m.base.device, m.states, states)
	if err != nil {
		return err
	}
	for i, rest := range strengths {
		said := meaning.Parse(texts[i])
		for p, shares := range m.shares {
			var there, all float32
			for j, share := range shares {
				there += share * min(1, rest[j]/strong)
				all += share
			}
			rest = rest[len(shares):]
			found(i, p, there > enough*all && !m.keys[p].Contradicts(said))
		}
	}
	return nil
}
