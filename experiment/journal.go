package experiment

import (
	"github.com/edscore-go/edscore/internal/study/evidence"
	"github.com/edscore-go/edscore/training"
)

// journal is what a job reported while it trained.
type journal struct {
	// Reports has only those that have a point or end a stage.
	Reports  []training.Progress
	Warnings []string
}

func (j *journal) add(p training.Progress) {
	if p.Point != nil || p.Done {
		j.Reports = append(j.Reports, p)
	}
}

// curves returns each stage's points.
func (j *journal) curves() []evidence.Curve {
	var curves []evidence.Curve
	for _, p := range j.Reports {
		if p.Point == nil {
			continue
		}
		if len(curves) == 0 || curves[len(curves)-1].Stage != p.Stage {
			curves = append(curves, evidence.Curve{Stage: p.Stage, ID: p.ID})
		}
		curve := &curves[len(curves)-1]
		curve.Points = append(curve.Points, evidence.Point{Point: *p.Point, Metrics: p.Metrics})
	}
	return curves
}
