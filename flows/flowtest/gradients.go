package flowtest

import (
	"fmt"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/ad"
)

func (s *suite) gradients(t *testing.T) {
	s.gradientsOf(t, "Forward", s.flow.Forward, s.x)
	if !s.NoInverseGradient {
		noise, _ := s.toNoise(t, s.x)
		s.gradientsOf(t, "Inverse", s.flow.Inverse, noise)
	}
}

// gradientsOf differentiates a random sum of a direction's results, and checks
// the slope along a random line through the input, the context and each parameter.
func (s *suite) gradientsOf(t *testing.T, name string, direction flows.Direction, input [][]float64) {
	t.Helper()
	in, given := asParam(input), asParam(s.given)
	mix, tape := normals(len(input)+1, rows, s.rng), ad.NewTape(ad.Float64)
	loss := func(track bool) *ad.Tensor {
		tape.Reset()
		tape.TrackParams = track
		var context *ad.Tensor
		if given.Len() > 0 {
			context = tape.Param(given)
		}
		out, logDet, err := direction(tape.Param(in), context)
		must(t, err)
		return ad.Concat(out, logDet).Mul(load(tape, mix)).Sum()
	}
	params := slices.DeleteFunc(append([]*ad.Param{in, given}, s.flow.Params()...), (*ad.Param).Frozen)
	must(t, tape.Backward(loss(true)))
	gradients := make([][]float64, len(params))
	for i, p := range params {
		gradients[i] = slices.Clone(tape.Gradient(p))
	}
	for i, p := range params {
		line, start := normals(1, p.Len(), s.rng)[0], slices.Clone(p.Values())
		at := func(distance float64) float64 {
			defer p.Set(start)
			p.Set(floats.AddScaledTo(make([]float64, len(start)), start, distance, line))
			return loss(false).Values()[0]
		}
		want := (at(s.step()) - at(-s.step())) / (2 * s.step())
		what := fmt.Sprintf("the gradient of %s for trainable parameter %d (-2 is the input, -1 the context)", name, i-2)
		agree(t, what, []float64{floats.Dot(gradients[i], line)}, []float64{want}, s.differenceTolerance())
	}
}

func asParam(columns [][]float64) *ad.Param {
	p := ad.NewParam(len(columns), rows, nil)
	p.Set(slices.Concat(columns...))
	return p
}
