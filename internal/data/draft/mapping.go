package draft

import (
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/data/table"
)

// mapping writes one table's columns.
type mapping struct {
	*sample
	// section is the table's own, in the experiment.
	section section
	missing []string
	// eitherOrder is set if a column that is read has dates such as 02/11/2015.
	eitherOrder bool
	// timeUnit is that of the log's times, if they count from some start.
	timeUnit string
}

// assign gives a role to a column, unless that is nil. details are further keys of the role, such as its unit.
func (m *mapping) assign(role string, c *column, details map[string]any) {
	if c == nil {
		return
	}
	c.role = role
	m.eitherOrder = m.eitherOrder || c.eitherOrder
	comment := "guess"
	if c.folded == table.Fold(role) && details == nil {
		comment = ""
	}
	if details == nil {
		m.section.child("columns").set(role, c.name, comment)
		return
	}
	details["column"] = c.name
	m.section.child("columns").set(role, details, comment)
}

// assignNumeric is assign for a column in which words among numbers would be refused.
func (m *mapping) assignNumeric(role string, c *column, details map[string]any) {
	if c != nil {
		m.missing = append(m.missing, c.unknowns()...)
	}
	m.assign(role, c, details)
}

// finish writes what the columns that were given roles need, and lists the others.
func (m *mapping) finish() {
	if len(m.missing) > 0 {
		slices.Sort(m.missing)
		m.section.set("missing", slices.Compact(m.missing), `guess: these mean "unknown"`)
	}
	m.writeDates()
	unused := namesOf(m.all(anything))
	const mostListed = 12
	if len(unused) > mostListed {
		unused = append(unused[:mostListed], "and more")
	}
	if len(unused) > 0 && len(m.section.node.Content) > 0 {
		m.section.noteFirst("Not used: " + strings.Join(unused, ", "))
	}
}

func (m *mapping) writeDates() {
	if m.eitherOrder {
		m.section.set("dates", "day-first", "guess: or month-first")
	}
}

// useFormat leaves the columns to a format.
func (m *mapping) useFormat(format, comment string) {
	m.section.set("format", format, comment)
	m.eitherOrder = slices.ContainsFunc(m.columns, func(c *column) bool { return c.eitherOrder })
	m.writeDates()
}
