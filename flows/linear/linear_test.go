package linear

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/flowtest"
	"github.com/causalflow/causalflow/flows/nn"
)

var network = nn.Options{Hidden: []int{5}}

func layers(t *testing.T, shape nn.Shape, context int) map[string]func(*rand.Rand) flows.Bijector {
	star := make([][]int, shape.Sites())
	for node := 1; node < len(star); node++ {
		star[0], star[node] = append(star[0], node), []int{0}
	}
	graph, err := nn.Graph(star)
	if err != nil {
		t.Fatal(err)
	}
	channels, dim := shape.Channels, shape.Len()
	return map[string]func(*rand.Rand) flows.Bijector{
		"dense":             func(*rand.Rand) flows.Bijector { return NewDense(channels) },
		"PLU":               func(*rand.Rand) flows.Bijector { return NewPLU(channels) },
		"QR":                func(rng *rand.Rand) flows.Bijector { return NewQR(channels, rng) },
		"orthogonal":        func(rng *rand.Rand) flows.Bijector { return NewOrthogonal(channels, rng) },
		"ActNorm":           func(*rand.Rand) flows.Bijector { return NewActNorm(channels) },
		"BatchNorm":         func(*rand.Rand) flows.Bijector { return NewBatchNorm(channels) },
		"Householder":       func(rng *rand.Rand) flows.Bijector { return NewHouseholder(dim, context, network, rng) },
		"convex IAF":        func(rng *rand.Rand) flows.Bijector { return NewConvexIAF(dim, context, 3, network, rng) },
		"image exponential": func(*rand.Rand) flows.Bijector { return NewExponential(nn.Window(shape, 1), channels) },
		"graph exponential": func(*rand.Rand) flows.Bijector { return NewExponential(graph, channels) },
	}
}

func TestConformance(t *testing.T) {
	for context, shape := range []nn.Shape{{Channels: 2, Height: 1, Width: 1}, {Channels: 1, Height: 1, Width: 1}, {Channels: 3, Height: 2, Width: 3}} {
		for name, build := range layers(t, shape, context) {
			t.Run(fmt.Sprint(name, shape), func(t *testing.T) { flowtest.Bijector(t, shape.Len(), context, build, flowtest.Options{}) })
		}
	}
}

func TestEachLayerLearnsANormalDistribution(t *testing.T) {
	// The covariance of a and b is far from the identity, and its determinant is 1.
	rng, x := rand.New(rand.NewPCG(1, 2)), make([][]float64, 2)
	for range 1024 {
		a := 2 * rng.NormFloat64()
		x[0], x[1] = append(x[0], a+3), append(x[1], a/2+rng.NormFloat64()/2)
	}
	truth := -math.Log(2*math.Pi) - 1
	for name, build := range layers(t, nn.Shape{Channels: 2, Height: 1, Width: 1}, 0) {
		chain := flows.Chain{NewActNorm(2), build(rng), NewBatchNorm(2)}
		if name == "ActNorm" || name == "BatchNorm" {
			chain = append(chain, NewDense(2))
		}
		flow := flows.New(2, 0, chain)
		if _, err := flow.Fit(t.Context(), x, nil, flows.Options{Epochs: 60, RawUnits: true, Tuning: flows.Tuning{LearningRate: 0.05}}); err != nil {
			t.Fatal(err)
		}
		logDensity, err := flow.LogDensity(t.Context(), x, nil)
		if got := stat.Mean(logDensity, nil); err != nil || math.Abs(got-truth) > 0.08 {
			t.Errorf("%s reaches %.3f (%v), want %.3f", name, got, err, truth)
		}
	}
}
