package mechanism

import (
	"context"
	"fmt"

	"github.com/causalflow/causalflow/internal/smooth"
)

// FitMean fits the child's mean by penalised least squares, whatever its type.
// That needs no model of the noise, so it holds where [Fit] misjudges a long
// tail; but only the result's Mean deserves trust. Of the options it takes
// Weights, and a Like that came from FitMean.
func FitMean(ctx context.Context, child Column, parents []Column, opts Options) (Mechanism, error) {
	child.Variable = Variable{Name: child.Name, Type: Continuous}
	if opts.Like != nil {
		return Fit(ctx, child, parents, opts)
	}
	if err := checkRows(child, parents, opts.Weights); err != nil {
		return nil, err
	}
	estimate, err := smooth.Fit(ctx, child.Data, inputsOf(parents), smooth.Options{Curves: true, Interactions: true, Weights: opts.Weights})
	if err != nil {
		return nil, fmt.Errorf("cannot fit %q: %w", child.Name, err)
	}
	return &locationScale{estimate.Model}, nil
}
