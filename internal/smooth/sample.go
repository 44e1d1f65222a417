package smooth

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/causalflow/causalflow/internal/simd"
)

// A sample is the rows to fit.
type sample struct {
	y, weights []float64
	inputs     []*Input
	total      float64
}

func newSample(y []float64, inputs []*Input, weights []float64) sample {
	if weights == nil {
		weights = slices.Repeat([]float64{1}, len(y))
	}
	return sample{y, weights, inputs, simd.Sum(weights)}
}

// thinned returns a random part of a sample with well over the given number of
// rows. It keeps the extremes of the response, so that a warp spans them.
func (s sample) thinned(size int) sample {
	if 2*len(s.y) <= 3*size {
		return s
	}
	weighty := 0
	for _, weight := range s.weights {
		if weight > 0 {
			weighty++
		}
	}
	extremes := []int{floats.MinIdx(s.y), floats.MaxIdx(s.y)}
	var rows []int
	rng, share := rand.New(rand.NewPCG(0, 0)), float64(size)/float64(weighty)
	for i, weight := range s.weights {
		if weight > 0 && rng.Float64() < share || i == extremes[0] || i == extremes[1] {
			rows = append(rows, i)
		}
	}
	return s.take(rows)
}

func (s sample) take(rows []int) sample {
	pick := func(column []float64) []float64 {
		picked := make([]float64, len(rows))
		for k, i := range rows {
			picked[k] = column[i]
		}
		return picked
	}
	inputs := make([]*Input, len(s.inputs))
	for j, in := range s.inputs {
		inputs[j] = in.on(pick(in.data))
	}
	return newSample(pick(s.y), inputs, pick(s.weights))
}
