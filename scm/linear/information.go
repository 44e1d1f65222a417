package linear

import (
	"context"

	"github.com/causalflow/causalflow/internal/lavaan"
)

// fisher returns one row's expected information between slope a and every
// slope that the function is given, where g is the precision in the basis.
func fisher(g matrix, a slope) func(b slope) float64 {
	gu, gv := g.row(a.u), g.row(a.v)
	return func(b slope) float64 {
		return a.weight*b.weight*(gu[b.u]*gv[b.v]+gu[b.v]*gv[b.u]) + a.shift*b.shift*gu[b.u]
	}
}

// expectedInformation is the Fisher information of the parameters.
func (x *point) expectedInformation(ctx context.Context) (matrix, error) {
	slopes := x.slopes(x.free)
	n := len(slopes)
	total, err := x.sum(ctx, x.implied, n*n, func(total []float64, m misfit) {
		g := x.basis.around(m.precision)
		for i, a := range slopes {
			with, out := fisher(g, a), total[i*n:]
			for j, b := range slopes[:i+1] {
				out[j] += m.rows * with(b)
			}
		}
	})
	if err != nil {
		return matrix{}, err
	}
	return x.byParameter(total), nil
}

// observedInformation is minus the Hessian of the log-likelihood.
func (x *point) observedInformation(ctx context.Context) (matrix, error) {
	slopes := x.slopes(x.free)
	n := len(slopes)
	total, err := x.sum(ctx, x.implied, n*n, func(total []float64, m misfit) {
		g, h, e := x.basis.around(m.precision), x.basis.around(m.spread), x.basis.apply(m.pull)
		for i, a := range slopes {
			gu, gv, hu, hv, out := g.row(a.u), g.row(a.v), h.row(a.u), h.row(a.v), total[i*n:]
			for j, b := range slopes[:i+1] {
				uu, uv, vu, vv := gu[b.u], gu[b.v], gv[b.u], gv[b.v]
				covariances := uu*(hv[b.v]-vv) + uv*(hv[b.u]-vu) + vu*hu[b.v] + vv*hu[b.u]
				mixed := a.shift*b.weight*(uu*e[b.v]+uv*e[b.u]) + b.shift*a.weight*(uu*e[a.v]+vu*e[a.u])
				out[j] += m.rows * (a.weight*b.weight*covariances + mixed + a.shift*b.shift*uu)
			}
		}
	})
	if err != nil {
		return matrix{}, err
	}
	for i := range x.free {
		for j := range i + 1 {
			total[i*n+j] -= x.bend(&x.free[i], &x.free[j])
		}
	}
	return x.byParameter(total), nil
}

// bend is the part of the Hessian that comes from the moments' own second
// derivatives. They are linear in everything but the paths.
func (x *point) bend(a, path *cell) float64 {
	if !path.isPath() {
		a, path = path, a
		if !path.isPath() {
			return 0
		}
	}
	i, j, k, l := a.row, a.col, path.row, path.col
	b, score := x.effects, x.covScore
	switch a.Op {
	case lavaan.Intercept:
		return b.at(l, i) * x.meanScore[k]
	case lavaan.Covariance:
		return x.slope(a).weight * (b.at(l, i)*score.at(k, j) + b.at(l, j)*score.at(i, k))
	}
	return b.at(l, i)*x.rise(x.pathSlope(k, j)) + b.at(j, k)*x.rise(x.pathSlope(i, l)) + score.at(i, k)*x.all.cov.at(l, j)
}

// byParameter sums the lower triangle of a matrix over the free cells into one over the parameters.
func (x *point) byParameter(lower []float64) matrix {
	n := len(x.free)
	sums := newMatrix(len(x.parameters), len(x.parameters))
	for i := range n {
		row := sums.row(x.free[i].parameter)
		for j := range n {
			row[x.free[j].parameter] += lower[max(i, j)*n+min(i, j)]
		}
	}
	return sums
}
