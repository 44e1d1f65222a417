package flows

import (
	"context"
	"fmt"

	"github.com/causalflow/causalflow/flows/ad"
)

// Fit trains the flow by maximum likelihood. The first call also fixes the
// columns' units; a later one carries on from there. After an error the flow is as it was.
func (f *Flow) Fit(ctx context.Context, x, given [][]float64, options Options) (Report, error) {
	rows, err := f.checkTable(x, given, f.Dim())
	if err == nil {
		err = options.check(rows)
	}
	if err != nil {
		return Report{}, err
	}
	for j, column := range x {
		if rows > 1 && constant(column, options.Weights) {
			return Report{}, fmt.Errorf("column %d is constant, so it has no density; leave it out", j+1)
		}
	}
	params := f.Params()
	before, first := ad.Flatten(params), f.fitted.Values()[0] == 0
	if first && !options.RawUnits {
		f.data.measure(x, options.Weights)
		f.given.measure(given, options.Weights)
	}
	f.fitted.Set([]float64{1})
	options.Tuning = options.or(f.Tuning)
	objective := f.likelihood(first)
	objective.Rows, objective.Columns = rows, append(f.data.standardiseColumns(x), f.given.standardiseColumns(given)...)
	report, err := Minimize(ctx, objective, options)
	if err != nil {
		ad.Restore(params, before)
	}
	return report, err
}

// likelihood is the objective of Fit, on standardised rows of the data and then the context.
func (f *Flow) likelihood(first bool) Objective {
	split := func(rows *ad.Tensor) (x, context *ad.Tensor) {
		if f.Context() > 0 {
			context = rows.Slice(f.Dim(), rows.Rows())
		}
		return rows.Slice(0, f.Dim()), context
	}
	layers, logVolume := Chain{f.Layers}, f.data.logVolume()
	objective := Objective{
		Params: layers.Params(),
		Loss: func(rows *ad.Tensor) (*ad.Tensor, error) {
			x, context := split(rows)
			logDensity, err := f.score(f.Layers, x, context)
			if err != nil {
				return nil, err
			}
			return logDensity.ScaleShift(-1, logVolume), nil
		},
		AfterStep: layers.AfterStep,
	}
	if adapts(layers) {
		objective.Adapt = func(phase Phase, rows *ad.Tensor) error {
			if phase == Start && !first {
				return nil
			}
			x, context := split(rows)
			return layers.Adapt(phase, x, context)
		}
	}
	return objective
}
