package discovery

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/causalflow/causalflow/discovery/internal/search"
	"github.com/causalflow/causalflow/internal/indep"
	"github.com/causalflow/causalflow/internal/smooth"
	"github.com/causalflow/causalflow/scm/mechanism"
)

// An equation asks for a variable given its parents. It is fitted to the rows
// that have all of these and of the variables among, and in which no experiment
// set the variable.
type equation struct {
	child          int
	parents, among search.Set
}

type equationKey struct {
	child          int
	parents, among string
}

func (e equation) key() equationKey { return equationKey{e.child, e.parents.Key(), e.among.Key()} }

// A fit is an equation that has been fitted.
type fit struct {
	evidence float64
	family   Family
	rows     []int
	// noise and logDensity have a value for each of the rows.
	noise      [][]float64
	logDensity func() []float64
	model      *smooth.Model // nil for a discrete or a neural fit
}

// A fitter fits the equations of a dataset.
type fitter struct {
	*dataset
	family Family
	smooth smooth.Options
	seed   uint64
	inputs []func() *smooth.Input // on all the rows
}

func newFitter(d *dataset, opts Options) *fitter {
	f := &fitter{dataset: d, family: opts.Family, smooth: opts.Family.options(), seed: opts.Seed}
	for _, v := range d.variables {
		f.inputs = append(f.inputs, sync.OnceValue(func() *smooth.Input { return v.input(v.Data) }))
	}
	return f
}

func (v *variable) input(values []float64) *smooth.Input {
	if v.Type == mechanism.Unordered {
		return smooth.Levels(values, len(v.Values))
	}
	return smooth.Numbers(values)
}

// complete lists the rows that have all the variables.
func (d *dataset) complete(variables search.Set) []int {
	rows := upTo(d.rows)
	for _, j := range variables {
		if v := d.variables[j]; v.gaps {
			rows = slices.DeleteFunc(rows, func(i int) bool { return math.IsNaN(v.Data[i]) })
		}
	}
	return rows
}

// fit fits an equation. One that the rows cannot support has an evidence of
// zero if it has no parents and of minus infinity otherwise, so that it is never
// given any. The caller checks the context afterwards.
func (f *fitter) fit(ctx context.Context, e equation) *fit {
	child := f.variables[e.child]
	rows := slices.DeleteFunc(f.complete(e.parents.With(e.child).With(e.among...)), child.wasSet)
	if len(rows) >= MinRows/2+2*len(e.parents) {
		if result, err := f.fitRows(ctx, e, rows); err == nil && !math.IsNaN(result.evidence) {
			result.rows = rows
			return result
		}
	}
	unfitted := &fit{logDensity: func() []float64 { return nil }}
	if len(e.parents) > 0 {
		unfitted.evidence = math.Inf(-1)
	}
	return unfitted
}

func (f *fitter) fitRows(ctx context.Context, e equation, rows []int) (*fit, error) {
	y := pick(f.variables[e.child].Data, rows)
	if g := f.variables[e.child].graded; g != nil {
		y = pick(g.Data, rows)
		for i := range y {
			y[i] += float64(mix(uint64(i+e.child*1000003))>>11) / (1 << 53)
		}
	}
	inputs := make([]*smooth.Input, len(e.parents))
	for k, j := range e.parents {
		if v := f.variables[j]; len(rows) < f.rows {
			inputs[k] = v.input(pick(v.Data, rows))
		} else {
			inputs[k] = f.inputs[j]()
		}
	}
	estimate, err := smooth.Fit(ctx, y, inputs, f.smooth)
	if err != nil {
		return nil, err
	}
	return &fit{
		evidence: estimate.Evidence, family: familyOf(estimate.Model),
		noise: [][]float64{estimate.Residuals}, model: estimate.Model,
		logDensity: func() []float64 {
			out := make([]float64, len(rows))
			estimate.Model.Given(f.values(e.parents, rows), len(rows)).LogDensity(out, y)
			return out
		},
	}, nil
}

func (d *dataset) values(variables search.Set, rows []int) [][]float64 {
	columns := make([][]float64, len(variables))
	for k, j := range variables {
		columns[k] = pick(d.variables[j].Data, rows)
	}
	return columns
}

// side prepares some variables for tests of independence.
func (d *dataset) side(variables ...int) *indep.Side {
	columns := make([]indep.Column, len(variables))
	for k, j := range variables {
		columns[k] = indep.Column{Values: d.variables[j].Data, Unordered: d.variables[j].Type == mechanism.Unordered}
	}
	return indep.NewSide(columns...)
}

// noiseSide prepares a fit's noise for tests against all the rows of a dataset.
func (f *fit) noiseSide(rows int) *indep.Side {
	var columns [][]float64
	for _, noise := range f.noise {
		column := slices.Repeat([]float64{math.NaN()}, rows)
		for i, row := range f.rows {
			column[row] = noise[i]
		}
		columns = append(columns, column)
	}
	return indep.Numbers(columns...)
}

// A memo computes each value once, even when it is asked for at the same time.
type memo[K comparable, V any] struct{ values sync.Map }

func (m *memo[K, V]) get(key K, compute func() V) V {
	value, ok := m.values.Load(key)
	if !ok {
		value, _ = m.values.LoadOrStore(key, sync.OnceValue(compute))
	}
	return value.(func() V)()
}
