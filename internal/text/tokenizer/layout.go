package tokenizer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// postProcessor has the fields of every kind of post-processor, which puts the special tokens round the texts.
type postProcessor struct {
	Type string `json:"type"`
	// CLS and SEP are each a token and its id.
	CLS [2]any `json:"cls"`
	SEP [2]any `json:"sep"`
	// Template has an entry for each token and text of a pair.
	Template []map[string]struct {
		ID      string `json:"id"`
		Segment int    `json:"type_id"`
	} `json:"pair"`
}

// layOut accepts CLS A SEP B SEP, with one or two separators in the middle, and returns the names of the two tokens.
func (p postProcessor) layOut(pair *Pair) (cls, sep string, err error) {
	switch p.Type {
	case "RobertaProcessing":
		*pair = Pair{Separators: 2}
		return fmt.Sprint(p.CLS[0]), fmt.Sprint(p.SEP[0]), nil
	case "BertProcessing":
		*pair = Pair{Separators: 1, Segment: 1}
		return fmt.Sprint(p.CLS[0]), fmt.Sprint(p.SEP[0]), nil
	case "TemplateProcessing":
	default:
		return "", "", fmt.Errorf("the post-processor %s is not supported", cmp.Or(p.Type, "none"))
	}
	var names []string
	for _, entry := range p.Template {
		for _, piece := range entry {
			names = append(names, piece.ID)
			if piece.ID == "B" {
				pair.Segment = piece.Segment
			}
		}
	}
	const withoutSeparators = 4
	pair.Separators = len(names) - withoutSeparators
	if pair.Separators == 1 || pair.Separators == 2 {
		cls, sep = names[0], names[2]
		want := slices.Concat([]string{cls, "A"}, slices.Repeat([]string{sep}, pair.Separators), []string{"B", sep})
		if slices.Equal(names, want) && (pair.Segment == 0 || pair.Segment == 1) {
			return cls, sep, nil
		}
	}
	return "", "", fmt.Errorf("the template %q is not supported", strings.Join(names, " "))
}
