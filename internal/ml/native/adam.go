package native

import (
	"math"

	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/native/kernel"
)

// Step implements [ml.Learner].
func (l *Learner) Step(adam ml.Adam, updates []ml.Update) {
	l.must(func(b *backend) {
		norm, scale := b.gradientNorm(updates), 1.0
		if adam.Clip > 0 {
			scale = min(1, adam.Clip/(norm+ml.ClipMargin))
		}
		for _, u := range updates {
			step, w := stepOf(adam, u, scale), u.Weight.(*tensor)
			b.inRuns(w.matrix, func(r run) {
				first, second := r.of(matrixOf(u.First)), r.of(matrixOf(u.Second))
				b.kernels.Adam(r.of(w.matrix), first, second, r.of(w.gradient.matrix), step)
			})
		}
		l.outcomes = append(l.outcomes, ml.Outcome{Losses: l.losses, Norm: float32(norm)})
	})
}

func (b *backend) gradientNorm(updates []ml.Update) float64 {
	var sum float64
	for _, u := range updates {
		gradient := u.Weight.(*tensor).gradient.matrix
		squares := b.Matrix(1, gradient.Rows).Row(0)
		b.inRuns(gradient, func(r run) { b.kernels.Dots(squares[r.first:], r.of(gradient), r.of(gradient)) })
		sum += float64(total(squares))
	}
	return math.Sqrt(sum)
}

func stepOf(adam ml.Adam, u ml.Update, scale float64) kernel.AdamStep {
	firstBias := 1 - math.Pow(adam.Beta1, float64(u.Step))
	secondBias := math.Sqrt(1 - math.Pow(adam.Beta2, float64(u.Step)))
	return kernel.AdamStep{
		Scale:   float32(scale),
		Keep:    float32(1 - u.Rate*u.Decay),
		Beta1:   float32(adam.Beta1),
		Beta2:   float32(adam.Beta2),
		Rest1:   float32(1 - adam.Beta1),
		Rest2:   float32(1 - adam.Beta2),
		Rate:    float32(u.Rate * secondBias / firstBias),
		Epsilon: float32(adam.Epsilon * secondBias),
	}
}
