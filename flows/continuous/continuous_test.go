package continuous

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/ad"
	"github.com/causalflow/causalflow/flows/flowtest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// perturbed returns a layer of three variables given one, far from the identity.
func perturbed(t *testing.T, options Options) (*Layer, *flows.Flow) {
	rng := rand.New(rand.NewPCG(1, 2))
	layer := New(3, 1, options, rng)
	flow := flows.New(3, 1, layer)
	must(t, flowtest.Perturb(flow, 1, rng))
	return layer, flow
}

func TestEveryDepthConforms(t *testing.T) {
	for depth := range 4 {
		t.Run(fmt.Sprint(depth), func(t *testing.T) {
			options := Options{Hidden: []int{6, 5, 4}[:depth], Tolerance: 1e-11}
			build := func(rng *rand.Rand) flows.Bijector { return New(3, 1, options, rng) }
			flowtest.Bijector(t, 3, 1, build, flowtest.Options{Spread: 1})
		})
	}
}

func TestEstimatedTraceIsUnbiased(t *testing.T) {
	_, flow := perturbed(t, Options{Hidden: []int{5, 4, 4}, Estimate: true, TrainingTolerance: 1e-5})
	flowtest.Unbiased(t, flow, 150)
}

// rk4 takes fixed steps, all on the tape.
func rk4(f derivative, z *ad.Tensor, from, to float64) *ad.Tensor {
	const steps = 100
	h := (to - from) / steps
	for i := range steps {
		time := from + float64(i)*h
		a := f(time, z)
		b := f(time+h/2, z.Add(a.Scale(h/2)))
		c := f(time+h/2, z.Add(b.Scale(h/2)))
		d := f(time+h, z.Add(c.Scale(h)))
		z = z.Add(b.Add(c).Scale(2).Add(a).Add(d).Scale(h / 6))
	}
	return z
}

func TestAdjointMatchesBackpropagationThroughRK4(t *testing.T) {
	const n = 5
	for _, options := range []Options{{Hidden: []int{6, 5}}, {Hidden: []int{6, 5, 4}, Estimate: true, Kinetic: 0.3, Frobenius: 0.2}} {
		for from := range 2 {
			layer, _ := perturbed(t, options)
			results := func(solve func(sys system, z, context *ad.Tensor) *ad.Tensor) []float64 {
				tape := ad.NewTape(ad.Float64)
				tape.TrackParams, tape.Training = true, true
				random := func(rows int) *ad.Tensor { return tape.Watch(tape.Generate(rows, n, tape.Rand.NormFloat64)) }
				d := layer.dynamics(random(3))
				z, context := random(3+d.integrals()), random(1)
				end := solve(d.on, z, context)
				must(t, tape.Backward(end.Mul(random(z.Rows()))))
				all := ad.Concat(end, z.Grad(), context.Grad()).Values()
				for _, p := range layer.Params() {
					all = slices.Concat(all, tape.Gradient(p))
				}
				return all
			}
			got := results(func(sys system, z, context *ad.Tensor) *ad.Tensor {
				end, err := integrate(sys, z, context, float64(from), float64(1-from), 1e-9)
				must(t, err)
				return end
			})
			want := results(func(sys system, z, context *ad.Tensor) *ad.Tensor {
				return rk4(sys(z.Tape(), context), z, float64(from), float64(1-from))
			})
			if !floats.EqualApprox(got, want, 1e-6) {
				t.Errorf("%+v from time %d: they differ by %g", options, from, floats.Distance(got, want, math.Inf(1)))
			}
		}
	}
}

// For dz/dt = az, the position, the log-determinant and both penalties have closed forms.
func TestLinearVelocityMatchesItsClosedForm(t *testing.T) {
	const a, x = 0.8, 1.5
	layer := New(1, 0, Options{Kinetic: 2, Frobenius: 3, TrainingTolerance: 1e-9}, rand.New(rand.NewPCG(1, 2)))
	ad.Restore(layer.Params(), []float64{0, 0, a, 0})
	for rate, direction := range map[float64]flows.Direction{a: layer.Forward, -a: layer.Inverse} {
		tape := ad.NewTape(ad.Float64)
		tape.TrackParams, tape.Training = true, true
		y, logDet, err := direction(tape.Full(1, 1, x), nil)
		must(t, err)
		got := ad.Concat(y, logDet, tape.Penalty()).Values()
		want := []float64{x * math.Exp(rate), rate, rate*x*x*math.Expm1(2*rate) + 3*a*a}
		if !floats.EqualApprox(got, want, 1e-8) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestSolverReportsFailure(t *testing.T) {
	for name, f := range map[string]derivative{
		"stiff":        func(_ float64, z *ad.Tensor) *ad.Tensor { return z.Scale(-1e7) },
		"blowing up":   func(_ float64, z *ad.Tensor) *ad.Tensor { return z.Square().Scale(2) },
		"not a number": func(_ float64, z *ad.Tensor) *ad.Tensor { return z.Scale(math.NaN()) },
	} {
		sys := func(*ad.Tape, *ad.Tensor) derivative { return f }
		if _, err := integrate(sys, ad.NewTape(ad.Float64).Full(1, 2, 1), nil, 0, 1, 1e-6); !errors.Is(err, flows.ErrNoConvergence) {
			t.Errorf("%s: got the error %v", name, err)
		}
	}
}

// The mean of the exponential of the bound is the density, so it must integrate
// to one and give the moments of the samples.
func TestAugmentedDensityIsABoundOnThatOfItsSamples(t *testing.T) {
	const n, reach = 20_000, 8.0
	rng := rand.New(rand.NewPCG(1, 2))
	flow := NewAugmented(1, 2, 0, Options{Hidden: []int{6, 5}, Tolerance: 1e-4}, rng)
	must(t, flowtest.Perturb(flow, 0.6, rng))
	grid := floats.Span(make([]float64, n), -reach, reach)
	if _, _, err := flow.ToNoise(t.Context(), [][]float64{grid}, nil); err == nil {
		t.Error("ToNoise did not refuse")
	}
	mass, err := flow.LogDensity(t.Context(), [][]float64{grid}, nil)
	must(t, err)
	for i, bound := range mass {
		mass[i] = math.Exp(bound) * 2 * reach / n
	}
	sample, err := flow.Sample(t.Context(), n, nil, rng)
	must(t, err)
	mean, spread := stat.PopMeanStdDev(grid, mass)
	wantMean, wantSpread := stat.MeanStdDev(sample[0], nil)
	if got, want := []float64{floats.Sum(mass), mean, spread}, []float64{1, wantMean, wantSpread}; !floats.EqualApprox(got, want, 0.03) {
		t.Errorf("the mass, mean and spread are %v, want %v", got, want)
	}
}
