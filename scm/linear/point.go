package linear

import (
	"context"

	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/internal/lavaan"
	"github.com/causalflow/causalflow/internal/simd"
)

// A system is the equations v = intercepts + paths·v + e, over all variables.
type system struct {
	intercepts   []float64
	paths, noise matrix
}

func (l *layout) system(values []float64) system {
	m := len(l.names)
	s := system{make([]float64, m), newMatrix(m, m), newMatrix(m, m)}
	for i := range l.cells {
		switch c := &l.cells[i]; c.Op {
		case lavaan.Intercept:
			s.intercepts[c.row] = values[i]
		case lavaan.Covariance:
			s.noise.setPair(c.row, c.col, values[i])
		default:
			s.paths.row(c.row)[c.col] = values[i]
		}
	}
	return s
}

// residuals returns I − paths, which takes the variables to their intercepts plus noise.
func (s system) residuals() matrix {
	m := newMatrix(s.paths.Rows, s.paths.Rows).addToDiagonal(1)
	simd.Axpy(m.Data, -1, s.paths.Data)
	return m
}

// A problem is a model with its data.
type problem struct {
	*layout
	*sample
}

// A point is the problem at some values of its parameters.
type point struct {
	problem
	parameters []float64
	system
	effects       matrix  // (I − paths)⁻¹: the total effect of each noise on each variable
	all, implied  moments // of all variables, and of the observed ones
	logLikelihood float64

	// basis has a row for each variable's effects on the observed variables, and
	// then one for its covariances with them. Every derivative is made of these.
	basis matrix
	// meanScore and covScore are the score in that basis.
	meanScore []float64
	covScore  matrix
}

func (p problem) at(ctx context.Context, parameters []float64) (*point, error) {
	x := &point{problem: p, parameters: parameters, system: p.system(p.values(parameters))}
	m := len(p.names)
	x.effects = x.residuals()
	if !x.effects.invert() {
		return nil, errImpossible
	}
	x.all = moments{x.effects.apply(x.intercepts), x.effects.around(x.noise)}
	x.implied = moments{x.all.mean[:p.observed], x.all.cov.among(array.Span(0, p.observed))}
	s, err := p.score(ctx, x.implied)
	if err != nil {
		return nil, err
	}
	effects, covariances := x.effects.rows(0, p.observed).transpose(), x.all.cov.rows(0, p.observed).transpose()
	x.basis = over(append(effects.Data, covariances.Data...), 2*m, p.observed)
	x.logLikelihood, x.meanScore, x.covScore = s.logLikelihood, x.basis.apply(s.mean), x.basis.around(s.cov)
	return x, nil
}

// A slope is the derivative of the implied moments by one cell. With u and v
// rows of the basis, dΣ = weight·(u·vᵀ + v·uᵀ) and dμ = shift·u. Its low rank
// makes each entry of the information a handful of multiplications.
type slope struct {
	u, v          int
	weight, shift float64
}

func (x *point) slope(c *cell) slope {
	switch {
	case c.isPath():
		return x.pathSlope(c.row, c.col)
	case c.isVariance():
		return slope{c.row, c.col, 0.5, 0}
	case c.Op == lavaan.Covariance:
		return slope{c.row, c.col, 1, 0}
	}
	return slope{c.row, c.row, 0, 1}
}

func (x *point) pathSlope(to, from int) slope {
	return slope{to, len(x.names) + from, 1, x.all.mean[from]}
}

func (x *point) slopes(cells []cell) []slope {
	slopes := make([]slope, len(cells))
	for i := range cells {
		slopes[i] = x.slope(&cells[i])
	}
	return slopes
}

// rise is the derivative of the log-likelihood along a slope.
func (x *point) rise(s slope) float64 {
	return s.weight*x.covScore.at(s.u, s.v) + s.shift*x.meanScore[s.u]
}

func (x *point) gradient() []float64 {
	gradient := make([]float64, len(x.parameters))
	for i, s := range x.slopes(x.free) {
		gradient[x.free[i].parameter] += x.rise(s)
	}
	return gradient
}
