package input

import (
	"maps"
	"slices"
	"time"

	"github.com/edscore-go/edscore/internal/data/table"
	"github.com/edscore-go/edscore/internal/lists"
)

// reading returns only the settings that say how one table is read.
func (d Data) reading(name string) Data { return Data{}.overriddenBy(d.For(name)) }

// Suit returns the settings by which a file with a header is read as one of d's tables. They are d's own as far as the
// file has their columns, and otherwise the guessed ones. Only the given roles are guessed. Every role is in the
// result, and is off if it has no column.
func (d Data) Suit(name string, header []string, guessed Data, roles []string) Data {
	has := func(names ...string) bool {
		return len(names) > 0 && hasColumns(append([]string{table.FileColumn, table.SheetColumn}, header...), names...)
	}
	own := d.reading(name)
	own.Encoding = guessed.Encoding
	own.Sheet = guessed.Sheet
	own.Delimiter = ""
	if own.Dates == "" {
		own.Dates = guessed.Dates
	}
	own.Features = maps.Clone(d.Features)
	own.StudentFeatures = maps.Clone(d.StudentFeatures)
	for _, features := range []map[string]string{own.Features, own.StudentFeatures} {
		maps.DeleteFunc(features, func(column, _ string) bool { return !has(column) })
	}
	if own.Format != "" && own.Format == guessed.Format {
		return own
	}
	own.Format = guessed.Format
	own.Missing = append(own.Missing, guessed.Missing...)
	maps.DeleteFunc(own.Where, func(column string, _ Values) bool { return !has(column) })
	if own.Format != "" {
		own.Columns = guessed.Columns
		return own
	}

	// A role that isn't chosen gives way to a guess at one that is.
	stored := own.Columns
	own.Columns = map[string]Column{}
	var taken []string
	assign := func(role string, c Column) {
		isTaken := func(column string) bool { return hasColumns(taken, column) }
		if own.Columns[role].isOff() && has(c.names()...) && !slices.ContainsFunc(c.names(), isTaken) {
			own.Columns[role] = c
			taken = append(taken, c.names()...)
		}
	}
	assignStored := func(role string) {
		c, isMapped := stored[role]
		if own.Columns[role].isOff() {
			own.Columns[role] = Column{}
		}
		assign(role, c)
		if len(c.names()) > 0 {
			c.OutOf = ""
		}
		if !isMapped || !stored[role].isOff() {
			assign(role, Column{Column: role, Unit: c.Unit, Split: c.Split, OutOf: c.OutOf})
		}
	}
	for _, role := range roles {
		assignStored(role)
	}
	for _, role := range roles {
		assign(role, guessed.Columns[role])
	}
	for _, role := range rolesOf(name) {
		assignStored(role)
	}
	return own
}

// rolesOf lists those that are read of a table when predicting.
func rolesOf(name string) []string {
	switch contentOf(name) {
	case logContent:
		return logRoles
	case answerContent:
		return lists.Filter(answerRoles, func(role string) bool { return role != "score" && role != "second_score" })
	}
	return []string{"student", "taken_at"}
}

// WithOwn returns settings by which each table is read by its own alone, as [Data.Suit] gave them. The others are read
// as before.
func (d Data) WithOwn(tables map[string]Data) (Data, error) {
	all := Data{
		Tables:           map[string]Data{},
		Features:         d.Features,
		StudentFeatures:  d.StudentFeatures,
		ExerciseFeatures: d.ExerciseFeatures,
		isStored:         true,
	}
	for _, name := range []string{"log", "scores", "train"} {
		own, isGiven := tables[name]
		if !isGiven {
			own = d.For(name)
		}
		all.Tables[name] = Data{}.overriddenBy(own)
	}
	key := d.reading("exercises")
	key.Where = d.Tables["exercises"].Where
	all.Tables["exercises"] = key
	if own, isGiven := tables["log"]; isGiven {
		all.Features = own.Features
	}
	if own, isGiven := tables["scores"]; isGiven {
		all.StudentFeatures = own.StudentFeatures
	}
	return all, all.Check()
}

// Zone returns that of the times which a table writes without one.
func (d Data) Zone(name string) *time.Location {
	zone, err := time.LoadLocation(d.For(name).TimeZone)
	if err != nil { // The settings have been checked.
		return time.UTC
	}
	return zone
}
