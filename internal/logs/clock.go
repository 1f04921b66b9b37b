package logs

import "time"

// sitting is the shortest break that counts. Many logs stamp an answer when it is given, so a shorter gap would tell
// how long the student took over the very answer that is being predicted.
const sitting = 10 * time.Minute

// Clock counts the seconds since a student's first interaction. It stands still for one that has no time.
type Clock struct {
	Latest  time.Time `json:"latest,omitzero"`
	Elapsed float64   `json:"elapsed"`
}

// gapTo is zero unless the time is known to be after the latest.
func (c *Clock) gapTo(t time.Time) time.Duration {
	if t.IsZero() || c.Latest.IsZero() {
		return 0
	}
	return max(0, t.Sub(c.Latest))
}

// Asking returns the reading at a moment of asking, which may be zero for just after the latest interaction.
func (c *Clock) Asking(t time.Time) float64 {
	if gap := c.gapTo(t); gap >= sitting {
		return c.Elapsed + gap.Seconds()
	}
	return c.Elapsed
}

// Advance takes an interaction's time, and returns the reading then.
func (c *Clock) Advance(t time.Time) float64 {
	c.Elapsed += c.gapTo(t).Seconds()
	if t.After(c.Latest) {
		c.Latest = t.UTC()
	}
	return c.Elapsed
}
