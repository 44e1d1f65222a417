package residual

import (
	"fmt"
	"math"

	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/ad"
	"github.com/causalflow/causalflow/flows/nn"
)

// solve returns the u at which u + sign·g(u) = target. Its gradient is the
// implicit one, which takes the same solver on the transposed linear equation.
func solve(g nn.Field, sign float64, target *ad.Tensor) (*ad.Tensor, error) {
	t := target.Tape()
	u, err := fixedPoint(g.Apply, sign, target)
	if err != nil || !target.Tracked() && !g.Tracked() {
		return u, err
	}
	value, jacobian := g.Linearize(u)
	image := target.Sub(value.Scale(sign))
	return t.Custom(u, func(grad *ad.Tensor) error {
		through, err := fixedPoint(jacobian.Pull, sign, grad)
		if err == nil {
			image.AddGrad(through)
		}
		return err
	}, image), nil
}

const (
	// Any two iterations shrink the residual by nn.Contraction, so this many are enough for float64.
	mostIterations = 4000
	memory         = 12 // secant updates, before they start afresh
)

// fixedPoint solves u + sign·g(u) = target for a contraction g, and returns a constant.
func fixedPoint(g func(*ad.Tensor) *ad.Tensor, sign float64, target *ad.Tensor) (u *ad.Tensor, err error) {
	t, dim, n := target.Tape(), target.Rows(), target.Cols()
	mark := t.Mark()
	err = t.Untracked(func() error {
		trials := target.Transpose().Values()
		searches := newSearches(t, trials, dim)
		for range mostIterations {
			before := t.Mark()
			u = t.New(n, dim, trials).Transpose()
			residuals, settled := u.Add(g(u).Scale(sign)).Sub(target).Transpose().Values(), true
			for i := range searches {
				s := &searches[i]
				if !s.settled && !s.advance(residuals[i*dim:][:dim]) {
					return fmt.Errorf("%w: a residual layer's equation is still off by %.3g", flows.ErrNoConvergence, s.miss)
				}
				settled = settled && s.settled
			}
			if settled {
				u = t.New(n, dim, trials).Transpose()
				return nil
			}
			t.Release(before)
		}
		return fmt.Errorf("%w in %d iterations of a residual layer", flows.ErrNoConvergence, mostIterations)
	})
	t.Release(mark, u)
	return u, err
}

// A search solves one observation's equation by Broyden's method. After a trial
// that gains too little it takes the plain step u ← u - residual, which must gain.
type search struct {
	trial          []float64 // the next point to try; once settled, the solution
	best, residual []float64
	miss           float64   // the length of that residual
	updates        []float64 // pairs a, b: the inverse Jacobian is about (I + a bᵀ) ⋯ (I + a bᵀ)
	plain, settled bool
	size, epsilon  float64 // the length of the target, and the precision
}

func newSearches(t *ad.Tape, targets []float64, dim int) []search {
	searches := make([]search, len(targets)/dim)
	each := (2 + 2*memory) * dim
	space := t.Floats(len(searches) * each)
	for i := range searches {
		own, target := space[i*each:][:each:each], targets[i*dim:][:dim]
		searches[i] = search{
			trial: target, best: own[:dim], residual: own[dim : 2*dim], updates: own[2*dim : 2*dim],
			miss: math.Inf(1), size: math.Sqrt(dot(target, target)), epsilon: t.Epsilon(),
		}
	}
	return searches
}

// advance takes the residual at the trial, and sets the next one. It returns false if there is no hope.
func (s *search) advance(residual []float64) bool {
	miss, first := math.Sqrt(dot(residual, residual)), math.IsInf(s.miss, 1)
	switch {
	case miss <= 64*s.epsilon*s.size:
		s.settled = true
		return true
	case !(miss < s.miss) && (s.plain || first): // only rounding can excuse this
		s.settled = true
		copy(s.trial, s.best)
		return s.miss <= math.Sqrt(s.epsilon)*(1+s.size+math.Sqrt(dot(s.best, s.best))) && !first
	case !first:
		s.learn(residual)
	}
	s.plain = !s.plain && !(miss <= nn.Contraction*s.miss)
	if miss < s.miss {
		s.miss = miss
		copy(s.best, s.trial)
		copy(s.residual, residual)
	}
	copy(s.trial, s.residual)
	if !s.plain {
		s.precondition(s.trial)
	}
	for k, step := range s.trial {
		s.trial[k] = s.best[k] - step
	}
	return true
}

// learn makes the inverse Jacobian agree with the secant from the best point to the trial.
func (s *search) learn(residual []float64) {
	if len(s.updates) == cap(s.updates) {
		s.updates = s.updates[:0]
	}
	dim := len(residual)
	pair := s.updates[len(s.updates):][:2*dim]
	a, b := pair[:dim], pair[dim:]
	for k := range residual {
		a[k], b[k] = residual[k]-s.residual[k], s.trial[k]-s.best[k]
	}
	s.precondition(a)
	if along := dot(a, b); along > 0 {
		for k := range a {
			a[k] = (b[k] - a[k]) / along
		}
		s.updates = s.updates[:len(s.updates)+2*dim]
	} else {
		s.updates = s.updates[:0]
	}
}

// precondition multiplies v by the approximate inverse Jacobian.
func (s *search) precondition(v []float64) {
	dim := len(v)
	for pairs := s.updates; len(pairs) > 0; pairs = pairs[2*dim:] {
		along := dot(v, pairs[dim:])
		for k := range v {
			v[k] += along * pairs[k]
		}
	}
}

// dot is inlined, which beats a vector kernel at a table's width.
func dot(a, b []float64) (sum float64) {
	for k, v := range a {
		sum += v * b[k]
	}
	return sum
}
