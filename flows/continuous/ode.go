package continuous

import (
	"fmt"
	"math"
	"slices"

	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/ad"
)

// A derivative is the right side of a differential equation.
type derivative func(time float64, state *ad.Tensor) *ad.Tensor

// A system sets up its derivative on a tape, given a context from that tape or nil.
type system func(t *ad.Tape, context *ad.Tensor) derivative

// The Runge-Kutta pair of Dormand and Prince, of orders 5 and 4. The seventh
// stage is at the result, and so is also the first of the next step.
var (
	stageTimes   = [...]float64{1. / 5, 3. / 10, 4. / 5, 8. / 9, 1}
	stageWeights = [...][]float64{
		{1. / 5},
		{3. / 40, 9. / 40},
		{44. / 45, -56. / 15, 32. / 9},
		{19372. / 6561, -25360. / 2187, 64448. / 6561, -212. / 729},
		{9017. / 3168, -355. / 33, 46732. / 5247, 49. / 176, -5103. / 18656},
	}
	resultWeights = []float64{35. / 384, 0, 500. / 1113, 125. / 192, -2187. / 6784, 11. / 84}
	errorWeights  = []float64{71. / 57600, 0, -71. / 16695, 71. / 1920, -17253. / 339200, 22. / 525, -1. / 40}
)

const (
	firstSteps   = 4    // the first attempt covers one such part of the interval
	mostAttempts = 2000 // a trained flow takes tens
)

// A step starts from a state at a time. Its length is negative when time runs backwards.
type step struct {
	state        *ad.Tensor
	time, length float64
}

// take returns the step's result, and the rates at its stages given the first of them.
func (s step) take(f derivative, first *ad.Tensor) (end *ad.Tensor, rates []*ad.Tensor) {
	t := first.Tape()
	rates = append(make([]*ad.Tensor, 0, len(errorWeights)), first)
	for i, weights := range stageWeights {
		mark := t.Mark()
		rate := f(s.time+stageTimes[i]*s.length, s.state.Add(s.change(rates, weights)))
		t.Release(mark, rate)
		rates = append(rates, rate)
	}
	return s.state.Add(s.change(rates, resultWeights)), rates
}

// change returns the weighted sum of the rates, times the step's length.
func (s step) change(rates []*ad.Tensor, weights []float64) *ad.Tensor {
	row := s.state.Tape().New(1, len(weights), weights).Scale(s.length)
	return row.MatMul(ad.Concat(rates...).Reshape(len(rates), s.state.Len())).Reshape(s.state.Rows(), s.state.Cols())
}

// excess is the largest ratio of an element's estimated error to what the tolerance allows it.
func (s step) excess(end *ad.Tensor, rates []*ad.Tensor, tolerance float64) float64 {
	allowed := s.state.Abs().Max(end.Abs()).ScaleShift(tolerance, tolerance)
	return slices.Max(s.change(rates, errorWeights).Abs().Div(allowed).Values())
}

// integrate returns the state at the last time, differentiable with respect to
// the first state, the context and the system's parameters.
func integrate(sys system, start, context *ad.Tensor, from, to, tolerance float64) (*ad.Tensor, error) {
	t := start.Tape()
	var path []step
	var end *ad.Tensor
	err := t.Untracked(func() (err error) {
		path, end, err = march(sys(t, context), step{start, from, (to - from) / firstSteps}, to, tolerance)
		return err
	})
	if err != nil {
		return nil, err
	}
	return t.Custom(end, func(grad *ad.Tensor) error { return adjoint(sys, path, context, grad) }, start, context), nil
}

// march adapts the length of its steps to the tolerance, and returns those that it accepted.
func march(f derivative, s step, to, tolerance float64) (path []step, end *ad.Tensor, err error) {
	t := s.state.Tape()
	rate := f(s.time, s.state)
	for range mostAttempts {
		left := math.Ceil((to - s.time) / s.length) // equal steps waste no short one at the end
		s.length = (to - s.time) / left
		mark := t.Mark()
		end, rates := s.take(f, rate)
		last := f(s.time+s.length, end)
		excess := s.excess(end, append(rates, last), tolerance)
		t.Release(mark, end, last)
		switch {
		case math.IsNaN(excess):
			return nil, nil, fmt.Errorf("%w: a continuous flow's velocity is not a number", flows.ErrNoConvergence)
		case excess <= 1 && left == 1:
			return append(path, s), end, nil
		case excess <= 1:
			path = append(path, s)
			s.state, s.time, rate = end, s.time+s.length, last
		}
		s.length *= min(max(0.9*math.Pow(excess, -0.2), 0.2), 5)
	}
	return nil, nil, fmt.Errorf("%w: a continuous flow needs more than %d steps; fit it as an rnode, whose paths are straighter", flows.ErrNoConvergence, mostAttempts)
}

// adjoint carries the gradient of the last state back along the path, retaking
// one step at a time. Solving for the states backwards as well would save
// storing them, but drifts wherever the flow contracts.
func adjoint(sys system, path []step, context, grad *ad.Tensor) error {
	t := grad.Tape()
	for _, s := range slices.Backward(path) {
		side := t.Nested()
		var given *ad.Tensor
		if context != nil {
			given = side.Watch(context)
		}
		f := sys(side, given)
		s.state = side.Watch(s.state)
		end, _ := s.take(f, f(s.time, s.state))
		if err := side.Backward(end.Mul(side.Const(grad))); err != nil {
			return err
		}
		grad = t.Copy(s.state.Grad())
		if context != nil {
			context.AddGrad(given.Grad())
		}
	}
	path[0].state.AddGrad(grad)
	return nil
}
