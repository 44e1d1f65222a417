package discovery

import (
	"context"
	"math"

	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/internal/indep"
	"github.com/causalflow/causalflow/internal/smooth"
	"github.com/causalflow/causalflow/scm/mechanism"
)

// A fit is an equation that has been fitted. A search keeps thousands, so it
// holds nothing for each row, and works that out again when asked.
type fit struct {
	evidence float64
	family   Family
	// worths, if known, are about the evidence that each parent accounts for.
	worths []float64
	model  *smooth.Model // nil for a discrete or a neural fit
	// replay returns the noise and the log-density of each of the equation's rows.
	replay func(rows []int) (noise [][]float64, logDensity []float64)
}

// A fitter fits the equations of a dataset, each one once. When its context is
// cancelled its fits are worthless, so its user checks that afterwards.
type fitter struct {
	*dataset
	ctx    context.Context
	family Family
	seed   uint64
	// rough trades some accuracy for ten times the speed.
	rough   bool
	inputs  memo[int, *smooth.Input] // on all the rows
	fits    memo[equationKey, *fit]
	misfits memo[equationKey, indep.Result]
}

// fit fits an equation. One that its rows cannot support has an evidence of zero
// if it has no parents and of minus infinity otherwise, so that it never gets any.
func (f *fitter) fit(e equation) *fit {
	return f.fits.get(e.key(), func() *fit {
		if rows := f.rowsOf(e); len(rows) >= MinRows/2+2*len(e.parents) {
			if result, err := f.method(e)(e, rows); err == nil && !math.IsNaN(result.evidence) {
				return result
			}
		}
		unfitted := &fit{replay: func([]int) ([][]float64, []float64) { return nil, nil }}
		if len(e.parents) > 0 {
			unfitted.evidence = math.Inf(-1)
		}
		return unfitted
	})
}

func (f *fitter) method(e equation) func(e equation, rows []int) (*fit, error) {
	switch {
	case f.variables[e.child].graded != nil:
		return f.fitDiscrete
	case f.family == Neural:
		return f.fitNeural
	}
	return f.fitSmooth
}

func (f *fitter) fitSmooth(e equation, rows []int) (result *fit, err error) {
	child := f.variables[e.child]
	var (
		estimate smooth.Estimate
		worths   []float64
	)
	if y, inputs := array.Pick(child.Data, rows), f.inputsOf(e, rows); f.rough {
		estimate, worths, err = smooth.Rough(f.ctx, y, inputs, f.family.options())
	} else {
		estimate, err = smooth.Fit(f.ctx, y, inputs, f.family.options())
	}
	if err != nil {
		return nil, err
	}
	model := estimate.Model
	return &fit{estimate.Evidence, familyOf(model), worths, model, func(rows []int) ([][]float64, []float64) {
		y, batch := array.Pick(child.Data, rows), model.Given(f.values(e.parents, rows), len(rows))
		residuals, logDensity := make([]float64, len(rows)), make([]float64, len(rows))
		batch.ToResidual(residuals, nil, y)
		batch.LogDensity(logDensity, y)
		return [][]float64{residuals}, logDensity
	}}, nil
}

func (f *fitter) inputsOf(e equation, rows []int) []*smooth.Input {
	inputs := make([]*smooth.Input, len(e.parents))
	for k, j := range e.parents {
		prepare := func() *smooth.Input {
			v := f.variables[j]
			if v.Type == mechanism.Unordered {
				return smooth.Levels(array.Pick(v.Data, rows), len(v.Values))
			}
			return smooth.Numbers(array.Pick(v.Data, rows))
		}
		if len(rows) < f.rows {
			inputs[k] = prepare()
		} else {
			inputs[k] = f.inputs.get(j, prepare)
		}
	}
	return inputs
}

// noise returns an equation's noises in every row, or NaN in one that it leaves out.
func (f *fitter) noise(e equation) [][]float64 {
	const most = 8 // of a category's noises, one a level
	rows := f.rowsOf(e)
	noise, _ := f.fit(e).replay(rows)
	var columns [][]float64
	for _, values := range noise[:min(len(noise), most)] {
		columns = append(columns, f.scatter(values, rows, math.NaN()))
	}
	return columns
}

// logDensity returns an equation's log-density in every row, or zero in one that it leaves out.
func (f *fitter) logDensity(e equation) []float64 {
	rows := f.rowsOf(e)
	_, logDensity := f.fit(e).replay(rows)
	return f.scatter(logDensity, rows, 0)
}
