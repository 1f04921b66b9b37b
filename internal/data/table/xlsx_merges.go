package table

import "slices"

// mergedRange is cells that are shown as one. Only its first holds the value. Rows count from 1, and columns from 0.
type mergedRange struct {
	top, bottom, left, right int
	value                    string
}

// merges fills a sheet's merged ranges as its rows go by.
type merges struct {
	waiting, active []mergedRange
	// inBody is set below the header. Up to there a range fills only its first column, so that a title stays one
	// cell and a name stays one column's.
	inBody bool
}

// leaveHeader ends the ranges that began above the data.
func (m *merges) leaveHeader() {
	m.active = nil
	m.inBody = true
}

// advance moves to a row, and returns how many of its cells the ranges cover.
func (m *merges) advance(line int, cells []string) (covered int) {
	m.active = slices.DeleteFunc(m.active, func(r mergedRange) bool { return r.bottom < line })
	for len(m.waiting) > 0 && m.waiting[0].top <= line {
		begun := m.waiting[0]
		m.waiting = m.waiting[1:]
		if begun.left < len(cells) {
			begun.value = cells[begun.left]
			m.active = append(m.active, begun)
		}
	}
	for _, r := range m.active {
		covered += 1 + max(0, r.right-r.left)
	}
	return covered
}

// fill returns that row with the values of the ranges that cover it. An empty row stays empty, since it is the lower
// half of the row above. So does a note that is all that its row holds.
func (m *merges) fill(line int, cells []string) []string {
	if len(m.active) == 0 || isBlank(cells) {
		return cells
	}
	isNote := len(m.active) == 1 && m.active[0].top == line && isBlank(cells[1:])
	for _, r := range m.active {
		right := r.right
		if !m.inBody || isNote {
			right = r.left
		}
		for len(cells) <= right {
			cells = append(cells, "")
		}
		for col := r.left; col <= right; col++ {
			cells[col] = r.value
		}
	}
	return cells
}
