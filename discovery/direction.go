package discovery

import (
	"gonum.org/v1/gonum/floats"

	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/internal/normal"
	"github.com/causalflow/causalflow/internal/simd"
	"github.com/causalflow/causalflow/scm/mechanism"
)

// curvePoints is the number of values of the cause at which a curve is given.
const curvePoints = 100

// A Direction is the fit of one direction of a pair, with what it takes to draw it.
type Direction struct {
	Cause  string `json:"cause"`
	Effect string `json:"effect"`
	Family Family `json:"family,omitempty"`
	// IndependenceP is the p-value of a test that the noise is independent of the cause.
	IndependenceP float64 `json:"independence_p"`

	// The rest is empty for groups.

	// X and Y are the cause and the effect in the rows that were fitted, in their
	// own units, with ties spread and a level as its index among the sorted levels.
	X, Y []float64 `json:"-"`
	// Residuals are the noise behind each Y. They show no pattern along X if the direction fits.
	Residuals []float64 `json:"-"`
	// Curve is nil unless the equation is smooth and the cause is a number.
	Curve *Curve `json:"-"`
}

// A Curve is the fitted median of the effect, and the band that should hold 90%
// of its values, at rising values X of the cause.
type Curve struct{ X, Low, Median, High []float64 }

func (d *duel) direction(c claim) Direction {
	e := d.equationOf(c.graph(), c.effects[0])
	fit, rows := d.fit(e), d.rowsOf(e)
	direction := Direction{Cause: d.label(c.causes), Effect: d.label(c.effects), Family: fit.family, IndependenceP: d.worstMisfit(c).P}
	if len(d.variables) > 2 {
		return direction
	}
	cause, effect := d.variables[c.causes[0]], d.variables[c.effects[0]]
	x := array.Pick(cause.Data, rows)
	if noise, _ := fit.replay(rows); len(noise) > 0 {
		direction.Residuals = noise[0]
	}
	if fit.model != nil && cause.Type != mechanism.Unordered {
		grid := floats.Span(make([]float64, curvePoints), floats.Min(x), floats.Max(x))
		batch := fit.model.Given([][]float64{grid}, curvePoints)
		quantile := func(p float64) []float64 {
			y := make([]float64, curvePoints)
			simd.Fill(y, normal.Quantile(p))
			batch.FromNormal(y, y)
			return effect.restore(y)
		}
		direction.Curve = &Curve{Low: quantile(0.05), Median: quantile(0.5), High: quantile(0.95), X: cause.restore(grid)}
	}
	direction.X, direction.Y = cause.restore(x), effect.restore(array.Pick(effect.Data, rows))
	return direction
}
