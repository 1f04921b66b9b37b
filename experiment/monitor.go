package experiment

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/edscore-go/edscore/training"
)

// curve is a stage's learning curve.
type curve struct {
	stage  string
	points []training.Point
}

// monitor follows a run's progress: it writes metrics.jsonl, counts tokens and estimates the time.
type monitor struct {
	options RunOptions
	// file starts afresh, since a resumed run replays the points that its checkpoints hold.
	file *os.File
	err  error
	// tokens has what each distinct stage has trained on in each rank, and planned what all of them will.
	tokens  map[string][]int64
	planned float64
	// The pace is measured from the first step that this process takes.
	since     time.Time
	sinceID   string
	sinceDone int64
	estimated bool
}

func newMonitor(path string, work map[string]float64, o RunOptions) (*monitor, error) {
	file, err := os.Create(path)
	m := &monitor{options: o, file: file, tokens: map[string][]int64{}}
	for _, tokens := range work {
		m.planned += tokens
	}
	return m, err
}

func (m *monitor) close() error { return errors.Join(m.err, m.file.Close()) }

func (m *monitor) ranks() (ranks []rank) {
	for _, stage := range m.tokens {
		for i, n := range stage {
			if i == len(ranks) {
				ranks = append(ranks, rank{Rank: i})
			}
			ranks[i].Tokens += n
		}
	}
	return ranks
}

func (m *monitor) total() (tokens int64) {
	for _, r := range m.ranks() {
		tokens += r.Tokens
	}
	return tokens
}

// watch returns the progress callback for one repeat of an arm, which adds to its curves.
func (m *monitor) watch(arm string, repeat int, curves *[]curve) func(training.Progress) {
	return func(p training.Progress) {
		m.tokens[p.ID] = p.RankTokens
		if p.Point != nil {
			if n := len(*curves); n == 0 || (*curves)[n-1].stage != p.Stage {
				*curves = append(*curves, curve{stage: p.Stage})
			}
			last := &(*curves)[len(*curves)-1]
			last.points = append(last.points, *p.Point)
			m.err = cmp.Or(m.err, json.NewEncoder(m.file).Encode(struct {
				Arm    string `json:"arm"`
				Repeat int    `json:"repeat,omitempty"`
				Stage  string `json:"stage"`
				*training.Point
			}{arm, repeat, p.Stage, p.Point}))
		}
		if !p.Replayed && !p.Frozen && !m.estimated {
			m.estimate(p)
		}
		if m.options.Progress != nil {
			m.options.Progress(arm, p)
		}
	}
}

// estimate says how long the run will take, once a stage has kept up its pace for a few seconds.
func (m *monitor) estimate(p training.Progress) {
	if p.ID != m.sinceID {
		m.since, m.sinceID, m.sinceDone = time.Now(), p.ID, p.Tokens
	}
	elapsed := time.Since(m.since)
	if elapsed < 3*time.Second || p.Tokens == m.sinceDone || m.planned == 0 {
		return
	}
	m.estimated = true
	minutes := elapsed.Minutes() * max(0, m.planned-float64(m.total())) / float64(p.Tokens-m.sinceDone)
	amount := fmt.Sprintf("%.0f min", max(1, minutes))
	if minutes >= 120 {
		amount = fmt.Sprintf("%.1f hours", minutes/60)
	}
	m.options.Logger.Info("at this pace the whole run takes about " + amount + " more")
}
