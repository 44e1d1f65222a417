package flowtest

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/ad"
)

// Unbiased checks a flow that estimates its log-determinant in training. In
// each direction, the estimates and their gradients must vary, and their means
// must be within four standard errors of the exact values.
func Unbiased(t *testing.T, flow *flows.Flow, draws int) {
	t.Helper()
	const copies = 32 // of one point, each with noise of its own
	rng, tape := rand.New(rand.NewPCG(5, 6)), ad.NewTape(ad.Float64)
	x, given := ad.NewParam(flow.Dim(), 1, rng.NormFloat64), ad.NewParam(flow.Context(), 1, rng.NormFloat64)
	params := flow.Layers.Params()
	line := normals(1, ad.Count(params), rng)[0]
	tape.TrackParams = true
	measure := func(direction flows.Direction) [3]float64 {
		tape.Reset()
		var context *ad.Tensor
		if flow.Context() > 0 {
			context = tape.Param(given).Broadcast(flow.Context(), copies)
		}
		_, logDet, err := direction(tape.Param(x).Broadcast(flow.Dim(), copies), context)
		must(t, err)
		must(t, tape.Backward(logDet))
		var gradient []float64
		for _, p := range params {
			gradient = append(gradient, tape.Gradient(p)...)
		}
		return [3]float64{logDet.Sum().Values()[0], floats.Dot(gradient, line), floats.Sum(tape.Gradient(x))}
	}
	for _, direction := range []flows.Direction{flow.Forward, flow.Inverse} {
		tape.Training = false
		exact := measure(direction)
		tape.Training = true
		var estimates [3][]float64
		for range draws {
			for k, v := range measure(direction) {
				estimates[k] = append(estimates[k], v)
			}
		}
		for k, what := range []string{"the log-determinant", "its slope in the parameters", "its slope in the input"} {
			mean, spread := stat.MeanStdDev(estimates[k], nil)
			if margin := 4 * spread / math.Sqrt(float64(draws)); spread < 1e-9 || !(math.Abs(mean-exact[k]) <= margin) {
				t.Errorf("%s is %.5g ± %.2g on average, and exactly %.5g", what, mean/copies, margin/copies, exact[k]/copies)
			}
		}
	}
}
