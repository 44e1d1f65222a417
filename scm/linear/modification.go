package linear

import (
	"cmp"
	"context"
	"slices"

	"github.com/causalflow/causalflow/internal/lavaan"
	"github.com/causalflow/causalflow/internal/simd"
)

// A Modification is the score test of freeing one fixed or absent parameter.
type Modification struct {
	LHS string `json:"lhs"`
	Op  string `json:"op"`
	RHS string `json:"rhs"`
	// Index is the expected fall in the chi-square, and Change that in the parameter.
	Index  float64 `json:"mi"`
	Change float64 `json:"epc"`
}

// Modifications returns the modification indices, largest first. It leaves out
// any parameter whose freeing would make the model unidentified.
func (r *Result) Modifications(ctx context.Context) ([]Modification, error) {
	const batch = 2048
	var all []Modification
	for candidates := range slices.Chunk(r.top.candidates(), batch) {
		tested, err := r.top.scoreTests(ctx, candidates)
		if err != nil {
			return nil, err
		}
		all = append(all, tested...)
	}
	slices.SortStableFunc(all, func(a, b Modification) int { return cmp.Compare(float32(b.Index), float32(a.Index)) })
	return all, nil
}

// candidates are the fixed cells, and the absent ones of the kinds that the model already has.
func (l *layout) candidates() []cell {
	cells := slices.DeleteFunc(slices.Clone(l.cells), func(c cell) bool { return c.parameter != fixed || c.exogenous })
	structural := func(r *role) bool { return r.outcome || r.predictor }
	for i, left := range l.names {
		for j, right := range l.names {
			a, b := l.roles[left], l.roles[right]
			propose := func(op lavaan.Op, fitting bool) {
				if t := term(left, op, right); fitting && i != j && !a.exogenous() && !l.has[t.Key()] {
					cells = append(cells, l.place(t))
				}
			}
			propose(lavaan.Loading, a.latent && !b.latent && b.factors > 0)
			propose(lavaan.Regression, structural(a) && structural(b) && (a.latent || !b.latent || a.factors == 0))
			propose(lavaan.Covariance, i < j && !b.exogenous() && (a.latent == b.latent || structural(a) && structural(b)))
		}
	}
	return cells
}

func (top maximum) scoreTests(ctx context.Context, candidates []cell) ([]Modification, error) {
	const redundant = 1e-7
	slopes, free := top.slopes(candidates), top.slopes(top.free)
	n, q := len(slopes), len(top.parameters)
	// The information of each candidate alone, then that between it and each parameter.
	total, err := top.sum(ctx, top.implied, n+n*q, func(total []float64, m misfit) {
		g := top.basis.around(m.precision)
		for i, a := range slopes {
			with, out := fisher(g, a), total[n+i*q:]
			total[i] += m.rows * with(a)
			for j, b := range free {
				out[top.free[j].parameter] += m.rows * with(b)
			}
		}
	})
	if err != nil {
		return nil, err
	}
	shared := over(total[n:], n, q)
	absorbed := shared.times(top.covariance)
	var tested []Modification
	for i, c := range candidates {
		if own := total[i] - simd.Dot(shared.row(i), absorbed.row(i)); own > redundant*total[i] {
			rise := top.rise(slopes[i])
			tested = append(tested, Modification{c.Left, string(c.Op), c.Right, rise * rise / own, rise / own})
		}
	}
	return tested, nil
}
