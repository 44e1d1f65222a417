package residual

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/ad"
	"github.com/causalflow/causalflow/flows/flowtest"
	"github.com/causalflow/causalflow/flows/nn"
)

var layers = map[string]func(Options, *rand.Rand) flows.Bijector{
	"block":    func(o Options, rng *rand.Rand) flows.Bijector { return NewBlock(3, 1, o, rng) },
	"implicit": func(o Options, rng *rand.Rand) flows.Bijector { return NewImplicit(3, 1, o, rng) },
	"monotone": func(o Options, rng *rand.Rand) flows.Bijector { return NewMonotone(3, 1, o, rng) },
}

func TestEveryLayerAndActivationConforms(t *testing.T) {
	for name, layer := range layers {
		for i := range 12 {
			network := nn.LipschitzOptions{Hidden: []int{5, 4, 3}[:i%3*3/2], Activation: nn.LipschitzActivation(i % 4), Dense: i%8 < 4}
			t.Run(fmt.Sprint(name, network), func(t *testing.T) {
				build := func(rng *rand.Rand) flows.Bijector { return layer(Options{Network: network}, rng) }
				flowtest.Bijector(t, 3, 1, build, flowtest.Options{Spread: 1})
			})
		}
	}
}

func TestRouletteIsUnbiased(t *testing.T) {
	for name, layer := range layers {
		t.Run(name, func(t *testing.T) {
			rng := rand.New(rand.NewPCG(1, 2))
			flow := flows.New(3, 1, layer(Options{nn.LipschitzOptions{Hidden: []int{4}, Activation: nn.CPila}, Roulette}, rng))
			if err := flowtest.Perturb(flow, 1, rng); err != nil {
				t.Fatal(err)
			}
			flowtest.Unbiased(t, flow, 400)
		})
	}
}

// With g(x) = -0.784x the series converges slowly, and a probe adds no noise.
func TestOnlyTheRouletteReachesTheEndOfASlowSeries(t *testing.T) {
	const weight, draws = -0.8, 40_000
	slope := nn.Contraction * weight
	var partial float64
	for k := 1.0; k <= truncatedTerms; k++ {
		partial -= math.Pow(-slope, k) / k
	}
	exact := math.Log1p(slope)
	for estimator, want := range map[Estimator]float64{Truncated: partial, Roulette: exact} {
		block := NewBlock(1, 0, Options{Estimator: estimator}, rand.New(rand.NewPCG(1, 2)))
		ad.Restore(block.Params(), []float64{weight, 0})
		tape, mean := ad.NewTape(ad.Float64), 0.0
		tape.Training = true
		for range draws {
			tape.Reset()
			_, logDet, _ := block.Forward(tape.Full(1, 1, 1), nil)
			mean += logDet.Values()[0] / draws
		}
		if math.Abs(mean-want) > math.Abs(exact-partial)/8 {
			t.Errorf("estimator %d averages %v, want %v", estimator, mean, want)
		}
	}
}

func TestFixedPointSolvesTheSlowestContractions(t *testing.T) {
	const dim, n = 30, 9
	shifted := make([]int, dim)
	for i := range shifted {
		shifted[i] = (i + 1) % dim
	}
	maps := map[string]func(*ad.Tensor) *ad.Tensor{
		"sigmoid":  func(u *ad.Tensor) *ad.Tensor { return u.Tanh().Scale(nn.Contraction) },
		"rotation": func(u *ad.Tensor) *ad.Tensor { return u.Gather(shifted).Scale(nn.Contraction) },
		"kinked":   func(u *ad.Tensor) *ad.Tensor { return u.Gather(shifted).Abs().Scale(nn.Contraction) },
	}
	for name, g := range maps {
		for _, precision := range []ad.Precision{ad.Float64, ad.Float32} {
			for _, size := range []float64{0, 1e-6, 1, -1, 1e6, -1e6} {
				tape, sign := ad.NewTape(precision), math.Copysign(1, size)
				want := tape.Generate(dim, n, tape.Rand.NormFloat64).Scale(size)
				got, err := fixedPoint(g, sign, want.Add(g(want).Scale(sign)))
				if err != nil {
					t.Fatalf("%s of size %g: %v", name, size, err)
				}
				if miss := got.Sub(want).Abs().Sum().Values()[0] / (dim * n); !(miss <= 1e4*tape.Epsilon()*math.Abs(size)) {
					t.Errorf("%s of size %g in precision %d is off by %g", name, size, precision, miss)
				}
			}
		}
	}
}

func TestFixedPointReportsFailure(t *testing.T) {
	for name, g := range map[string]func(*ad.Tensor) *ad.Tensor{
		"no solution":  func(u *ad.Tensor) *ad.Tensor { return u.Square().Shift(5) },
		"not a number": func(u *ad.Tensor) *ad.Tensor { return u.Scale(math.NaN()) },
	} {
		if _, err := fixedPoint(g, 1, ad.NewTape(ad.Float64).Full(2, 3, 1)); !errors.Is(err, flows.ErrNoConvergence) {
			t.Errorf("%s: got the error %v", name, err)
		}
	}
}
