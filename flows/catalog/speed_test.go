package catalog

import (
	"math/rand/v2"
	"testing"

	"github.com/causalflow/causalflow/flows"
)

var benchmarkSizes = []struct {
	name                       string
	dim, hidden, layers, batch int
}{
	{"one layer", 8, 64, 1, 256}, {"small", 2, 32, 3, 128}, {"medium", 8, 64, 5, 256}, {"large", 43, 256, 5, 512},
}

// benchmarkKinds gives task sixteen batches of rows, and reports the rows a second of the passes that it makes.
func benchmarkKinds(b *testing.B, passes int, task func(m *Model, x [][]float64, batch int) error) {
	for _, size := range benchmarkSizes {
		rng, x := rand.New(rand.NewPCG(1, 2)), make([][]float64, size.dim)
		for j := range x {
			for range 16 * size.batch {
				x[j] = append(x[j], rng.NormFloat64())
			}
		}
		for _, kind := range []string{"maf", "nsf", "nsf-coupling"} {
			b.Run(size.name+"/"+kind, func(b *testing.B) {
				m := mustBuild(b, Spec{Kind: kind, Dim: size.dim, Layers: size.layers, Hidden: []int{size.hidden, size.hidden}})
				for b.Loop() {
					if err := task(m, x, size.batch); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.N*passes*len(x[0]))/b.Elapsed().Seconds(), "rows/s")
			})
		}
	}
}

func BenchmarkTrain(b *testing.B) {
	const epochs = 4
	benchmarkKinds(b, epochs, func(m *Model, x [][]float64, batch int) error {
		_, err := m.Fit(b.Context(), x, nil, flows.Options{Epochs: epochs, Tuning: flows.Tuning{Batch: batch, LearningRate: 1e-3}})
		return err
	})
}

func BenchmarkDensity(b *testing.B) {
	benchmarkKinds(b, 1, func(m *Model, x [][]float64, _ int) error {
		_, err := m.LogDensity(b.Context(), x, nil)
		return err
	})
}

func BenchmarkSample(b *testing.B) {
	rng := rand.New(rand.NewPCG(3, 4))
	benchmarkKinds(b, 1, func(m *Model, x [][]float64, _ int) error {
		_, err := m.Sample(b.Context(), len(x[0]), nil, rng)
		return err
	})
}
