package native

import (
	"fmt"
	"testing"

	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/native/kernel"
)

// BenchmarkLinear takes the three products of a layer on one thread, in BERT-base, MiniLM and the paper's DPA.
func BenchmarkLinear(b *testing.B) {
	for _, shape := range [][3]int{{1700, 768, 3072}, {1700, 1536, 384}, {4096, 128, 1024}, {96, 64, 256}} {
		l := NewLearner(kernel.Best(), 1)
		l.must(func(back *backend) {
			rows, inputs, outputs := shape[0], shape[1], shape[2]
			x, y := matrixOf(back.Full(1, rows, inputs)), matrixOf(back.Full(1, rows, outputs))
			w := matrixOf(l.Weight(make([]float32, outputs*inputs), []int{outputs, inputs}, false))
			for _, precision := range []ml.Precision{ml.FP32, ml.BF16} {
				back.product = productIn(precision, back.kernels)
				measure := func(name string, c kernel.Matrix, left, right factor) {
					b.Run(fmt.Sprint(precision, "/", shape, "/", name), func(b *testing.B) {
						for b.Loop() {
							back.multiply(c, zerosLike(c), left, right)
						}
						b.ReportMetric(float64(2*rows*inputs*outputs*b.N)/float64(b.Elapsed().Nanoseconds()), "GFLOP/s")
					})
				}
				measure("forward", y, of(x), of(w).T())
				measure("input", x, of(y), of(w))
				measure("weight", w, of(y).T(), of(x))
			}
		})
		l.Close()
	}
}
