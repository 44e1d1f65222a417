package elementwise_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/ad"
	"github.com/causalflow/causalflow/flows/elementwise"
	"github.com/causalflow/causalflow/flows/flowtest"
)

var ontoTheLine = []flows.Transformer{
	elementwise.Affine{}, elementwise.Shift{}, elementwise.Gate{}, elementwise.LeakyReLU{},
	elementwise.MixtureCDF{}, elementwise.SumOfSquares{},
	flows.Stack{elementwise.Affine{}, elementwise.MixtureCDF{Components: 2}},
}

func TestMapsConformInEveryForm(t *testing.T) {
	for _, transformer := range ontoTheLine {
		t.Run(fmt.Sprintf("%T", transformer), func(t *testing.T) { flowtest.Transformer(t, transformer, flowtest.Options{}) })
	}
}

func TestMapsOntoPartOfTheLineConform(t *testing.T) {
	for _, transformer := range []flows.Transformer{elementwise.Sigmoid{}, elementwise.Exp{}, elementwise.Softplus{}} {
		t.Run(fmt.Sprintf("%T", transformer), func(t *testing.T) {
			flowtest.Bijector(t, 2, 0, func(*rand.Rand) flows.Bijector { return elementwise.New(2, transformer) }, flowtest.Options{Grid: -1})
		})
	}
}

func TestInversesReachTheFarTails(t *testing.T) {
	points := []float64{-1e12, -1e5, -40, -3, 0, 1e-9, 3, 40, 1e5, 1e12}
	for _, transformer := range ontoTheLine {
		tape := ad.NewTape(ad.Float64)
		for trial := range 60 {
			tape.Reset()
			theta := tape.Generate(transformer.Size(), len(points), tape.Rand.NormFloat64).Scale([]float64{1, 5, 30}[trial%3])
			x, logSlope, err := transformer.Inverse(tape.New(1, len(points), points), theta)
			if err != nil {
				t.Fatalf("%T: %v", transformer, err)
			}
			y, _, _ := transformer.Forward(x, theta)
			for i, got := range y.Add(logSlope.Scale(0)).Values() {
				if !(math.Abs(got-points[i]) <= 1e-7*(1+math.Abs(points[i]))) {
					t.Fatalf("%T: %g comes back as %g", transformer, points[i], got)
				}
			}
		}
	}
}
