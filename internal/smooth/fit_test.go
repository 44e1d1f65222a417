package smooth

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
)

var everything = Options{Curves: true, Interactions: true, Scale: true, Index: true, Warp: true, Noise: Learned}

func mustFit(t testing.TB, y []float64, opts Options, columns ...[]float64) Estimate {
	t.Helper()
	inputs := make([]*Input, len(columns))
	for j, x := range columns {
		inputs[j] = Numbers(x)
	}
	estimate, err := Fit(t.Context(), y, inputs, opts)
	if err != nil {
		t.Fatal(err)
	}
	return estimate
}

func TestEvidenceIgnoresUnitsAndOrder(t *testing.T) {
	const rows = 600
	rng := rand.New(rand.NewPCG(5, 1))
	a, b := column(rows, func(int) float64 { return rng.ExpFloat64() }), normals(rng, rows)
	y := column(rows, func(i int) float64 { return math.Sin(a[i]) + b[i] + math.Exp(b[i]/3)*rng.ExpFloat64()/3 })
	want := mustFit(t, y, everything, a, b).Evidence
	changed := func(x []float64, scale, shift float64) []float64 {
		return column(rows, func(i int) float64 { return scale*x[rows-1-i] + shift })
	}
	got := mustFit(t, changed(y, -1e6, 1e9), everything, changed(b, 1e-4, 0), changed(a, -1e6, 1e9)).Evidence + rows*math.Log(1e6)
	if math.Abs(got-want) > 0.05 {
		t.Errorf("evidence %g, want %g", got, want)
	}
}

func TestEvidencePrefersTheTrueParents(t *testing.T) {
	const rows = 500
	rng := rand.New(rand.NewPCG(6, 1))
	a, idle := normals(rng, rows), normals(rng, rows)
	y := column(rows, func(i int) float64 { return a[i]*a[i]/2 + rng.NormFloat64() })
	none, right, extra := mustFit(t, y, everything), mustFit(t, y, everything, a), mustFit(t, y, everything, a, idle)
	if right.Evidence < none.Evidence+30 || right.Evidence < extra.Evidence {
		t.Errorf("evidence %g, beside %g with no parent and %g with an idle one", right.Evidence, none.Evidence, extra.Evidence)
	}
}

func TestAFastWaveIsFollowed(t *testing.T) {
	const rows = 1000
	rng := rand.New(rand.NewPCG(10, 1))
	x := column(rows, func(int) float64 { return rng.Float64() })
	truth := column(rows, func(i int) float64 { return math.Sin(40 * x[i]) })
	y, got := column(rows, func(i int) float64 { return truth[i] + rng.NormFloat64()/2 }), make([]float64, rows)
	mustFit(t, y, everything, x).Model.Given([][]float64{x}, rows).Mean(got)
	if rms(got, truth) > 0.12 {
		t.Errorf("error %g", rms(got, truth))
	}
}

func TestAWeightCountsAsRepeatedRows(t *testing.T) {
	const rows = 300
	rng := rand.New(rand.NewPCG(7, 1))
	x := normals(rng, rows)
	y := column(rows, func(i int) float64 { return math.Tanh(2*x[i]) + rng.NormFloat64()/3 })
	opts := Options{Curves: true}
	repeated := mustFit(t, slices.Concat(y, y), opts, slices.Concat(x, x))
	opts.Weights = slices.Repeat([]float64{2}, rows)
	if weighted := mustFit(t, y, opts, x); math.Abs(weighted.Evidence-repeated.Evidence) > 0.1 {
		t.Errorf("evidence %g with weights and %g with repeats", weighted.Evidence, repeated.Evidence)
	}
}

func TestALongTableIsFittedInFull(t *testing.T) {
	const rows = 80_000
	rng := rand.New(rand.NewPCG(8, 1))
	x := normals(rng, rows)
	truth := column(rows, func(i int) float64 { return math.Sin(x[i]) })
	y := column(rows, func(i int) float64 { return truth[i] + math.Exp(x[i]/4)*rng.NormFloat64() })
	m, got := mustFit(t, y, Options{Curves: true, Scale: true}, x).Model, make([]float64, rows)
	// The sample that chose the terms would leave about 0.035.
	m.Given([][]float64{x}, rows).Mean(got)
	if rms(got, truth) > 0.018 || m.Rows != rows {
		t.Errorf("error %g on %g rows", rms(got, truth), m.Rows)
	}
}

func TestLinksInvertAndKnowTheirSlopes(t *testing.T) {
	floor, ceiling, margins := new(2.0), new(5.0), []float64{0.5, 0.5}
	y := []float64{2.001, 2.3, 3, 4.7, 4.999}
	for _, link := range []Link{{}, {floor, nil, nil, 0}, {floor, nil, nil, 2}, {floor, ceiling, nil, 0}, {floor, nil, margins, 0}, {floor, ceiling, margins, 0}} {
		const step = 1e-8
		u, logSlope, moved := make([]float64, len(y)), make([]float64, len(y)), slices.Clone(y)
		floats.AddConst(step, moved)
		link.apply(moved, nil, moved)
		link.apply(u, logSlope, y)
		numeric := column(len(y), func(i int) float64 { return math.Log((moved[i] - u[i]) / step) })
		link.invert(u)
		if !floats.EqualApprox(u, y, 1e-12) || !floats.EqualApprox(logSlope, numeric, 1e-4) {
			t.Errorf("%s link: back to %v, log-slopes %v, want %v", link, u, logSlope, numeric)
		}
	}
}

func TestFitStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	x := normals(rand.New(rand.NewPCG(9, 1)), 100)
	if _, err := Fit(ctx, x, []*Input{Numbers(x)}, everything); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestACurveSurvivesAScaleOfTheSameShape(t *testing.T) {
	const rows = 1000
	for seed := range uint64(4) {
		rng := rand.New(rand.NewPCG(12, seed))
		x := normals(rng, rows)
		size := column(rows, func(i int) float64 { return 0.2 + 1/(1+4*x[i]*x[i]) })
		y := column(rows, func(i int) float64 { return size[i] * (2 + rng.NormFloat64()) })
		m := mustFit(t, y, Options{Curves: true, Scale: true, Noise: Learned}, x).Model
		if m.Location.String() != "additive" {
			t.Errorf("seed %d: got %s", seed, m)
		}
	}
}
