package input

import (
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/data/table"
)

// findVoided lists the ids of the xAPI statements that others withdraw. The two may be in any order and in different
// files, so this is a pass of its own. It is empty for any other format.
func findVoided(d Data, paths []string, s *summarizer) []string {
	if d.Format != xapi {
		return nil
	}
	if slices.ContainsFunc(paths, table.IsPipe) {
		s.warn("a pipe can be read only once, so xAPI statements that others void are not left out; " +
			"save it to a file if it may have some")
		paths = slices.DeleteFunc(slices.Clone(paths), table.IsPipe)
	}
	o := d.options()
	o.Need = [][]string{{"verb.id"}, {"object.id"}}
	o.Containing = "voided"
	var ids []string
	// Whatever can't be read here is reported by the pass that reads the statements.
	_, _ = table.Walk(paths, func(f *table.File) error {
		r, err := f.Table(o)
		if err == nil {
			defer r.Close()
			ids = appendVoided(ids, r)
		}
		return nil
	})
	return ids
}

func appendVoided(ids []string, r *table.Reader) []string {
	for more := true; more; more = r.NextTable() {
		verb, _ := r.Column("verb.id")
		object, _ := r.Column("object.id")
		for r.Next() {
			if strings.EqualFold(r.Text(verb), voidedVerb) && r.Text(object) != "" {
				ids = append(ids, strings.Clone(r.Text(object)))
			}
		}
	}
	return ids
}

// voidedRule drops the statements that have some ids.
func voidedRule(ids []string) rule {
	return rule{column: "id", Values: Values{Not: ids}, reason: "another statement voids it"}
}
