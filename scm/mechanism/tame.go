package mechanism

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/causalflow/causalflow/internal/simd"
)

// tamed returns the child's values as a density should be fitted to them.
func tamed(child Column) []float64 {
	const probes = 1000
	var sample []float64
	for i := 0; i < len(child.Data); i += len(child.Data)/probes | 1 {
		sample = append(sample, child.Data[i])
	}
	slices.Sort(sample)
	few := min(max(2, len(sample)/500), (len(sample)-1)/3)
	low, high := sample[few], sample[len(sample)-1-few]
	floor, ceiling := -fence(child.Data, -1, -high, -low), fence(child.Data, 1, low, high)
	if floats.Min(child.Data) < floor || floats.Max(child.Data) > ceiling {
		child.Data = slices.Clone(child.Data)
		simd.Clamp(child.Data, child.Data, floor, ceiling)
		simd.Clamp(sample, sample, floor, ceiling)
	}
	return blunted(child, sample)
}

// fence returns where to hold the values, times sign, that lie above a gap a
// hundred times the range of all below. They stay outliers, but no longer set
// the units in which every other row is a rounding error.
func fence(values []float64, sign, low, high float64) float64 {
	var tail []float64
	for _, v := range values {
		if sign*v > high {
			tail = append(tail, sign*v)
		}
	}
	slices.Sort(tail)
	for _, v := range tail {
		if span := high - low; span > 0 && v-high > 100*span {
			return high + 10*span
		}
		high = v
	}
	return math.Inf(1)
}

// blunted spreads each value that is common in the sorted sample over a narrow
// range around it. Left as it is, such a spike has an unbounded density, and a
// flexible fit would give up all other rows to sharpen it.
func blunted(child Column, sample []float64) []float64 {
	const leastShare = 0.03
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
