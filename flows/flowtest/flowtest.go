// Package flowtest is the conformance suite that every flow must pass.
package flowtest

import (
	"cmp"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/ad"
	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/internal/normal"
)

// Options adapt the suite to a flow. The zero value is the strictest.
type Options struct {
	// Tolerance is the relative error allowed in a round trip: 1e-8 unless set.
	// Comparisons with finite differences allow 1e-5, or ten times this if that is more.
	Tolerance float64

	// Spread is the standard deviation of the noise added to each parameter,
	// before division by the root of its matrix's width: 0.3 unless set.
	Spread float64

	// Grid is the number of points along each axis when a density of one or two
	// dimensions is integrated: 4000 or 160 unless set. A negative number skips
	// that check, for a layer that does not map the whole space onto itself.
	Grid int

	// NoInverseGradient skips the gradients of an Inverse that has none.
	NoInverseGradient bool
}

// Bijector checks a layer as Flow does. build must use rng for all its randomness.
func Bijector(t *testing.T, dim, context int, build func(rng *rand.Rand) flows.Bijector, options Options) {
	t.Helper()
	Flow(t, func() *flows.Flow { return flows.New(dim, context, build(rand.New(rand.NewPCG(1, 2)))) }, options)
}

// Flow checks a flow at random parameters: the round trip, the log-determinant
// against a numerical Jacobian, gradients in both directions against finite
// differences, float32 against float64, that the density integrates to one,
// and that its parameters carry all its state. Each call of build must give the same flow.
func Flow(t *testing.T, build func() *flows.Flow, options Options) {
	t.Helper()
	options.Tolerance = cmp.Or(options.Tolerance, 1e-8)
	s := &suite{Options: options, flow: build(), rng: rand.New(rand.NewPCG(3, 4))}
	if err := Perturb(s.flow, cmp.Or(options.Spread, 0.3), s.rng); err != nil {
		t.Fatal(err)
	}
	s.x, s.given = normals(s.flow.Dim(), rows, s.rng), normals(s.flow.Context(), rows, s.rng)
	t.Run("round trip", s.roundTrip)
	t.Run("log-determinant", s.logDeterminant)
	t.Run("gradients", s.gradients)
	t.Run("float32", s.singlePrecision)
	t.Run("integral", s.integral)
	t.Run("save and load", func(t *testing.T) { s.saveAndLoad(t, build()) })
}

// Perturb adapts a flow to random data and adds noise to its trainable
// parameters, so that it is far enough from the identity to be worth testing.
func Perturb(flow *flows.Flow, spread float64, rng *rand.Rand) error {
	const sample = 64
	tape, layers := ad.NewTape(ad.Float64), flows.Chain{flow.Layers}
	x, context := load(tape, normals(flow.Dim(), sample, rng)), load(tape, normals(flow.Context(), sample, rng))
	if err := layers.Adapt(flows.Start, x, context); err != nil {
		return err
	}
	for _, p := range flow.Params() {
		if p.Frozen() {
			continue
		}
		values := make([]float64, p.Len())
		for i, v := range p.Values() {
			values[i] = v + spread*rng.NormFloat64()/math.Sqrt(float64(p.Cols()))
		}
		p.Set(values)
	}
	layers.AfterStep()
	return layers.Adapt(flows.Checkpoint, x, context)
}

// rows is odd, so that the kernels' tails are used.
const rows = 7

type suite struct {
	Options
	flow     *flows.Flow
	x, given [][]float64
	rng      *rand.Rand
}

func normals(columns, rows int, rng *rand.Rand) [][]float64 {
	return array.Of(columns, func(int) []float64 { return normal.Draw(rows, rng) })
}

// load returns nil for no columns, as a missing context must be.
func load(tape *ad.Tape, columns [][]float64) *ad.Tensor {
	if len(columns) == 0 {
		return nil
	}
	return tape.Load(columns, 0, len(columns[0]))
}

func agree(t *testing.T, what string, got, want []float64, tolerance float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s has %d elements, want %d", what, len(got), len(want))
	}
	for i := range want {
		if !(math.Abs(got[i]-want[i]) <= tolerance*(1+math.Abs(want[i]))) {
			t.Fatalf("%s: element %d is %.12g, want %.12g", what, i, got[i], want[i])
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
