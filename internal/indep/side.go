package indep

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/internal/simd"
)

const (
	cosines    = 6  // features of a number
	indicators = 32 // most features of a category; further levels share them
	crossed    = 8  // most columns whose joint effects are looked for
)

// A Column is one variable. A NaN is missing, and tells the test nothing.
type Column struct {
	Values []float64
	// Unordered marks the values as the codes of a category.
	Unordered bool
}

// A Side is a group of columns made ready for any number of tests.
type Side struct {
	features [][]float64 // centred
	traces   [3]float64  // of the first three powers of the features' Gram matrix
}

// Numbers returns the side made of the given numeric columns.
func Numbers(values ...[]float64) *Side {
	columns := make([]Column, len(values))
	for j, v := range values {
		columns[j].Values = v
	}
	return NewSide(columns...)
}

// NewSide returns the side made of the given columns, which weigh equally.
func NewSide(columns ...Column) *Side {
	s := new(Side)
	var leading [][]float64
	for _, c := range columns {
		runs := ties(c.Values)
		if len(runs) < 2 {
			continue
		}
		expand := rankFeatures
		if c.Unordered {
			expand = levelFeatures
		}
		present := slices.Concat(runs...)
		features := expand(runs, len(present), len(c.Values))
		for _, f := range features {
			mean := simd.Sum(f) / float64(len(present))
			for _, i := range present {
				f[i] -= mean
			}
		}
		s.add(features, 1)
		leading = append(leading, features[0])
	}
	// Products find a dependence on two columns that neither shows alone.
	leading = leading[:min(len(leading), crossed)]
	for j, f := range leading {
		for _, g := range leading[:j] {
			product := floats.MulTo(make([]float64, len(f)), f, g)
			floats.AddConst(-simd.Sum(product)/float64(len(f)), product)
			s.add([][]float64{product}, 0.25)
		}
	}
	if len(s.features) > 0 {
		first := gram(s.features)
		var second, third mat.Dense
		second.Mul(first, first)
		third.Mul(&second, first)
		s.traces = [3]float64{first.Trace(), second.Trace(), third.Trace()}
	}
	return s
}

// add takes in a block of centred features, with its Gram matrix scaled to the given norm.
func (s *Side) add(block [][]float64, norm float64) {
	size := mat.Norm(gram(block), 2)
	if size < 1e-20 { // the product of a binary column with its copy
		return
	}
	for _, f := range block {
		floats.Scale(math.Sqrt(norm/size), f)
	}
	s.features = append(s.features, block...)
}

func gram(features [][]float64) *mat.SymDense {
	g := mat.NewSymDense(len(features), nil)
	for j, f := range features {
		for k := range j + 1 {
			g.SetSym(j, k, simd.Dot(f, features[k]))
		}
	}
	return g
}

// ties groups the rows that have a value by that value, in ascending order.
func ties(values []float64) (runs [][]int) {
	type entry struct {
		value float64
		row   int
	}
	entries := make([]entry, 0, len(values))
	for i, v := range values {
		if !math.IsNaN(v) {
			entries = append(entries, entry{v, i})
		}
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.value, b.value) })
	order, start := make([]int, len(entries)), 0
	runs = make([][]int, 0, len(entries))
	for i, e := range entries {
		order[i] = e.row
		if i+1 == len(entries) || entries[i+1].value != e.value {
			runs, start = append(runs, order[start:i+1]), i+1
		}
	}
	return runs
}

// rankFeatures returns cosines of the mid-ranks, the quicker ones damped.
func rankFeatures(runs [][]int, present, rows int) [][]float64 {
	features := array.Zeros(min(cosines, len(runs)-1), rows)
	below := 0
	for _, run := range runs {
		first := math.Cos(math.Pi * (float64(below) + float64(len(run))/2) / float64(present))
		previous, current := 1.0, first
		for _, f := range features {
			for _, i := range run {
				f[i] = current
			}
			previous, current = current, 2*first*current-previous
		}
		below += len(run)
	}
	for k, f := range features {
		floats.Scale(1/math.Sqrt(float64(k+1)), f)
	}
	return features
}

// levelFeatures returns indicators of the levels, the commonest first.
func levelFeatures(runs [][]int, _, rows int) [][]float64 {
	slices.SortStableFunc(runs, func(a, b []int) int { return cmp.Compare(len(b), len(a)) })
	features := array.Zeros(min(indicators, len(runs)), rows)
	for level, run := range runs {
		for _, i := range run {
			features[level%indicators][i] = 1
		}
	}
	return features
}
