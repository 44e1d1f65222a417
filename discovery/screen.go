package discovery

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/causalflow/causalflow/discovery/internal/search"
	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/internal/indep"
	"github.com/causalflow/causalflow/internal/simd"
	"github.com/causalflow/causalflow/scm/mechanism"
)

// suspicious is how many standard deviations a test must exceed its mean by,
// for a further parent to be worth a fit.
const suspicious = 2.5

// A screen picks the variables that are worth trying as further parents.
type screen struct {
	*fitter
	sides    memo[int, *indep.Side]
	suspects memo[equationKey, []int]
	// lines has a row for each variable: its standardised values, with zero for a
	// missing one and for a category. gram has their products.
	lines, gram simd.Matrix[float64]
}

func newScreen(f *fitter) *screen {
	count := len(f.variables)
	s := &screen{
		fitter: f,
		lines:  simd.Dense(make([]float64, count*f.rows), count, f.rows),
		gram:   simd.Dense(make([]float64, count*count), count, count),
	}
	for j, v := range f.variables {
		for i, x := range v.Data {
			if v.Type != mechanism.Unordered && !math.IsNaN(x) {
				s.lines.Row(j)[i] = x
			}
		}
	}
	simd.AddMatMulNT(s.gram, s.lines, s.lines)
	return s
}

// Suspects implements [search.Judge], with the variables on which the child's
// noise still seems to depend.
func (s *screen) Suspects(g search.Graph, child int) []int {
	e := s.equationOf(g, child)
	return s.suspects.get(e.key(), func() (suspects []int) {
		noise := s.noise(e)
		side, strengths := indep.Numbers(noise...), s.partials(noise, e.parents)
		for v := range s.variables {
			if v == child || e.parents.Has(v) {
				continue
			}
			test := indep.Test(side, s.sides.get(v, func() *indep.Side { return s.side(v) }))
			strengths[v] = max(strengths[v], test.Z)
			if strengths[v] > suspicious {
				suspects = append(suspects, v)
			}
		}
		slices.SortStableFunc(suspects, func(a, b int) int { return cmp.Compare(strengths[b], strengths[a]) })
		return suspects
	})
}

// partials tests the noise's correlation with each variable, given the parents.
// That finds a cause which the parents nearly duplicate, and so hide from a test of independence.
func (s *screen) partials(noise [][]float64, parents search.Set) []float64 {
	strengths := make([]float64, len(s.variables))
	if len(noise) != 1 || len(parents) == 0 {
		return strengths
	}
	e := slices.Clone(noise[0])
	for i, value := range e {
		if math.IsNaN(value) {
			e[i] = 0
		}
	}
	among, pulls := mat.NewSymDense(len(parents), nil), make([]float64, len(s.variables))
	for v := range pulls {
		pulls[v] = simd.Dot(e, s.lines.Row(v))
	}
	for a, p := range parents {
		for b, product := range array.Pick(s.gram.Row(p), parents) {
			among.SetSym(a, b, product)
		}
		among.SetSym(a, a, among.At(a, a)+1e-3)
	}
	var factors mat.Cholesky
	if !factors.Factorize(among) {
		return strengths
	}
	variance := simd.Dot(e, e) / float64(len(e))
	for v := range strengths {
		products := array.Pick(s.gram.Row(v), parents)
		var slopes mat.VecDense
		_ = factors.SolveVecTo(&slopes, mat.NewVecDense(len(parents), products)) // it only warns of rounding
		pull := pulls[v] - simd.Dot(slopes.RawVector().Data, array.Pick(pulls, parents))
		left := s.gram.Row(v)[v] - simd.Dot(slopes.RawVector().Data, products)
		strengths[v] = (pull*pull/max(left*variance, 1e-9) - 1) / math.Sqrt2
	}
	return strengths
}
