package input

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
	columns: func([]string) map[string][]Column {
		return map[string][]Column{
			"student":      xapiActor,
			"time":         {{FirstOf: []string{"timestamp", "stored"}}},
			"exercise":     anyOf("object.id"),
			"response":     anyOf("result.response"),
			"correct":      {{FirstOf: []string{"result.success", "result.score.scaled"}}},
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
	columns: func([]string) map[string][]Column {
		return map[string][]Column{
			"student": xapiActor,
			"item":    anyOf("object.id"),
			"text":    anyOf("result.response"),
			"score":   anyOf("result.score.raw", "result.score.scaled"),
		}
	},
}
