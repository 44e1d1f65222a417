package smooth

import (
	"math"
	"slices"

	"github.com/causalflow/causalflow/internal/simd"
)

// Real rows come in clumps: versions of one product, visits of one patient. They
// share both their inputs and much of their noise, which the evidence would take
// for fine detail in a curve.

const (
	// slicesPerStep cuts the range of a number finer than any shape can follow.
	slicesPerStep = 3
	sliceCount    = slicesPerStep * (knotCount - 1)
	// With fewer slices in use, the jumps between values may well be real.
	fewestSlices = 24
)

// measureClumps follows a step, and updates the excess of each input and term.
func (r *Regression) measureClumps() {
	if r.impartial {
		return
	}
	r.excess = make([]float64, len(r.inputs))
	for j, in := range r.inputs {
		r.excess[j] = in.excess(r.score, r.curvature)
	}
	if r.index != nil {
		r.excess[r.indexInput()] = slices.Max(r.excess) // it is made of the others
	}
	for _, b := range r.blocks {
		b.excess = r.excessOf(b.Factors)
	}
}

func (r *Regression) excessOf(factors []factor) (most float64) {
	for _, f := range factors {
		if f.Input < len(r.excess) {
			most = max(most, r.excess[f.Input])
		}
	}
	return most
}

// excess returns how much more the residuals' averages over thin slices of the
// input vary than those of independent rows would: the design effect less one,
// or zero where that could be chance. Each slice is set against its two
// neighbours, so a curve that the fit lacks does not count.
func (in *Input) excess(score, curvature []float64) float64 {
	if in.Levels > 0 || in.distinct < fewestSlices {
		return 0
	}
	all := in.sliced(score, curvature)
	if len(all) < fewestSlices {
		return 0
	}
	// Sizes and not squares, so that a step or an outlier counts for little.
	size, count := 0.0, float64(len(all)-2)
	for k, s := range all[1 : len(all)-1] {
		left, right := all[k], all[k+2]
		jump := s.pull/s.mass - (left.pull/left.mass+right.pull/right.mass)/2
		variance := (1/s.mass + (1/left.mass+1/right.mass)/4) * dispersion(all, k+1)
		size += math.Abs(jump) / math.Sqrt(variance) / count
	}
	effect := size * size * math.Pi / 2
	if standardError := 2 / math.Sqrt(count); !(effect > 1+2.5*standardError) {
		return 0
	}
	return effect - 1
}

// A slice sums the score, its square and the curvature of some neighbouring rows.
type slice struct{ pull, squares, mass float64 }

func (s *slice) add(other slice) {
	s.pull, s.squares, s.mass = s.pull+other.pull, s.squares+other.squares, s.mass+other.mass
}

// dispersion is how much noisier than the fit expects the rows around slice k
// are, so that noise of varying size does not pass for clumps.
func dispersion(all []slice, k int) float64 {
	const reach = 8
	var near slice
	for _, s := range all[max(k-reach, 0):min(k+reach+1, len(all))] {
		near.add(s)
	}
	return max(near.squares/near.mass, 1)
}

// sliced cuts the rows into slices. Light ones join their neighbours, since a
// clump that is cut in two would look smooth.
func (in *Input) sliced(score, curvature []float64) (all []slice) {
	fine := make([]slice, sliceCount)
	for i, x := range in.data {
		k := interval(in.Knots, x)
		place := float64(k) + (x-in.Knots[k])/(in.Knots[k+1]-in.Knots[k])
		fine[min(max(int(place*slicesPerStep), 0), sliceCount-1)].add(slice{score[i], score[i] * score[i], curvature[i]})
	}
	var joined slice
	lightest := simd.Sum(curvature) / sliceCount
	for _, s := range fine {
		joined.add(s)
		if joined.mass > lightest {
			all, joined = append(all, joined), slice{}
		}
	}
	return all
}
