package causal

import (
	"cmp"
	"context"
	"slices"

	"github.com/causalflow/causalflow/internal/array"
)

// quantileDraws is about how many simulated outcomes a distribution rests on.
const quantileDraws = 1 << 15

func (s *study) quantileEffects(ctx context.Context, r response, p cohort) (effects []QuantileEffect, err error) {
	if len(s.Quantiles) == 0 {
		return nil, nil
	}
	from, err := r.quantiles(ctx, s.from, p)
	if err != nil {
		return nil, err
	}
	to, err := r.quantiles(ctx, s.to, p)
	if err != nil {
		return nil, err
	}
	for k, level := range s.Quantiles {
		effects = append(effects, QuantileEffect{level, from[k].value, to[k].value, s.interval(to[k].minus(from[k]))})
	}
	return effects, nil
}

// A sample is the distribution of the outcome under one treatment: a model's
// draws, corrected by the weighted outcomes of the rows that got that treatment.
type sample struct {
	draws             [][]float64 // draws[d][row]
	shares            []float64
	weights, outcomes []float64 // nil leaves the model uncorrected
}

// quantileFunction returns the least value whose cumulative share reaches a level.
func (x sample) quantileFunction() func(level float64) float64 {
	type point struct{ value, mass float64 }
	var points []point
	for i, mass := range x.shares {
		if x.weights != nil && x.weights[i] != 0 {
			points, mass = append(points, point{x.outcomes[i], x.weights[i]}), mass-x.weights[i]
		}
		for _, draw := range x.draws {
			if mass != 0 {
				points = append(points, point{draw[i], mass / float64(len(x.draws))})
			}
		}
	}
	slices.SortFunc(points, func(a, b point) int { return cmp.Compare(a.value, b.value) })
	cumulative := make([]float64, len(points))
	total := 0.0
	for k, p := range points {
		total += p.mass
		cumulative[k] = total
	}
	// Negative masses make the sums dip, and sorting is the least change that undoes it.
	slices.Sort(cumulative)
	return func(level float64) float64 {
		at, _ := slices.BinarySearch(cumulative, level)
		return points[min(at, len(points)-1)].value
	}
}

// below returns the share of outcomes up to a limit.
func (x sample) below(limit float64) statistic {
	modelled := make([]float64, len(x.shares))
	for _, draw := range x.draws {
		for i, y := range draw {
			modelled[i] += array.Indicator(y <= limit) / float64(len(x.draws))
		}
	}
	if x.weights == nil {
		return average(modelled, x.shares)
	}
	residuals := array.Of(len(modelled), func(i int) float64 { return array.Indicator(x.outcomes[i] <= limit) - modelled[i] })
	return corrected(modelled, x.shares, x.weights, residuals, residuals)
}

// quantiles turns the error of the share below each quantile into that of the
// quantile, by the slope across the share's own interval, as Woodruff did.
func (x sample) quantiles(s *study) []statistic {
	quantile := x.quantileFunction()
	found := make([]statistic, len(s.Quantiles))
	for k, level := range s.Quantiles {
		share := x.below(quantile(level))
		reach := max(2*s.interval(share).SE, 0.1*min(level, 1-level))
		low, high := max(level-reach, level/8), min(level+reach, 1-(1-level)/8)
		found[k] = share.times((quantile(low) - quantile(high)) / (high - low))
		found[k].value = quantile(level)
	}
	return found
}
