package input

import (
	"cmp"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/data/table"
	"github.com/edscore-go/edscore/internal/lists"
)

const (
	adlVerbs = "http://adlnet.gov/expapi/verbs/"
	// A statement with voidedVerb withdraws another, whose id it has as its object.
	voidedVerb = adlVerbs + "voided"
)

// xapiActor has the four ways in which a statement may identify an agent. It uses exactly one.
var xapiActor = []Column{{
	FirstOf: []string{"actor.account.name", "actor.mbox", "actor.mbox_sha1sum", "actor.openid"},
}}

var xapiRules = []rule{
	{
		column: "verb.id",
		Values: Values{Not: []string{voidedVerb}},
		reason: "it voids another statement",
	},
	{
		column: "verb.id",
		Values: Values{Is: []string{adlVerbs + "answered"}},
		reason: "its verb is not answered; data.where can name others",
	},
}

const xapiHomePage = "actor.account.homePage"

// xapiResult has the keys that say how well the actor did, in the order that [statementCredit] takes them.
var xapiResult = []string{
	"result.success", "result.score.scaled", "result.score.raw", "result.score.min", "result.score.max",
}

var xapiReads = append([]string{xapiHomePage}, xapiResult...)

// adaptStatements works out each statement's credit, and tells apart the accounts of different systems.
func adaptStatements(t *boundTable, sch schema) {
	blank := t.Derive("", nil, func([]string) string { return "" })
	found := func(names []string) []int {
		return lists.Map(names, func(name string) int {
			if col := t.find(name); col >= 0 {
				return col
			}
			return blank
		})
	}
	isThere := func(col int) bool { return col != blank }
	if result := found(xapiResult); slices.ContainsFunc(result, isThere) {
		t.made["correct"] = t.Derive("result", result, statementCredit)
	}
	if len(sch.statements.homePages) > 1 && t.find(xapiHomePage) >= 0 {
		actor := found(append([]string{xapiHomePage}, xapiActor[0].FirstOf...))
		t.made["student"] = t.Derive("actor", actor, func(cells []string) string {
			return strings.TrimSpace(cells[0] + " " + cmp.Or(cells[1:]...))
		})
	}
}

// statementCredit takes the cells of [xapiResult]. A scaled score runs from -1 to 1.
func statementCredit(cells []string) string {
	success, scaled := cells[0], cells[1]
	if x, isNumber := parseFinite(scaled); success == "" && isNumber {
		return table.FormatNumber(table.Share(x, 1))
	}
	raw, hasRaw := parseFinite(cells[2])
	least, _ := parseFinite(cmp.Or(cells[3], "0"))
	most, hasMost := parseFinite(cells[4])
	if success == "" && scaled == "" && hasRaw && hasMost {
		return table.FormatNumber(table.Share(raw-least, most-least))
	}
	return cmp.Or(success, scaled)
}

func fitsXAPI(header []string) bool {
	return hasColumns(header, "actor", "verb", "object") || hasColumns(header, "verb.id", "object.id")
}

// xapiLog is statements of the Experience API, one for each answer.
var xapiLog = preset{
	format:  xapi,
	name:    "xAPI statements",
	content: logContent,
	fits:    fitsXAPI,
	rules:   xapiRules,
	reads:   xapiReads,
	after:   adaptStatements,
	columns: func([]string) map[string][]Column {
		return map[string][]Column{
			"student":      xapiActor,
			"time":         {{FirstOf: []string{"timestamp", "stored"}}},
			"exercise":     anyOf("object.id"),
			"response":     anyOf("result.response"),
			"elapsed_time": {{Column: "result.duration", Unit: "s"}},
		}
	},
}

// xapiAnswers is such statements whose responses are written answers.
var xapiAnswers = preset{
	format:  xapi,
	name:    "xAPI statements",
	content: answerContent,
	fits:    fitsXAPI,
	rules:   xapiRules,
	reads:   xapiReads,
	after:   adaptStatements,
	columns: func([]string) map[string][]Column {
		return map[string][]Column{
			"student": xapiActor,
			"item":    anyOf("object.id"),
			"text":    anyOf("result.response"),
			"score":   anyOf("result.score.raw", "result.score.scaled"),
		}
	},
}
