package linear

import (
	"context"
	"fmt"
	"slices"

	"github.com/causalflow/causalflow/internal/suggest"
	"github.com/causalflow/causalflow/scm/table"
)

// Options adjust [Fit]. The zero value gives the defaults.
type Options struct {
	// Listwise leaves out every row with a missing cell, as lavaan does by default.
	Listwise bool
}

// A Result is a fitted model.
type Result struct {
	// Rows counts those that the fit used, and Missing their empty cells.
	Rows    int `json:"n"`
	Missing int `json:"missing_cells"`
	// Parameters are the written ones, then the defaults, then the definitions.
	Parameters []Parameter `json:"parameters"`
	Fit        Indices     `json:"fit"`
	// RSquared is the explained share of the variance of each variable that has causes.
	RSquared map[string]float64 `json:"r_squared"`
	// Implied holds the model's covariances of the observed variables.
	Implied  Covariances `json:"implied_covariance"`
	Warnings []string    `json:"warnings"`

	top  maximum
	data *table.Table
	seen *observations
}

// Covariances are a matrix with the names of its rows.
type Covariances struct {
	Variables []string    `json:"variables"`
	Matrix    [][]float64 `json:"matrix"`
}

// Fit estimates the model by normal maximum likelihood. A model that has no
// estimates gives [ErrUnidentified] or [ErrNotConverged], naming the parameters
// at fault; an improper estimate, such as a negative variance, gives a warning.
func Fit(ctx context.Context, data *table.Table, spec *Spec, opts Options) (*Result, error) {
	l, err := newLayout(spec)
	if err != nil {
		return nil, err
	}
	seen, err := observe(data, l, opts.Listwise)
	if err != nil {
		return nil, err
	}
	if seen.missing > 0 || !l.centred {
		l.addIntercepts()
	}
	s, err := newSample(ctx, seen, l.centred)
	if err != nil {
		return nil, err
	}
	if err := l.number(s.saturated); err != nil {
		return nil, err
	}
	top, err := problem{l, s}.estimate(ctx)
	if err != nil {
		return nil, err
	}
	r := &Result{Rows: len(seen.rows), Missing: seen.missing, top: top, data: data, seen: seen}
	if r.Parameters, err = top.report(ctx); err != nil {
		return nil, err
	}
	if r.Fit, err = top.indices(ctx); err != nil {
		return nil, err
	}
	r.RSquared, r.Implied, r.Warnings = top.rSquared(), top.impliedCovariances(), slices.Concat(seen.warnings, top.faults())
	return r, nil
}

func (x *point) rSquared() map[string]float64 {
	shares := map[string]float64{}
	for _, c := range x.cells {
		if c.isPath() {
			shares[x.names[c.row]] = 1 - x.noise.at(c.row, c.row)/x.all.cov.at(c.row, c.row)
		}
	}
	return shares
}

func (x *point) impliedCovariances() Covariances {
	c := Covariances{Variables: slices.Clone(x.names[:x.observed])}
	for v := range x.observed {
		c.Matrix = append(c.Matrix, slices.Clone(x.implied.cov.row(v)))
	}
	return c
}

// faults words what makes the estimates those of no real population.
func (x *point) faults() []string {
	var faults []string
	for v, name := range x.names {
		if variance := x.noise.at(v, v); variance < 0 {
			faults = append(faults, fmt.Sprintf("the variance %s ~~ %s is negative (%.4g), so the model is wrong or the "+
				"sample is too small for it; revise the model, or fix the variance at a small value", name, name, variance))
		}
	}
	if faults != nil {
		return faults
	}
	for _, block := range x.noiseBlocks() {
		if !x.noise.among(block).isPositive() {
			faults = append(faults, fmt.Sprintf("the covariances among %s are impossible (not positive definite), as when "+
				"a correlation passes 1; merge the variables or revise the model", suggest.List(x.named(block))))
		}
	}
	return faults
}

// noiseBlocks returns the sets of two or more variables whose noises covary.
func (x *point) noiseBlocks() [][]int {
	var blocks [][]int
	seen := make([]bool, len(x.names))
	for v := range seen {
		if seen[v] {
			continue
		}
		block := []int{v}
		seen[v] = true
		for i := 0; i < len(block); i++ {
			for other, covariance := range x.noise.row(block[i]) {
				if covariance != 0 && !seen[other] {
					seen[other], block = true, append(block, other)
				}
			}
		}
		if len(block) > 1 {
			blocks = append(blocks, block)
		}
	}
	return blocks
}

func (l *layout) named(variables []int) []string {
	names := make([]string, len(variables))
	for k, v := range variables {
		names[k] = l.names[v]
	}
	return names
}
