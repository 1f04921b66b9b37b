package predict

import (
	"slices"

	"github.com/edscore-go/edscore/internal/logs"
)

// Info describes an open model.
type Info struct {
	// Version changes with anything that could change an estimate.
	Version string `json:"version"`
	// Features names what it reads of an interaction, and Exercises counts those that training met.
	Features  []string `json:"features"`
	Exercises int      `json:"exercises"`
	// Encoder is the kind of network, or empty for a saved baseline. Layers and Hidden are its depth and its width.
	// Members is the number of models whose predictions are averaged, which is 1 unless the model is an older one.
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
	// CourseTime is set if it takes times from [Day], and not as dates.
	CourseTime bool `json:"course_time,omitempty"`
	// Profile names what it reads of a student besides the log.
	Profile []string `json:"profile,omitempty"`
	// NextAnswer is set if it predicts the next answer. If that is all that it predicts, Members is 0.
	NextAnswer bool `json:"next_answer,omitempty"`
	// Skills counts the parts whose mastery a session gives.
	Skills  int     `json:"skills,omitempty"`
	Runtime Runtime `json:"runtime"`
}

// Info describes the model, and where it runs.
func (p *Predictor) Info() Info {
	m := p.service.Model()
	info := Info{
		Version:    m.Stored.Version,
		Exercises:  len(m.Codebook.Exercises),
		MaxLength:  m.Window - 1,
		Outcomes:   m.OutcomeNames(),
		NextAnswer: m.Next != nil,
		Runtime:    Runtime(p.service.Runtime()),
	}
	if m.Curriculum != nil {
		info.Skills = len(m.Curriculum.Samples)
	}
	if len(m.Outcomes) == 0 {
		info.describe(m.Next.Encoding)
		return info
	}
	first := m.Outcomes[0]
	info.describe(first.Encoding)
	info.Members = len(first.Members)
	info.Level = first.Calibration.Level
	info.Range = slices.Clone(first.Calibration.Range)
	info.YesNo = first.Target().IsProbability()
	info.CourseTime = first.CourseTime
	info.Profile = first.Extras.ProfileNames()
	return info
}

func (info *Info) describe(e logs.Encoding) {
	info.Features = slices.Clone(e.Inputs)
	info.Encoder = e.Tower.Encoder
	info.Layers = e.Tower.Layers
	info.Hidden = e.Tower.Hidden
}

// Runtime says where and how a model runs.
type Runtime struct {
	// Device is "cpu" or "cuda:N", and Precision is "fp32", "int8" or "bf16".
	Device    string `json:"device"`
	Precision string `json:"precision"`
	// Kernels names the instructions in use, such as "avx2" or "neon-dotprod".
	Kernels string `json:"kernels"`
	// Threads is the most that compute at once.
	Threads int `json:"threads"`
}
