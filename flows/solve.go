package flows

import (
	"errors"
	"math"

	"github.com/causalflow/causalflow/flows/ad"
)

// ErrNoConvergence reports a solver that gave up.
var ErrNoConvergence = errors.New("a solver did not converge")

const mostIterations = 200

// Solve finds, element by element, the x at which an increasing function equals
// the target. f returns its value and its slope. Each root must lie between low
// and high, which may both be nil to search the whole line.
//
// The method is Newton's, with bisection whenever that leaves the bracket or
// stalls. The result has the gradient that the implicit function theorem gives
// it, with respect to the target and to all that f uses.
func Solve(f func(x *ad.Tensor) (y, slope *ad.Tensor), target, low, high *ad.Tensor) (*ad.Tensor, error) {
	t := target.Tape()
	s := newSearch(target, low, high)
	err := t.Untracked(func() error {
		for range mostIterations {
			mark := t.Mark()
			y, slope := f(t.New(target.Rows(), target.Cols(), s.x))
			settled := s.advance(y.Sub(target).Values(), slope.Values())
			t.Release(mark)
			if settled {
				return nil
			}
		}
		return ErrNoConvergence
	})
	if err != nil {
		return nil, err
	}
	x := t.New(target.Rows(), target.Cols(), s.x)
	if y, slope := f(x); y.Tracked() || target.Tracked() {
		step := target.Sub(y).Div(slope.Detach().Clamp(t.Epsilon(), math.Inf(1)))
		x = x.Add(step.Sub(step.Detach())) // the value stays; only the gradient is new
	}
	return x, nil
}

// A search holds the state of every element's root-finding.
type search struct {
	x, low, high []float64
	last, before []float64 // the lengths of the last two steps; last is zero once settled
	tolerance    float64
}

func newSearch(target, low, high *ad.Tensor) search {
	t, rows, cols := target.Tape(), target.Rows(), target.Cols()
	far := t.Full(rows, cols, math.Inf(1))
	if low == nil {
		low, high = far.Neg(), far
	}
	s := search{
		x: target.Values(), low: low.Broadcast(rows, cols).Values(), high: high.Broadcast(rows, cols).Values(),
		last: far.Values(), before: far.Values(),
		tolerance: math.Pow(t.Epsilon(), 0.75), // the error after a Newton step is far below that step
	}
	for i, x := range s.x { // most maps are near the identity, unless x is far out
		s.x[i] = min(max(min(max(x, -8), 8), s.low[i]), s.high[i])
	}
	return s
}

// advance moves every unsettled element one step, and reports whether none is left.
func (s *search) advance(excess, slope []float64) bool {
	settled := true
	for i, x := range s.x {
		switch {
		case s.last[i] == 0:
			continue
		case excess[i] > 0:
			s.high[i] = x
		case excess[i] < 0:
			s.low[i] = x
		case excess[i] == 0:
			s.last[i] = 0
			continue
		default: // not a number: never settles
			settled = false
			continue
		}
		s.x[i] = s.next(i, x-excess[i]/slope[i])
		s.before[i], s.last[i] = s.last[i], math.Abs(s.x[i]-x)
		if s.last[i] <= s.tolerance*(1+math.Abs(x)) {
			s.last[i] = 0
		} else {
			settled = false
		}
	}
	return settled
}

// next accepts Newton's proposal, or else halves the bracket or widens the search.
func (s *search) next(i int, newton float64) float64 {
	x, low, high := s.x[i], s.low[i], s.high[i]
	reach, step := 4*(1+math.Abs(x)), math.Abs(newton-x)
	switch {
	case newton >= low && newton <= high && step <= s.before[i]/2 && step <= reach:
		return newton
	case math.IsInf(high, 1):
		return x + reach
	case math.IsInf(low, -1):
		return x - reach
	}
	return low + (high-low)/2
}
