package flowtest

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/ad"
)

// step is that of the central differences: larger for a flow that is only as exact as its solver.
func (s *suite) step() float64 { return max(1e-6, s.Tolerance) }

func (s *suite) differenceTolerance() float64 { return max(1e-5, 10*s.Tolerance) }

func (s *suite) toNoise(t *testing.T, x [][]float64) (noise [][]float64, logDet []float64) {
	t.Helper()
	noise, logDet, err := s.flow.ToNoise(t.Context(), x, s.given)
	must(t, err)
	return noise, logDet
}

func (s *suite) roundTrip(t *testing.T) {
	noise, logDet := s.toNoise(t, s.x)
	tape := ad.NewTape(ad.Float64)
	x, back, err := s.flow.Inverse(load(tape, noise), load(tape, s.given))
	must(t, err)
	agree(t, "the inverse of the forward map", x.Values(), slices.Concat(s.x...), s.Tolerance)
	agree(t, "the inverse's negated log-determinant", back.Neg().Values(), logDet, 10*s.Tolerance)
}

func (s *suite) logDeterminant(t *testing.T) {
	dim := s.flow.Dim()
	jacobians := make([]*mat.Dense, rows)
	for i := range jacobians {
		jacobians[i] = mat.NewDense(dim, dim, nil)
	}
	for j := range dim {
		moved := func(by float64) [][]float64 {
			x := slices.Clone(s.x)
			x[j] = slices.Clone(x[j])
			floats.AddConst(by, x[j])
			noise, _ := s.toNoise(t, x)
			return noise
		}
		above, below := moved(s.step()), moved(-s.step())
		for k := range dim {
			for i, jacobian := range jacobians {
				jacobian.Set(k, j, (above[k][i]-below[k][i])/(2*s.step()))
			}
		}
	}
	want := make([]float64, rows)
	for i, jacobian := range jacobians {
		want[i], _ = mat.LogDet(jacobian)
	}
	_, got := s.toNoise(t, s.x)
	agree(t, "the log-determinant", got, want, s.differenceTolerance())
}

func (s *suite) singlePrecision(t *testing.T) {
	wantNoise, want := s.toNoise(t, s.x)
	s.flow.Precision = ad.Float32
	defer func() { s.flow.Precision = ad.Float64 }()
	noise, got := s.toNoise(t, s.x)
	x, err := s.flow.FromNoise(t.Context(), wantNoise, s.given)
	must(t, err)
	tolerance := max(2e-3, s.differenceTolerance())
	agree(t, "the noise", slices.Concat(noise...), slices.Concat(wantNoise...), tolerance)
	agree(t, "the log-determinant", got, want, tolerance)
	agree(t, "the inverse", slices.Concat(x...), slices.Concat(s.x...), tolerance)
}

// integral uses the midpoint rule in asinh x, which reaches far into the tails.
func (s *suite) integral(t *testing.T) {
	dim := s.flow.Dim()
	if dim > 2 || s.Grid < 0 {
		return
	}
	const reach = 5.0
	side := cmp.Or(s.Grid, []int{4000, 160}[dim-1])
	points := int(math.Pow(float64(side), float64(dim)))
	x, volume := make([][]float64, dim), slices.Repeat([]float64{1}, points)
	for i := range points {
		for j, index := range []int{i % side, i / side}[:dim] {
			u := reach * (float64(2*index+1)/float64(side) - 1)
			x[j] = append(x[j], math.Sinh(u))
			volume[i] *= math.Cosh(u) * 2 * reach / float64(side)
		}
	}
	var given [][]float64
	for _, column := range s.given {
		given = append(given, slices.Repeat(column[:1], points))
	}
	logDensity, err := s.flow.LogDensity(t.Context(), x, given)
	must(t, err)
	var total float64
	for i, v := range logDensity {
		total += math.Exp(v) * volume[i]
	}
	agree(t, "the integral of the density", []float64{total}, []float64{1}, 0.005)
}

func (s *suite) saveAndLoad(t *testing.T, fresh *flows.Flow) {
	ad.Restore(fresh.Params(), ad.Flatten(s.flow.Params()))
	want, err := s.flow.LogDensity(t.Context(), s.x, s.given)
	must(t, err)
	got, err := fresh.LogDensity(t.Context(), s.x, s.given)
	must(t, err)
	agree(t, "the log-density of the copy", got, want, 0)
}
