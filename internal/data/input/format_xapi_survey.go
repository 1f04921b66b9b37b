package input

import (
	"regexp"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/data/table"
)

// statementSurvey is what must be known of all of xAPI's statements before one is read.
type statementSurvey struct {
	// voided has the ids of those that others withdraw.
	voided []string
	// homePages has the systems that the actors have accounts on. A name is unique only within one.
	homePages map[string]bool
}

var homePageValue = regexp.MustCompile(`homePage"\s*:\s*"[^"]*`)

// surveyStatements is a pass of its own, since statements may be in any order and in different files.
// It finds nothing in any other format.
func surveyStatements(d Data, paths []string, s *summarizer) statementSurvey {
	survey := statementSurvey{homePages: map[string]bool{}}
	if d.Format != xapi {
		return survey
	}
	if slices.ContainsFunc(paths, table.IsPipe) {
		s.warn("a pipe can be read only once, so xAPI statements that others void are not left out, and accounts " +
			"are told apart only by name; save it to a file if that matters")
		paths = slices.DeleteFunc(slices.Clone(paths), table.IsPipe)
	}
	o := d.options()
	o.Need = [][]string{{"verb.id"}, {"object.id"}}
	o.Want = []string{xapiHomePage}
	met := map[string]bool{}
	o.Sift = func(object string) bool {
		systems := strings.Join(homePageValue.FindAllString(object, -1), "")
		isNew := !met[systems]
		met[systems] = true
		return isNew || strings.Contains(object, "voided")
	}
	// Whatever can't be read here is reported by the pass that reads the statements.
	_, _ = table.Walk(s.ctx, paths, func(f *table.File) error {
		r, err := f.Table(o)
		if err == nil {
			defer r.Close()
			survey.add(r)
		}
		return nil
	})
	return survey
}

func (s *statementSurvey) add(r *table.Reader) {
	for more := true; more; more = r.NextTable() {
		verb, _ := r.Column("verb.id")
		object, _ := r.Column("object.id")
		homePage, _ := r.Column(xapiHomePage)
		for r.Next() {
			isVoiding := strings.EqualFold(r.Text(verb), voidedVerb)
			if isVoiding && r.Text(object) != "" {
				s.voided = append(s.voided, strings.Clone(r.Text(object)))
			}
			if system := r.Text(homePage); system != "" && !isVoiding {
				s.homePages[strings.Clone(system)] = true
			}
		}
	}
}

// voidedRule drops the statements that have some ids.
func voidedRule(ids []string) rule {
	return rule{column: "id", Values: Values{Not: ids}, reason: "another statement voids it"}
}
