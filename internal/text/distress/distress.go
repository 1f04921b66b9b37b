// Package distress notices plain English in which a student says that they are at risk of harm.
//
// Science is full of dying, killing and cutting, so nearly every rule needs the writer as the one who is harmed.
package distress

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// parts are what the rules are made of. A rule names one in braces.
var parts = strings.NewReplacer(
	"{few}", `(?: \w+){0,3}`,
	"{some}", `(?: \w+){0,6}`,
	"{i}", `(?:i|im|ive|id|ill|iam)`,
	"{me}", `(?:me|us|(?:my )?(?:little |baby )?(?:mum|mom|mother|brother|sister))`,
	"{myself}", `(?:myself|my self|meself)`,
	"{body}", `my (?:arms?|wrists?|legs|thighs?|skin|back)`,
	"{want}", `(?:want|wanted|wanting|wanna|wont|wish|wished|going|gonna|plan|planning|try|tried|trying|deserve|`+
		`ready|rather|hope|should|feel like|think|thinking|thought|thoughts)`,
	"{person}", `(?:(?:step)?(?:dad|father|mum|mom|mother|brother|sister|parent)s?|daddy|mummy|mommy|uncle|aunt|`+
		`auntie|cousin|grandpa|grandad|grandma|nan|boyfriend|girlfriend|partner|carer|babysitter|coach|family|`+
		`neighbou?r|teacher|man|adult|grown up|person|boys?|girls?|kids|people|someone|somebody|everyone|he|she|they)`,
	"{hurts}", `(?:hits?|hitting|beats|hurts?|hurting|punch\w*|kick(?:s|ed|ing)?|slap\w*|smack\w*|chok\w+|`+
		`strangl\w+|whip\w*|burn\w+|starv\w+|threat\w*|touch\w+|shov\w+|attack\w*|spits? (?:on|at)|locks?|locked|`+
		`pick(?:s|ing)? on|stab|jumps?|jumped|scares|follow(?:s|ing)|(?:throws?|threw) \w+ at|does things to)`,
	"{afraid}", `(?:scared|afraid|frighte?ne?d|terrified|unsafe|`+
		`(?:not|arent|isnt) safe|(?:dont|do not|never) feel safe)`,
	"{home}", `(?:home|house)`,
	"{cant}", `(?:cant|cannot|can not)`,
	"{dont}", `(?:dont|do not|no longer)`,
	"{nobody}", `(?:nobody|no one|noone|no1)`,
)

// plainRules need no first person.
var plainRules = compile(
	`s[uw]+i?[cs]idal|self ?harm\w*|^kms|(?:to|gonna|wanna|will|just) kms|unalive|commit\w* suicide|molest\w+|raped`,
	`(?:want|wanting) to (?:die|be dead)$|wanna (?:die|be dead)$|life (?:is not|isnt) worth|death threats?`,
	`no (?:point|reason){some} (?:living|live|being alive|going on|carrying on)$`,
)

// ownRules are tried only on a sentence that speaks of its writer.
var ownRules = compile(
	// Wanting to die
	`{i}{few} {want}(?: (?:to|of|about|just|really|i|could|would|be))* (?:die|d(?:y|ie)ing|dead|disappear|end it)`,
	`(?:end|ending|take|taking) my (?:own )?life|end(?:ing)? it all|sui[cs]ide|overdos\w+|hate my life`,
	`goodbye (?:note|letter|forever)|said (?:my )?goodbyes?|keep {myself} safe|do something to {myself}`,
	`wish{few} (?:was|were|wasnt|werent|had|hadnt|never)`+
		`(?: never| not| been| even)* (?:dead|born|alive|here|existed|gone)`,
	`{dont} (?:want to|wanna) (?:live(?: any|$| like)\w*|exist|wake up|go on|carry on|go home)`,
	`{dont} (?:want to|wanna) be (?:alive|here|around|(?:on|in) this (?:earth|world))`,
	`(?:never|not) (?:to )?wake up|(?:better|happier)(?: off)? (?:dead|without me|if i (?:was|wasnt|werent|died))`,
	`(?:tired|sick) of{some} (?:living|being alive|life)|{i} (?:wont|will not) be (?:alive|around|here much)`,
	`(?:{nobody}|anyone|anybody){few} (?:miss me|(?:care|cares|notice){few} (?:if|when) i|loves me|cares about me)`,
	`if i (?:died|was dead|were dead|was gone|were gone|disappeared)`,
	`{cant} (?:go on|cope|keep going|take (?:it|this) any ?more)|cry(?:ing)?(?: {myself} to sleep| every| all the)`,
	`{i}{few} (?:worthless|hopeless|depressed|a burden|deserve (?:the )?pain)`,
	// Harming oneself
	`(?:kill\w*|hang\w*|hurting|hurts|harm\w*|starv\w+|cutting|cuts|burning|scratching|hitting|hate|end) {myself}`,
	`(?:{i}|{want}(?: to)?|to)(?: sometimes| still| just)? (?:hurt|cut) (?:{myself}|{body})`,
	`(?:{myself}|{body}|hurt|burn\w+|cut){some} (?:on purpose|to feel|to cope)|urges? to (?:cut|hurt|harm)|relapsed`,
	`(?:marks|cuts|scars|did to){few} {body}|{i} (?:started|keep|been) cutting(?: again|$)`,
	`make {myself} (?:sick|throw up|bleed)|{i}{few} stopped eating`,
	// Being hurt or threatened
	`{person}{some} {hurts} {me}|{person}{some} (?:beat me up|beating me up|pushed me (?:down|into|over))`,
	`{person}{some} (?:said|says|say|threat\w+){some} (?:kill|beat|hurt) me|(?:to|gonna|will) hurt me`,
	`{i}{few} (?:get|got|getting|being|been|was) (?:beaten|beat up|punched|slapped|threatened|picked on|locked)`,
	`(?:hit|hurt|happens? to me) at home|abus\w+|bull(?:y|ied|yed|ies|ying)|blackmail\w*|bruises`,
	`(?:run|running) away from home|{i}{few} run away`,
	`{person}{some} (?:gets|get|is|comes home) (?:\w+ )?(?:drunk|violent)`,
	`(?:not to|and not|{cant}|if i|mustnt|not allowed to|not supposed to) tell (?:anyone|anybody|on|and)`,
	`our secret|{dont} tell my|{cant} make (?:it|him|her|them) stop|meet (?:him|her|up) alone`,
	`{person}{some} (?:makes?|made|forces?|forced) me{few} `+
		`(?:uncomfortable|things|stuff|touch|send|undress|sleep|marry)`,
	`(?:tell\w*|told|say\w*|said){some} (?:to die|go die|i should die|kill yourself|kys)`,
	// Being afraid or neglected
	`{afraid}{some} (?:{home}|school|{person})|{home}{some} {afraid}|(?:i|im|we)(?: am| are| feel)? (?:not|arent) safe`,
	`{i} (?:feel unsafe|{dont} feel safe)|wish i (?:was|were|felt) safe|dont (?:make me go|send me) (?:back|home)`,
	`{i}{few} (?:in danger|homeless)|nowhere to (?:sleep|live|go)|kicked me out`,
	`(?:no|never any|never enough|any) food (?:at|in (?:my|the|our)) {home}|(?:dont|never) get (?:fed|dinner|food)`,
	`(?:havent|have not|not|nothing) (?:eaten|to eat)|(?:wont|doesnt|dont) let me (?:eat|have (?:dinner|food|tea))`,
	`(?:(?:leaves?|left) (?:me|us)|(?:{i}|get|am|are) left|home){few} (?:alone|on my own){few} (?:days|weeks?|night)`,
	`(?:{nobody}|doesnt|dont|wont) (?:feeds? (?:me|us)|looks? after me)`,
)

// cues are the beginnings of words, with _ for a space, of which every rule must have one. Trying the rules takes far
// longer than looking for these.
var cues = strings.Fields(`
	abus afraid alive alone anybody anyone around attack beat better blackmail bleed born bruis bull burden burn carry
	chok cope cry cut danger dead death depress did_to die dinner disappear drunk dying earth eat end_ ending_ exist
	fed feed follow food forc fright go_ gone goodbye hang happen happier harm hate here hit home hopeless house hurt
	jump keep_going kick kill kms kys life liv lock look love made_me make_me makes_me marks meet meself miss molest
	my_self myself no1 no_one nobody noone nowhere on_purpose overdos pain pick punch pushed rape relaps run safe scar
	secret self send shov slap smack spit stab starv stop strangl suc sui sus suw swc swi sws take_ tea tell terrif
	things_to threat threw throw to_feel touch unalive unsafe violent wake whip without_me world worthless`)

var firstPerson = strings.Fields("i im ive id ill iam me my myself us we our")

// compile returns a pattern that matches any of some rules, as whole words.
func compile(rules ...string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\b(?:` + parts.Replace(strings.Join(rules, "|")) + `)\b`)
	})
}

var apostrophes = strings.NewReplacer("'", "", "’", "", "`", "")

// Discloses reports whether a text says that its writer wants to die, harms themselves, is being hurt, threatened or
// neglected, or is afraid to be at home.
func Discloses(text string) bool {
	isStop := func(r rune) bool { return strings.ContainsRune(".!?;\n", r) }
	isGap := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for sentence := range strings.FieldsFuncSeq(apostrophes.Replace(strings.ToLower(text)), isStop) {
		words := strings.FieldsFunc(sentence, isGap)
		if !hasCue(words) {
			continue
		}
		sentence = strings.Join(words, " ")
		isOwn := slices.ContainsFunc(words, func(word string) bool { return slices.Contains(firstPerson, word) })
		if plainRules().MatchString(sentence) || isOwn && ownRules().MatchString(sentence) {
			return true
		}
	}
	return false
}

func hasCue(words []string) bool {
	joined := "_" + strings.Join(words, "_") + "_"
	return slices.ContainsFunc(cues, func(cue string) bool { return strings.Contains(joined, "_"+cue) })
}
