package server

import (
	"encoding/json"
	"fmt"
	"math"
	"time"

	"github.com/edscore-go/edscore/dpa/predict"
	"github.com/edscore-go/edscore/internal/data/history"
)

// A moment is a time in JSON: a date with its time and zone, or a number of days from the start of a course.
type moment struct{ time time.Time }

func (m *moment) UnmarshalJSON(encoded []byte) error {
	if first := encoded[0]; first == '"' || first == 'n' { // a string, or null
		return m.time.UnmarshalJSON(encoded)
	}
	var days float64
	if err := json.Unmarshal(encoded, &days); err != nil {
		return wrongType[moment](encoded)
	}
	if math.Abs(days) >= history.LongestCourse {
		return fmt.Errorf("the time %g is no day of a course; write a date as 2026-03-01T09:30:00Z", days)
	}
	m.time = predict.Day(days)
	return nil
}

func (m moment) MarshalJSON() ([]byte, error) {
	if history.InCourseTime(m.time) {
		return json.Marshal(history.DayOf(m.time))
	}
	return m.time.MarshalJSON()
}

func (m moment) IsZero() bool { return m.time.IsZero() }
