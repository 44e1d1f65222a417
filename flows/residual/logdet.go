package residual

import (
	"math"
	"slices"

	"github.com/causalflow/causalflow/flows/ad"
	"github.com/causalflow/causalflow/flows/nn"
)

// An Estimator is a way to find log det(I + J) in training. The random ones sum
// the series tr J - tr J²/2 + tr J³/3 - …, with a pass through g for each term.
type Estimator int

// The estimators.
const (
	Exact     Estimator = iota
	Truncated           // eight terms, and so biased (Behrmann and others, 2019)
	Roulette            // a random number of terms, weighted so as to be unbiased (Chen and others, 2019)
)

const (
	truncatedTerms = 8
	sureTerms      = 4    // of the roulette
	survival       = 0.75 // the chance of each further term
)

// logDet returns log det(I + sign·J) as a function of the sign, for the Jacobian at x.
func (e Estimator) logDet(x *ad.Tensor, j nn.Jacobian) func(sign float64) *ad.Tensor {
	switch t := x.Tape(); {
	case t.SkipLogDet:
		return func(float64) *ad.Tensor { return t.Full(1, 1, 0) }
	case t.Training && e != Exact:
		return newSeries(x, j, e.weights(t)).logDet
	}
	rows := make([]*ad.Tensor, j.Dim())
	for i := range rows {
		rows[i] = j.Row(i)
	}
	return func(sign float64) *ad.Tensor { return eliminate(rows, sign) }
}

// eliminate returns log det(I + sign·J) from the rows of J. For a contraction
// the pivots are all positive, so no rows need be exchanged.
func eliminate(jacobian []*ad.Tensor, sign float64) *ad.Tensor {
	t := jacobian[0].Tape()
	mark, rows := t.Mark(), slices.Clone(jacobian)
	total := t.Full(1, rows[0].Cols(), 0)
	for ; len(rows) > 0; rows = rows[1:] {
		left, pivot := len(rows), rows[0].Row(0).ScaleShift(sign, 1)
		total = total.Add(pivot.Log())
		if left == 1 {
			break
		}
		ratios := rows[0].Slice(1, left).Div(pivot.Scale(sign))
		for i, row := range rows[1:] {
			before := t.Mark()
			rows[1+i] = row.Slice(1, left).Sub(ratios.Mul(row.Row(0)))
			t.Release(before, rows[1+i])
		}
		rows[0] = total
		t.Release(mark, rows...)
	}
	return total
}

// weights returns, for each term to be summed, one over the chance of reaching it.
func (e Estimator) weights(t *ad.Tape) []float64 {
	sure := sureTerms
	if e == Truncated {
		sure = truncatedTerms
	}
	var weights []float64
	for k := 1; k <= sure || e == Roulette && t.Rand.Float64() < survival; k++ {
		weights = append(weights, math.Pow(survival, -float64(max(k-sure, 0))))
	}
	return weights
}

// A series holds the terms of one random estimate.
type series struct {
	jacobian nn.Jacobian
	probe    nn.Probe
	weights  []float64
	powers   []*ad.Tensor // the constants vᵀJᵏ, from k = 0
}

func newSeries(x *ad.Tensor, j nn.Jacobian, weights []float64) series {
	s := series{jacobian: j, probe: nn.NewProbe(x), weights: weights}
	s.powers = []*ad.Tensor{s.probe.Tensor}
	_ = x.Tape().Untracked(func() error { // nothing here fails
		for k := range weights {
			s.powers = append(s.powers, j.Pull(s.powers[k]))
		}
		return nil
	})
	return s
}

// logDet takes its gradient from the Neumann series of (I + J)⁻¹, since
// ∂ log det(I + J) = tr((I + J)⁻¹ ∂J). Only one pass through g is then recorded.
func (s series) logDet(sign float64) *ad.Tensor {
	sum, inverse := s.probe.Scale(0), s.probe.Scale(0)
	for k, weight := range s.weights {
		weight *= sign * math.Pow(-sign, float64(k))
		sum = sum.Add(s.powers[k+1].Scale(weight / float64(k+1)))
		inverse = inverse.Add(s.powers[k].Scale(weight))
	}
	surrogate := s.probe.Trace(s.jacobian.Pull(inverse))
	return s.probe.Trace(sum).Add(surrogate.Sub(surrogate.Detach()))
}
