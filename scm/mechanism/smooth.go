package mechanism

import (
	"context"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/internal/smooth"
)

// A locationScale is the equation x = warp⁻¹(μ(parents) + σ(parents)·e).
type locationScale struct{ model *smooth.Model }

func fitLocationScale(ctx context.Context, child Column, parents []Column, opts Options) (*locationScale, error) {
	var (
		estimate smooth.Estimate
		err      error
	)
	child.Data = tamed(child)
	if like, ok := opts.Like.(*locationScale); ok {
		estimate, err = like.model.Refit(ctx, child.Data, dataOf(parents), opts.Weights)
	} else {
		estimate, err = fitSmoothly(ctx, child, parents, opts)
	}
	return &locationScale{estimate.Model}, err
}

func fitSmoothly(ctx context.Context, child Column, parents []Column, opts Options) (smooth.Estimate, error) {
	options := smoothOptions(child, opts)
	options.Doubts = opts.Doubts && len(parents) > 0
	return smooth.Fit(ctx, child.Data, inputsOf(parents), options)
}

func smoothOptions(child Column, opts Options) smooth.Options {
	links := linksOf(child)
	if opts.Family == Linear {
		return smooth.Options{Links: links[:1], Weights: opts.Weights}
	}
	return smooth.Options{
		Curves: true, Interactions: true, Scale: true, Index: true, Warp: true,
		Noise: smooth.Learned, Links: links, Weights: opts.Weights,
	}
}

// linksOf returns the links that keep a variable in its domain. The first is
// the identity wherever there are data, so that an equation can stay linear.
func linksOf(child Column) []smooth.Link {
	var link smooth.Link
	switch child.Type {
	case Positive:
		link.Floor = new(0.0)
	case Bounded:
		link.Floor, link.Ceiling = new(child.Low), new(child.High)
	default:
		return []smooth.Link{link}
	}
	least, most := floats.Min(child.Data), floats.Max(child.Data)
	margin := func(gap float64) float64 { return max(gap/2, (most-least)*1e-9) }
	identity := link
	identity.Margins = []float64{margin(least - *link.Floor), margin(child.High - most)}
	if child.Type == Positive {
		link.Knee = 2 * most
	}
	return []smooth.Link{identity, link}
}

func dataOf(columns []Column) [][]float64 {
	return array.Map(columns, func(c Column) []float64 { return c.Data })
}

// levelsOf is the number of levels with which a parent enters a regression, or
// zero if it enters as a number. Two levels are as good as a number.
func levelsOf(parent Variable) int {
	if parent.Type == Unordered && len(parent.Values) > 2 {
		return len(parent.Values)
	}
	return 0
}

func levelCounts(parents []Variable) []int {
	counts := make([]int, len(parents))
	for j, parent := range parents {
		counts[j] = levelsOf(parent)
	}
	return counts
}

func inputsOf(parents []Column) []*smooth.Input {
	inputs := make([]*smooth.Input, len(parents))
	for j, parent := range parents {
		switch levels := levelsOf(parent.Variable); {
		case levels > 0:
			inputs[j] = smooth.Levels(parent.Data, levels)
		case parent.Type == Positive || parent.Type == Count:
			inputs[j] = smooth.Amounts(parent.Data)
		default:
			inputs[j] = smooth.Numbers(parent.Data)
		}
		inputs[j] = inputs[j].As(parent.role)
	}
	return inputs
}

func (*locationScale) Noises() int      { return 1 }
func (m *locationScale) String() string { return m.model.String() }

func (m *locationScale) Redraw(rng *rand.Rand) Mechanism {
	return &locationScale{m.model.Redraw(rng)}
}

func (m *locationScale) Given(parents [][]float64, rows int) Conditional {
	return locationScaleRows{m.model.Given(parents, rows)}
}

type locationScaleRows struct{ smooth.Batch }

func (c locationScaleRows) Generate(x []float64, noise [][]float64) { c.FromNormal(x, noise[0]) }
func (c locationScaleRows) Abduct(noise [][]float64, x []float64)   { c.ToNormal(noise[0], x) }
