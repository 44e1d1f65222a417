package discovery

import (
	"slices"

	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/internal/simd"
	"github.com/causalflow/causalflow/scm/mechanism"
)

const (
	folds = 4
	// leastLogDensity keeps one stray held-out row from settling a direction.
	leastLogDensity = -15
)

// fitNeural scores an affine flow by cross-validation, since a network has no
// cheap evidence. The rows are in random order already.
func (f *fitter) fitNeural(e equation, rows []int) (*fit, error) {
	noise, logDensity := make([]float64, len(rows)), make([]float64, len(rows))
	for fold := range folds {
		from, to := fold*len(rows)/folds, (fold+1)*len(rows)/folds
		held, kept := rows[from:to], slices.Concat(rows[:from], rows[to:])
		child, parents := f.columns(e, kept)
		m, err := mechanism.Fit(f.ctx, child, parents, mechanism.Options{Family: mechanism.MAF, Seed: f.seed})
		if err != nil {
			return nil, err
		}
		y, given := array.Pick(f.variables[e.child].Data, held), m.Given(f.values(e.parents, held), len(held))
		given.Abduct([][]float64{noise[from:to]}, y)
		given.LogDensity(logDensity[from:to], y)
	}
	simd.Clamp(logDensity, logDensity, leastLogDensity, -leastLogDensity)
	return &fit{evidence: simd.Sum(logDensity), family: Neural, replay: func([]int) ([][]float64, []float64) {
		return [][]float64{noise}, logDensity
	}}, nil
}

// columns returns some rows of an equation's variables, as package mechanism takes them.
func (d *dataset) columns(e equation, rows []int) (child mechanism.Column, parents []mechanism.Column) {
	for _, j := range e.parents {
		parents = append(parents, mechanism.Column{Variable: d.variables[j].Variable, Data: array.Pick(d.variables[j].Data, rows)})
	}
	whole := &d.variables[e.child].Column
	if graded := d.variables[e.child].graded; graded != nil {
		whole = graded
	}
	return mechanism.Column{Variable: whole.Variable, Data: array.Pick(whole.Data, rows)}, parents
}
