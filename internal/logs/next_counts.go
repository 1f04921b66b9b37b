package logs

import (
	"maps"
	"math"
)

// LongestMemory is the most answers for which a part or an exercise is remembered without being met again.
const LongestMemory = 10_000

// smoothingRates are the weights of the newest answer in moving averages that reach back about 2, 7 and 30 answers.
var smoothingRates = [...]float64{0.5, 0.15, 0.033}

// The lengths of time, in seconds.
const (
	hour  = 60 * 60
	day   = 24 * hour
	week  = 7 * day
	month = 30 * day
	year  = 365 * day
)

// windows are those of DAS3H (Choffin et al., 2019). Here each fades smoothly, so that no answer's time need be kept.
var windows = [...]float64{hour, day, week, month}

// record sums up some of a student's answers.
type record struct {
	Right float64 `json:"right"`
	Wrong float64 `json:"wrong"`
	// Last is the newest credit, on a scale from −1 to 1.
	Last float64 `json:"last"`
	// At is the place of the newest of these answers among all the student's, from 1. It is 0 if there are none.
	// Time is the [Clock]'s reading then.
	At   int     `json:"at"`
	Time float64 `json:"time"`
}

func (r record) with(credit float64, at int, now float64) record {
	return record{Right: r.Right + credit, Wrong: r.Wrong + (1 - credit), Last: 2*credit - 1, At: at, Time: now}
}

// since returns the seconds since the newest answer, or 0 if there is none.
func (r record) since(now float64) float64 {
	if r.At == 0 {
		return 0
	}
	return max(0, now-r.Time)
}

// trend is a record that also says how the answers have gone lately.
type trend struct {
	record
	// Recent has moving averages of the credit, on a scale from −1 to 1.
	Recent [len(smoothingRates)]float64 `json:"recent"`
	// Tries and Wins count the answers and their credit in each of the windows, as of the newest.
	Tries [len(windows)]float64 `json:"tries"`
	Wins  [len(windows)]float64 `json:"wins"`
	// Returns counts the answers that came after a break of hours.
	Returns float64 `json:"returns"`
}

func (t trend) with(credit float64, at int, now float64) trend {
	t = t.fadedTo(now)
	for i := range windows {
		t.Tries[i]++
		t.Wins[i] += credit
	}
	if t.since(now) > 6*hour {
		t.Returns++
	}
	t.record = t.record.with(credit, at, now)
	for i, rate := range smoothingRates {
		t.Recent[i] += rate * (t.Last - t.Recent[i])
	}
	return t
}

// fadedTo returns the trend with its windows as they are at a later time.
func (t trend) fadedTo(now float64) trend {
	gap := t.since(now)
	if gap == 0 {
		return t
	}
	for i, window := range windows {
		kept := math.Exp(-gap / window)
		t.Tries[i] *= kept
		t.Wins[i] *= kept
	}
	return t
}

// AnswerCounts keeps count of one student's answers. Neither its size nor an answer's cost grows with their number.
type AnswerCounts struct {
	All       trend             `json:"all"`
	Parts     map[uint64]trend  `json:"parts"`
	Exercises map[uint64]record `json:"exercises"`
	// Previous is the exercise of the newest answer.
	Previous uint64 `json:"previous,string"`
	Habits   `json:"-"`
}

// Habits is what a log shows of how its students work, which decides what is counted.
type Habits struct {
	// Timed is set if its interactions have times, with breaks between them.
	Timed bool `json:"timed,omitempty"`
	// Memory is the number of answers for which an exercise is remembered.
	Memory int `json:"memory"`
}

// NewAnswerCounts returns the counts of a student who has answered nothing.
func NewAnswerCounts(habits Habits) *AnswerCounts {
	return &AnswerCounts{Parts: map[uint64]trend{}, Exercises: map[uint64]record{}, Habits: habits}
}

// Add counts an answer that was marked.
func (t *AnswerCounts) Add(exercise uint64, parts []string, credit, now float64) {
	t.All = t.All.with(credit, t.All.At+1, now)
	t.Exercises[exercise] = t.onExercise(exercise).with(credit, t.All.At, now)
	t.Previous = exercise
	t.addToParts(orBlank(parts), credit, now)
	if t.All.At%t.Memory == 0 {
		t.sweep()
	}
}

func (t *AnswerCounts) addToParts(parts []string, credit, now float64) {
	for _, name := range parts {
		part := Hash(name)
		t.Parts[part] = t.inPart(part).with(credit, t.All.At, now)
	}
}

var blank = []string{""}

// orBlank makes one part of all the exercises that have none.
func orBlank(parts []string) []string {
	if len(parts) == 0 {
		return blank
	}
	return parts
}

func (t *AnswerCounts) onExercise(exercise uint64) record {
	if r := t.Exercises[exercise]; t.All.At-r.At <= t.Memory {
		return r
	}
	return record{}
}

func (t *AnswerCounts) inPart(part uint64) trend {
	if r := t.Parts[part]; t.All.At-r.At <= LongestMemory {
		return r
	}
	return trend{}
}

// sweep frees what is no longer remembered. It changes no count.
func (t *AnswerCounts) sweep() {
	maps.DeleteFunc(t.Exercises, func(exercise uint64, _ record) bool { return t.onExercise(exercise).At == 0 })
	maps.DeleteFunc(t.Parts, func(part uint64, _ trend) bool { return t.inPart(part).At == 0 })
}

func (t *AnswerCounts) clone() *AnswerCounts {
	c := *t
	c.Parts = maps.Clone(t.Parts)
	c.Exercises = maps.Clone(t.Exercises)
	return &c
}
