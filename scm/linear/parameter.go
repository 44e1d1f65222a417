package linear

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/causalflow/causalflow/internal/lavaan"
	"github.com/causalflow/causalflow/internal/normal"
	"github.com/causalflow/causalflow/scm/table"
)

// A Parameter is one estimate. Where it is fixed, SE is zero and Z and P are NaN.
type Parameter struct {
	LHS   string `json:"lhs"`
	Op    string `json:"op"` // =~, ~, ~~, ~1 or :=
	RHS   string `json:"rhs"`
	Label string `json:"label"`
	Free  bool   `json:"free"`
	// Exogenous marks a mean or covariance of the predictors, which is fixed at the sample's.
	Exogenous bool `json:"exogenous"`

	Estimate float64 `json:"estimate"`
	SE       float64 `json:"se"`
	Z        float64 `json:"z"`
	P        float64 `json:"pvalue"`
	// Low and High are the limits of the 95% interval.
	Low  float64 `json:"ci_lower"`
	High float64 `json:"ci_upper"`
	// Standardised is the estimate when every variable has unit variance.
	Standardised float64 `json:"std_all"`
}

func (p *Parameter) test(estimate, se float64) {
	margin := normal.Quantile(0.975) * se
	p.Estimate, p.SE, p.Low, p.High, p.Z = estimate, se, estimate-margin, estimate+margin, math.NaN()
	if se > 0 {
		p.Z = estimate / se
	}
	p.P = 2 * normal.CDF(-math.Abs(p.Z))
}

// Table returns the parameters, one a row, under the names of their JSON fields.
func (r *Result) Table() *table.Table {
	var columns []*table.Column
	for k, name := range []string{"lhs", "op", "rhs", "label"} {
		var cells []string
		for _, p := range r.Parameters {
			cells = append(cells, []string{p.LHS, p.Op, p.RHS, p.Label}[k])
		}
		columns = append(columns, table.TextColumn(name, cells))
	}
	for k, name := range []string{"estimate", "se", "z", "pvalue", "ci_lower", "ci_upper", "std_all"} {
		var values []float64
		for _, p := range r.Parameters {
			values = append(values, []float64{p.Estimate, p.SE, p.Z, p.P, p.Low, p.High, p.Standardised}[k])
		}
		columns = append(columns, table.NumberColumn(name, values))
	}
	estimates, _ := table.New(columns...) // The names are distinct and the lengths equal.
	return estimates
}

// A partial is a quantity's derivative by one parameter.
type partial struct {
	parameter int
	slope     float64
}

// standardError applies the delta method. It is zero for a quantity that the constraints fix.
func (top maximum) standardError(partials []partial) float64 {
	variance, unconstrained := 0.0, 0.0
	for _, a := range partials {
		for _, b := range partials {
			variance += a.slope * b.slope * top.covariance.at(a.parameter, b.parameter)
		}
		unconstrained += a.slope * a.slope * top.unit[a.parameter] * top.unit[a.parameter]
	}
	if variance < 1e-13*unconstrained {
		return 0
	}
	return math.Sqrt(variance)
}

// report lists the parameters. With gaps, only the observed information is
// right unless they fall completely at random.
func (top maximum) report(ctx context.Context) ([]Parameter, error) {
	if len(top.patterns) > 1 {
		information, err := top.observedInformation(ctx)
		if err != nil {
			return nil, err
		}
		var loose []int
		if top.covariance, loose = top.frame.covariance(information); loose != nil {
			return nil, fmt.Errorf("%w: too few rows bear on %s", ErrNotConverged, top.nameParameters(loose))
		}
	}
	parameters, uncentred := make([]Parameter, len(top.cells)), top.centring()
	for i := range top.cells {
		c := &top.cells[i]
		parameters[i] = Parameter{LHS: c.Left, Op: string(c.Op), RHS: c.Right, Label: c.Label, Free: c.parameter != fixed, Exogenous: c.exogenous}
		value, partials := uncentred.estimate(c)
		parameters[i].test(value, top.standardError(partials))
		parameters[i].Standardised = value * top.standardiser(c)
	}
	return slices.Concat(parameters, top.defined(parameters)), nil
}

// A centring undoes the centring of the data, which moves only the intercepts.
type centring struct {
	*point
	offsets []float64 // of every variable; a latent one's follows from its causes'
	carry   matrix    // from a change in each variable's offset to the intercepts
}

func (x *point) centring() centring {
	m := len(x.names)
	residuals := x.residuals()
	spread := newMatrix(m, m).addToDiagonal(1)
	copy(spread.rows(x.observed, m).Data, residuals.rows(x.observed, m).Data)
	spread.invert()
	centre := append(slices.Clone(x.centre), make([]float64, m-x.observed)...)
	return centring{x, spread.apply(centre), residuals.times(spread)}
}

func (u centring) intercept(v int) float64 {
	return u.intercepts[v] + floats.Dot(u.carry.row(v)[:u.observed], u.centre)
}

// estimate returns a cell's value for the data as they came.
func (u centring) estimate(c *cell) (float64, []partial) {
	var partials []partial
	if c.parameter != fixed {
		partials = append(partials, partial{c.parameter, 1})
	}
	if c.Op != lavaan.Intercept || !u.centred || c.parameter == fixed && !c.exogenous {
		return c.at(u.parameters), partials
	}
	for _, path := range u.free {
		switch {
		case path.isPath() && path.row == c.row:
			partials = append(partials, partial{path.parameter, -u.offsets[path.col]})
		case path.isPath() && path.row >= u.observed:
			partials = append(partials, partial{path.parameter, u.carry.at(c.row, path.row) * u.offsets[path.col]})
		}
	}
	return u.intercept(c.row), partials
}

func (x *point) standardiser(c *cell) float64 {
	variance := func(v int) float64 { return x.all.cov.at(v, v) }
	switch {
	case c.isPath():
		return math.Sqrt(variance(c.col)) / math.Sqrt(variance(c.row))
	case c.isVariance():
		return 1 / variance(c.row)
	case c.Op == lavaan.Covariance:
		return 1 / math.Sqrt(math.Abs(x.noise.at(c.row, c.row)*x.noise.at(c.col, c.col)))
	}
	return 1 / math.Sqrt(variance(c.row))
}

func (top maximum) defined(cells []Parameter) []Parameter {
	values, gradients := top.linearise(top.parameters, top.unit)
	standardised := top.evaluate(func(i int) float64 { return cells[i].Standardised })
	parameters := make([]Parameter, len(top.definitions))
	for i, d := range top.definitions {
		var partials []partial
		for k, slope := range gradients.row(i) {
			if slope != 0 {
				partials = append(partials, partial{k, slope})
			}
		}
		parameters[i] = Parameter{LHS: d.Name, Op: string(lavaan.Defined), RHS: d.Value.Text, Label: d.Name, Standardised: standardised[i]}
		parameters[i].test(values[i], top.standardError(partials))
	}
	return parameters
}
