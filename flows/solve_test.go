package flows_test

import (
	"errors"
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/ad"
)

func TestSolveSurvivesWhatDefeatsNewton(t *testing.T) {
	tape := ad.NewTape(ad.Float64)
	cube := func(x *ad.Tensor) (y, slope *ad.Tensor) { return x.Square().Mul(x).Shift(1), x.Square().Scale(3) }
	target := tape.Watch(tape.New(1, 4, []float64{0, 9, -1e30, 1e15 + 1})) // the first starts at a zero slope
	x := must(flows.Solve(cube, target, nil, nil))
	if err := tape.Backward(x); err != nil || !floats.EqualApprox(x.Values(), []float64{-1, 2, -1e10, 1e5}, 1e-12) {
		t.Errorf("the roots are %v (%v)", x.Values(), err)
	}
	if got := target.Grad().Values()[:2]; !floats.EqualApprox(got, []float64{1.0 / 3, 1.0 / 12}, 1e-12) {
		t.Errorf("the roots' gradients are %v", got)
	}
}

func TestSolveReportsAMissingRoot(t *testing.T) {
	tape := ad.NewTape(ad.Float64)
	tanh := func(x *ad.Tensor) (y, slope *ad.Tensor) { return x.Tanh(), x.Tanh().Square().ScaleShift(-1, 1) }
	for _, target := range []float64{2, math.NaN()} {
		if _, err := flows.Solve(tanh, tape.Full(1, 1, target), nil, nil); !errors.Is(err, flows.ErrNoConvergence) {
			t.Errorf("tanh x = %v gives %v", target, err)
		}
	}
}
