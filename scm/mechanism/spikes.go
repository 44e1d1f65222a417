package mechanism

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// blunted returns the child's values with each one that many rows share spread
// over a narrow range around it. Left as it is, such a spike has an unbounded
// density, and a flexible fit would give up all other rows to sharpen it.
func blunted(child Column) []float64 {
	const probes, leastShare = 1000, 0.03
	var sample []float64
	for i := 0; i < len(child.Data); i += len(child.Data)/probes | 1 {
		sample = append(sample, child.Data[i])
	}
	slices.Sort(sample)
	values, sd := child.Data, stat.StdDev(sample, nil)
	for from, to := 0, 0; from < len(sample); from = to {
		spike := sample[from]
		for to < len(sample) && sample[to] == spike {
			to++
		}
		share := float64(to-from) / float64(len(sample))
		if share < leastShare || to-from < 10 {
			continue
		}
		width := sd * share / 2
		if child.Type != Continuous {
			width = min(width, spike-child.Low)
		}
		if child.Type == Bounded {
			width = min(width, child.High-spike)
		}
		values = spreadOut(values, spike, width)
	}
	return values
}

// spreadOut returns a copy in which the spike's rows are moved by steps of the
// golden ratio, which fill the width evenly.
func spreadOut(values []float64, spike, width float64) []float64 {
	values, phase := slices.Clone(values), 0.5
	for i, v := range values {
		if v == spike {
			_, phase = math.Modf(phase + math.Phi)
			values[i] += width * (phase - 0.5)
		}
	}
	return values
}
