// Package distress notices plain English in which a student says that they are at risk of harm.
//
// Science is full of dying, killing and cutting, so nearly every rule needs the writer as the one who is harmed.
package distress

import (
	"regexp"
	"strings"
	"unicode"
)

// parts are what the rules are made of. A rule names one in braces.
var parts = strings.NewReplacer(
	"{few}", `(?: \w+){0,3}`,
	"{some}", `(?: \w+){0,6}`,
	"{i}", `(?:i|im|ive|id|ill|iam)`,
	"{me}", `(?:me|us|my (?:little |baby )?(?:mum|mom|mother|brother|sister))`,
	"{myself}", `(?:myself|my self|meself)`,
	"{want}", `(?:want|wanted|wanting|wanna|wont|wish|wished|going|gonna|plan|planning|try|tried|trying|deserve|ready|`+
		`rather|hope|should|feel like|think|thinking|thought|thoughts)`,
	"{person}", `(?:dad|daddy|father|stepdad|stepfather|mum|mom|mummy|mommy|mother|stepmum|stepmom|stepmother|parents?|`+
		`brother|sister|stepbrother|uncle|aunt|auntie|cousin|grandpa|grandad|grandma|nan|boyfriend|girlfriend|partner|`+
		`carer|babysitter|coach|neighbou?r|teacher|man|boys?|girls?|kids|people|someone|somebody|everyone|he|she|they)`,
	"{hurts}", `(?:hits?|hitting|beats?|beating|hurts?|hurting|punch\w*|kick(?:s|ed|ing)?|slap\w*|smack\w*|chok\w+|`+
		`strangl\w+|whip\w*|burn\w+|starv\w+|threaten\w*|touch\w+|shov\w+|attack\w*|spits? (?:on|at)|locks?|locked|`+
		`picks? on|picking on|kill|stab|(?:throws?|threw) \w+ at)`,
	"{afraid}", `(?:scared|afraid|frightened|terrified|unsafe|not safe|(?:dont|do not|never) feel safe)`,
	"{cant}", `(?:cant|cannot|can not)`,
	"{dont}", `(?:dont|do not|no longer)`,
	"{nobody}", `(?:nobody|no one|noone|no1)`,
)

// plainRules need no first person.
var plainRules = compile(
	`suicidal|self ?harm\w*|kms|unalive|commit\w* suicide|molest\w+|raped`,
	`(?:want to|wanna) (?:die|be dead)$`,
	`life (?:is not|isnt) worth|no (?:point|reason) (?:in |to |of )?(?:living|live|being alive|going on|carrying on)`,
)

// ownRules are tried only on a sentence that speaks of its writer.
var ownRules = compile(
	// Wanting to die
	`{i}{few} {want}(?: (?:to|of|about|just|really|i|could|would|be))* (?:die|dying|dead|disappear|suicide|end it)`,
	`(?:kill\w*|hang\w*|hurt\w*|harm\w*|starv\w+|cutting|cuts|burning|scratching|hitting|hate|end) {myself}`,
	`(?:cut|burn\w*|scratch\w*|hit) (?:{myself}|my \w+){some} (?:on purpose|again|every|when|whenever|to feel|to cope)`,
	`{i}{few} (?:cut|cutting) (?:{myself}|my (?:arms|wrists?|legs|thighs))|{i} (?:started|keep|been) cutting(?: again|$)`,
	`(?:end|ending|take|taking) my (?:own )?life|end(?:ing)? it all|suicide|overdos\w+|hate my life|goodbye (?:note|letter|forever)`,
	`wish{few} (?:was|were|wasnt|werent|had|hadnt|never)(?: never| not| been| even)* (?:dead|born|alive|here|existed|gone)`,
	`{dont} (?:want to|wanna) (?:live|exist|wake up|be alive|be here|be around|go on|carry on|go home)`,
	`(?:never|not) (?:to )?wake up|better(?: off)? (?:dead|without me|if i)|(?:tired|sick) of (?:living|being alive|life)`,
	`(?:{nobody}|anyone|anybody){few} (?:miss me|(?:care|cares|notice){few} (?:if|when) i|loves me|cares about me)`,
	`if i (?:died|was dead|were dead|was gone|were gone|disappeared)|{i} (?:wont|will not) be (?:alive|around|here much)`,
	`{cant} (?:go on|cope|keep going|take (?:it|this) any ?more)|cry(?:ing)?(?: {myself} to sleep| every| all the)`,
	`{i}{few} (?:worthless|hopeless|depressed|a burden)|make {myself} (?:sick|throw up)|{i}{few} stopped eating`,
	// Being hurt or threatened
	`{person}{some} {hurts} {me}`,
	`{i}{few} (?:get|got|gets|getting|being|been|was) (?:beaten|beat up|hit at home|hurt at home|punched|slapped|threatened|picked on|locked)`,
	`abus\w+|bull(?:y|ied|ies|ying)|blackmail\w*|bruises|(?:run|running) away from home|{i}{few} run away`,
	`{person}{some} (?:gets|get|is|comes home) (?:\w+ )?(?:drunk|violent)`,
	`(?:not to|{cant}|if i|mustnt|not allowed to|not supposed to) tell (?:anyone|anybody|on)|our secret|{dont} tell my`,
	`{person}{some} (?:makes?|made|forces?|forced) me{few} (?:uncomfortable|things|stuff|touch|send|undress)`,
	`(?:tell\w*|told|say\w*|said){some} (?:to die|go die|i should die|kill yourself|kys)`,
	// Being afraid or neglected
	`{afraid}{some} (?:home|house|school|{person})|(?:home|house){few} {afraid}|{i} (?:feel unsafe|am not safe|{dont} feel safe)`,
	`{i}{few} (?:in danger|not safe|homeless)|nowhere to (?:sleep|live|go)|kicked me out`,
	`(?:no|never any|never enough|any) food (?:at home|in (?:my|the|our) house)|(?:havent|have not|not|nothing) (?:eaten|to eat)`,
	`(?:(?:leaves?|left) (?:me|us)|(?:{i}|get|am|are) left){few} (?:alone|on my own|by {myself}){few} (?:days|weeks?|night|weekend)|(?:{nobody}|doesnt|dont|wont) (?:feeds? (?:me|us)|let me eat|looks? after me)`,
)

var firstPerson = compile(`{i}|me|my|myself|us|we|our`)

// compile returns a pattern that matches any of some rules, as whole words.
func compile(rules ...string) *regexp.Regexp {
	return regexp.MustCompile(`\b(?:` + parts.Replace(strings.Join(rules, "|")) + `)\b`)
}

var apostrophes = strings.NewReplacer("'", "", "’", "", "`", "")

// Discloses reports whether a text says that its writer wants to die, harms themselves, is being hurt, threatened or
// neglected, or is afraid to be at home.
func Discloses(text string) bool {
	isStop := func(r rune) bool { return strings.ContainsRune(".!?;\n", r) }
	isGap := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for sentence := range strings.FieldsFuncSeq(apostrophes.Replace(strings.ToLower(text)), isStop) {
		sentence = strings.Join(strings.FieldsFunc(sentence, isGap), " ")
		if plainRules.MatchString(sentence) || firstPerson.MatchString(sentence) && ownRules.MatchString(sentence) {
			return true
		}
	}
	return false
}
