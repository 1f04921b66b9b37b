package input

import (
	"cmp"
	"maps"
	"slices"
)

// content is what a table's rows are, as far as formats care.
type content int

const (
	otherContent content = iota
	logContent
	answerContent
)

// questionRole is the role that names what a row answers.
func (c content) questionRole() string {
	if c == logContent {
		return "exercise"
	}
	return "item"
}

func contentOf(table string) content {
	switch table {
	case "log", "test_log":
		return logContent
	case "train", "test", "unscored", "corpus":
		return answerContent
	}
	return otherContent
}

// For returns the settings of one table, such as "test": its own, and for the rest those that all share.
// Once a table has been chosen, it does nothing.
func (d Data) For(table string) Data {
	if d.table != "" {
		return d
	}
	if contentOf(table) == otherContent {
		d.Format = ""
	}
	d = d.overriddenBy(d.Tables[table])
	d.table = table
	return d
}

// forPaths is For where the caller has named only files. New answers are read as those of training were.
func (d Data) forPaths(paths []string) Data {
	switch {
	case slices.Equal(paths, d.Log):
		return d.For("log")
	case slices.Equal(paths, d.Scores):
		return d.For("scores")
	}
	return d.For("train")
}

// overriddenBy returns d with those of other's settings that say how a table is read.
func (d Data) overriddenBy(other Data) Data {
	d.Format = cmp.Or(other.Format, d.Format)
	columns := maps.Clone(other.Columns)
	for role, c := range columns {
		columns[role] = d.Columns[role].overriddenBy(c)
	}
	d.Columns = merged(d.Columns, columns)
	d.Duplicates = cmp.Or(other.Duplicates, d.Duplicates)
	d.Recode = merged(d.Recode, other.Recode)
	d.Where = merged(d.Where, other.Where)
	d.Markup = cmp.Or(other.Markup, d.Markup)
	d.Encoding = cmp.Or(other.Encoding, d.Encoding)
	d.Delimiter = cmp.Or(other.Delimiter, d.Delimiter)
	d.Quotes = cmp.Or(other.Quotes, d.Quotes)
	d.Decimal = cmp.Or(other.Decimal, d.Decimal)
	d.Dates = cmp.Or(other.Dates, d.Dates)
	d.TimeZone = cmp.Or(other.TimeZone, d.TimeZone)
	d.Missing = slices.Concat(d.Missing, other.Missing)
	if len(other.Sheet) > 0 {
		d.Sheet = other.Sheet
	}
	return d
}

// overriddenBy returns other if it turns the role off, or if both name columns. Otherwise it combines the two,
// so that a unit given in one place applies to a column named in another.
func (c Column) overriddenBy(other Column) Column {
	bothNamed := len(c.names()) > 0 && len(other.names()) > 0
	if other.isOff() || bothNamed {
		return other
	}
	combined := c
	if len(other.names()) > 0 {
		combined = other
	}
	combined.Unit = cmp.Or(other.Unit, c.Unit)
	combined.OutOf = cmp.Or(other.OutOf, c.OutOf)
	combined.Split = cmp.Or(other.Split, c.Split)
	return combined
}

// merged returns the entries of both maps, with those of the second where they differ. It changes neither.
func merged[V any](first, second map[string]V) map[string]V {
	if len(second) == 0 {
		return first
	}
	both := map[string]V{}
	maps.Copy(both, first)
	maps.Copy(both, second)
	return both
}
