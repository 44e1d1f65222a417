package mechanism

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"

	"github.com/causalflow/causalflow/internal/smooth"
)

// A censored equation is a continuous one that is cut off at the variable's
// limits, so that one predictor sets both the point masses and the rest.
type censored struct{ model *smooth.Censored }

func limitsOf(v Variable) (floor, ceiling float64) {
	if v.Type == Bounded {
		return v.Low, v.High
	}
	return 0, math.Inf(1)
}

func fitCensored(ctx context.Context, child Column, parents []Column, opts Options) (censored, float64, error) {
	floor, ceiling := limitsOf(child.Variable)
	model, evidence, err := smooth.FitCensored(ctx, child.Data, floor, ceiling, inputsOf(parents), discreteOptions(opts))
	return censored{model}, evidence, err
}

func (m censored) save() saved { return saved{Censored: m.model} }

func (m censored) validate(child Variable, parents []Variable) error {
	if child.Type != Bounded && child.Type != ZeroInflated {
		return errors.New("only a bounded or zero-inflated variable can be censored")
	}
	floor, ceiling := limitsOf(child)
	return m.model.Validate(floor, ceiling, levelCounts(parents))
}

func (censored) Noises() int                       { return 1 }
func (m censored) String() string                  { return m.model.String() }
func (m censored) Redraw(rng *rand.Rand) Mechanism { return censored{m.model.Redraw(rng)} }

func (m censored) Given(parents [][]float64, rows int) Conditional {
	return censoredRows{m.model.Given(parents, rows)}
}

type censoredRows struct{ smooth.CensoredBatch }

func (c censoredRows) Generate(x []float64, noise [][]float64) { c.FromNormal(x, noise[0]) }
func (c censoredRows) Abduct(noise [][]float64, x []float64)   { c.ToNormal(noise[0], x) }
