package server

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/edscore-go/edscore/dpa/predict"
	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/logs"
)

// studentHistory is a [predict.History] in JSON.
type studentHistory struct {
	Student      identifier    `json:"student"`
	TakenAt      moment        `json:"taken_at,omitzero"`
	Interactions []interaction `json:"interactions"`
	Profile      *profile      `json:"profile,omitempty"`
}

// profile is a [predict.Profile] in JSON.
type profile struct {
	Categories map[string]identifier `json:"categories,omitempty"`
	Numbers    map[string]*float64   `json:"numbers,omitempty"`
}

// interaction is a [predict.Interaction] in JSON, with the names of a log's columns. Durations are in seconds.
type interaction struct {
	Time     moment     `json:"time,omitzero"`
	Exercise identifier `json:"exercise"`
	Part     parts      `json:"part,omitzero"`
	Response identifier `json:"response,omitzero"`
	Correct  *credit    `json:"correct,omitempty"`
	// Scale, if set, has the lowest and the highest score, and Correct is then a score.
	Scale        *[2]float64           `json:"scale,omitempty"`
	ElapsedTime  *float64              `json:"elapsed_time,omitempty"`
	ExpTime      *float64              `json:"exp_time,omitempty"`
	InactiveTime *float64              `json:"inactive_time,omitempty"`
	TimeLimit    *float64              `json:"time_limit,omitempty"`
	Timeliness   *bool                 `json:"timeliness,omitempty"`
	Categories   map[string]identifier `json:"categories,omitempty"`
	Numbers      map[string]*float64   `json:"numbers,omitempty"`
}

// parts is the label of one part or of a list of them.
type parts string

func (p *parts) UnmarshalJSON(encoded []byte) error {
	if encoded[0] != '[' {
		encoded = slices.Concat([]byte("["), encoded, []byte("]"))
	}
	var all []identifier
	err := json.Unmarshal(encoded, &all)
	*p = parts(history.JoinParts(lists.Map(all, identifier.name)))
	return err
}

func (p parts) MarshalJSON() ([]byte, error) {
	if all := history.SplitParts(string(p)); len(all) > 1 {
		return json.Marshal(all)
	}
	return json.Marshal(string(p))
}

// credit is a number that may be written true or false.
type credit float64

func (c *credit) UnmarshalJSON(encoded []byte) error {
	switch string(encoded) {
	case "true":
		*c = 1
	case "false":
		*c = 0
	default:
		return json.Unmarshal(encoded, (*float64)(c))
	}
	return nil
}

// longestSeconds is about the longest [time.Duration].
const longestSeconds = 9e9

// history converts and checks. Its error begins with the path of the field.
func (h studentHistory) history() (predict.History, error) {
	converted := predict.History{Student: h.Student.text, TakenAt: h.TakenAt.time}
	if h.Interactions == nil {
		return converted, errors.New("interactions is missing; a student who has none has the list []")
	}
	if p := h.Profile; p != nil {
		converted.Profile = &predict.Profile{
			Categories: mapValues(p.Categories, identifier.name),
			Numbers:    knownNumbers(p.Numbers),
		}
	}
	converted.Interactions = make([]predict.Interaction, len(h.Interactions))
	for i, x := range h.Interactions {
		if err := x.check(); err != nil {
			return converted, fmt.Errorf("interactions[%d].%w", i, err)
		}
		converted.Interactions[i] = x.interaction()
	}
	return converted, nil
}

func (x interaction) check() error {
	if x.Exercise.name() == "" {
		return errors.New("exercise is missing")
	}
	if x.Correct != nil && x.Scale != nil {
		if _, err := history.CreditOf(float64(*x.Correct), x.Scale[0], x.Scale[1]); err != nil {
			return fmt.Errorf("correct: %w", err)
		}
	} else if x.Correct != nil && (*x.Correct < 0 || *x.Correct > 1) {
		return fmt.Errorf("correct is %g, not from 0 to 1; for a score, give its scale too, as in [0, 5]", *x.Correct)
	}
	return cmp.Or(
		checkSeconds("elapsed_time", x.ElapsedTime),
		checkSeconds("exp_time", x.ExpTime),
		checkSeconds("inactive_time", x.InactiveTime),
		checkSeconds("time_limit", x.TimeLimit),
	)
}

func checkSeconds(field string, seconds *float64) error {
	if seconds != nil && (*seconds < 0 || *seconds > longestSeconds) {
		return fmt.Errorf("%s is %g, which is no time in seconds; leave it out if it is unknown", field, *seconds)
	}
	return nil
}

func (x interaction) interaction() predict.Interaction {
	converted := predict.Interaction{
		Time:        x.Time.time,
		Exercise:    x.Exercise.name(),
		Response:    x.Response.name(),
		Correct:     (*float64)(x.Correct),
		Elapsed:     durationOf(x.ElapsedTime),
		Explanation: durationOf(x.ExpTime),
		Inactive:    durationOf(x.InactiveTime),
		TimeLimit:   durationOf(x.TimeLimit),
		Timely:      x.Timeliness,
		Categories:  mapValues(x.Categories, identifier.name),
		Numbers:     knownNumbers(x.Numbers),
	}
	history.SetParts(&converted, string(x.Part))
	if x.Correct != nil && x.Scale != nil {
		share, _ := history.CreditOf(*converted.Correct, x.Scale[0], x.Scale[1]) // It has been checked.
		converted.Correct = &share
	}
	return converted
}

// knownNumbers leaves out those that are null.
func knownNumbers(numbers map[string]*float64) map[string]float64 {
	known := maps.Clone(numbers)
	maps.DeleteFunc(known, func(_ string, number *float64) bool { return number == nil })
	return mapValues(known, func(number *float64) float64 { return *number })
}

// interactionOf copies all that an interaction points to.
func interactionOf(x predict.Interaction) interaction {
	converted := interaction{
		Time:         moment{x.Time.UTC()},
		Exercise:     identifier{text: x.Exercise},
		Part:         parts(history.PartLabel(&x)),
		Response:     identifier{text: x.Response},
		ElapsedTime:  secondsOf(x.Elapsed),
		ExpTime:      secondsOf(x.Explanation),
		InactiveTime: secondsOf(x.Inactive),
		TimeLimit:    secondsOf(x.TimeLimit),
		Categories:   mapValues(x.Categories, func(name string) identifier { return identifier{text: name} }),
		Numbers:      mapValues(x.Numbers, func(number float64) *float64 { return &number }),
	}
	if x.Correct != nil {
		converted.Correct = new(credit(*x.Correct))
	}
	if x.Timely != nil {
		converted.Timeliness = new(*x.Timely)
	}
	return converted
}

func durationOf(seconds *float64) *time.Duration {
	if seconds == nil {
		return nil
	}
	return new(time.Duration(math.Round(*seconds * float64(time.Second))))
}

func secondsOf(d *time.Duration) *float64 {
	if d == nil {
		return nil
	}
	return new(d.Seconds())
}

func mapValues[From, To any](from map[string]From, convert func(From) To) map[string]To {
	if len(from) == 0 {
		return nil
	}
	to := make(map[string]To, len(from))
	for key, value := range from {
		to[key] = convert(value)
	}
	return to
}

func convertHistories(given []studentHistory) ([]predict.History, error) {
	histories := make([]predict.History, len(given))
	for i, h := range given {
		converted, err := h.history()
		if err != nil {
			return nil, badRequest.because("histories[%d].%v", i, err)
		}
		histories[i] = converted
	}
	return histories, nil
}

// pastOf returns a history's interactions before its moment of asking, in order.
func pastOf(h predict.History) []predict.Interaction {
	past, _ := logs.Before(h.Interactions, h.TakenAt)
	return past.Rows()
}
