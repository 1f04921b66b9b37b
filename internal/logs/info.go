package logs

import (
	"slices"

	"github.com/edscore-go/edscore/internal/ml"
)

// Info describes an open model.
type Info struct {
	// Version changes with anything that could change an estimate.
	Version string `json:"version"`
	// Features names what it reads of an interaction, and Exercises counts those that training met.
	Features  []string `json:"features"`
	Exercises int      `json:"exercises"`
	// Encoder is the kind of network, and Members the number of networks. Layers and Hidden are the depth and the
	// width of each.
	Encoder string `json:"encoder"`
	Members int    `json:"members"`
	Layers  int    `json:"layers"`
	Hidden  int    `json:"hidden"`
	// MaxLength is the most interactions that are read of a history.
	MaxLength int `json:"max_length"`
	// Level is the share of true scores that its intervals should hold.
	// Range is the lowest and highest score, if known.
	Level float64   `json:"level"`
	Range []float64 `json:"range,omitempty"`
	// Outcomes names what it predicts, unless that is one thing with no name. The fields above describe the first.
	Outcomes []string `json:"outcomes,omitempty"`
	// YesNo is set if its predictions are the probability of a yes.
	YesNo bool `json:"yes_no,omitempty"`
	// CourseTime is set if it takes times as days of a course, and not as dates.
	CourseTime bool `json:"course_time,omitempty"`
	// Profile names what it reads of a student besides the log.
	Profile []string `json:"profile,omitempty"`
	// NextAnswer is set if it predicts the next answer. If that is all that it predicts, Members is 0.
	NextAnswer bool       `json:"next_answer,omitempty"`
	Runtime    ml.Runtime `json:"runtime"`
}

// Info describes the model.
func (s *Service) Info() Info {
	m := s.model
	tower, inputs := m.Tower, m.Inputs
	if len(m.Members) == 0 {
		tower, inputs = m.Next.Tower, m.Next.Inputs
	}
	return Info{
		Version:    m.Stored.Version,
		CourseTime: m.CourseTime,
		Features:   slices.Clone(inputs),
		Exercises:  len(m.Codebook.Exercises),
		Encoder:    tower.Encoder,
		Members:    len(m.Members),
		Layers:     tower.Layers,
		Hidden:     tower.Hidden,
		MaxLength:  m.Window - 1,
		Level:      m.Calibration.Level,
		Range:      slices.Clone(m.Calibration.Range),
		Outcomes:   m.outcomeNames(),
		YesNo:      m.YesNo,
		Profile:    m.Extras.ProfileNames(),
		NextAnswer: m.Next != nil,
		Runtime:    s.device.Runtime(),
	}
}
