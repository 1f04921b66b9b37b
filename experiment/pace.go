package experiment

import (
	"fmt"
	"log/slog"
	"time"

	"github.com/edscore-go/edscore/training"
)

// pace counts the positions that a run has trained on, and says once how long the rest will take.
type pace struct {
	logger *slog.Logger
	// planned is the number of positions that the whole run will train on.
	planned float64
	// tokens has, by a stage's ID, the positions that each rank has trained on.
	tokens map[string][]int64
	// running has the stages that are taking steps now, by their IDs.
	running   map[string]stageStart
	estimated bool
}

// stageStart is the first step of a stage that this process took.
type stageStart struct {
	time   time.Time
	tokens int64
}

func newPace(work map[string]float64, logger *slog.Logger) *pace {
	p := &pace{logger: logger, tokens: map[string][]int64{}, running: map[string]stageStart{}}
	for _, positions := range work {
		p.planned += positions
	}
	return p
}

func (p *pace) add(report training.Progress) {
	p.tokens[report.ID] = report.RankTokens
	start, started := p.running[report.ID]
	switch {
	case report.Done:
		delete(p.running, report.ID)
	case report.Replayed || report.Frozen: // these say nothing of the pace
	case !started:
		p.running[report.ID] = stageStart{time: time.Now(), tokens: report.Tokens}
	case !p.estimated:
		p.estimate(time.Since(start.time), report.Tokens-start.tokens)
	}
}

// estimate says how long the run will take, once a stage has kept up its pace for a few seconds.
func (p *pace) estimate(elapsed time.Duration, tokens int64) {
	if elapsed < 3*time.Second || tokens == 0 || p.planned == 0 {
		return
	}
	p.estimated = true
	left := p.planned
	for _, rank := range p.ranks() {
		left -= float64(rank.Tokens)
	}
	perMinute := float64(len(p.running)) * float64(tokens) / elapsed.Minutes()
	minutes := max(1, left/perMinute)
	amount := fmt.Sprintf("%.0f min", minutes)
	if minutes >= 120 {
		amount = fmt.Sprintf("%.1f hours", minutes/60)
	}
	p.logger.Info("at this pace the whole run takes about " + amount + " more")
}

// ranks adds up what each rank has trained on. A stage that arms share counts once.
func (p *pace) ranks() []rank {
	var ranks []rank
	for _, stage := range p.tokens {
		for i, tokens := range stage {
			if i == len(ranks) {
				ranks = append(ranks, rank{Rank: i})
			}
			ranks[i].Tokens += tokens
		}
	}
	return ranks
}
