package mechanism

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/causalflow/causalflow/internal/odds"
	"github.com/causalflow/causalflow/internal/smooth"
)

// A stepped equation rises in steps with one noise: each value owns a range of
// it, as wide as its probability.
type stepped struct {
	model smooth.Whole
	// values[k] is what the model's k stands for. A count has none.
	values []float64
	pedigree
}

func fitOrdinal(ctx context.Context, child Column, parents []Column, opts Options) (*stepped, error) {
	m := &stepped{values: child.Values}
	return m, m.fit(ctx, child.Data, parents, opts, func(y []float64) (smooth.Whole, float64, error) {
		return smooth.FitOrdinal(ctx, y, len(child.Values), inputsOf(parents), discreteOptions(opts))
	})
}

// fitSteps fits a count, which if truncated is what is left of one above zero.
func fitSteps(ctx context.Context, counts []float64, truncated bool, parents []Column, opts Options) (*stepped, error) {
	m := new(stepped)
	return m, m.fit(ctx, counts, parents, opts, func(y []float64) (smooth.Whole, float64, error) {
		return smooth.FitCount(ctx, y, truncated, inputsOf(parents), discreteOptions(opts))
	})
}

func (m *stepped) fit(ctx context.Context, x []float64, parents []Column, opts Options, afresh func(y []float64) (smooth.Whole, float64, error)) (err error) {
	var evidence float64
	if like, ok := opts.Like.(*stepped); ok && slices.Equal(like.values, m.values) {
		m.model, evidence, err = like.model.Refit(ctx, m.places(x), dataOf(parents), opts.Weights)
	} else {
		m.model, evidence, err = afresh(m.places(x))
	}
	m.pedigree = newPedigree(opts.Family, parents, evidence)
	return err
}

// places returns the model's number for each value, or for one beside it.
func (m *stepped) places(x []float64) []float64 {
	y := make([]float64, len(x))
	for i, value := range x {
		switch {
		case i > 0 && value == x[i-1]:
			y[i] = y[i-1]
		case m.values == nil:
			y[i] = max(math.Floor(value), 0)
		default:
			above, _ := slices.BinarySearch(m.values, value)
			y[i] = float64(min(above, len(m.values)-1))
		}
	}
	return y
}

func (m *stepped) value(place float64) float64 {
	if m.values == nil {
		return place
	}
	return m.values[max(0, min(int(place), len(m.values)-1))]
}

func (*stepped) Noises() int      { return 1 }
func (m *stepped) String() string { return m.describe(m.model) }

func (m *stepped) Redraw(rng *rand.Rand) Mechanism {
	return &stepped{m.model.Redraw(rng), m.values, m.pedigree}
}

func (m *stepped) Given(parents [][]float64, rows int) Conditional {
	return steppedRows{m, m.model.Given(parents, rows)}
}

type steppedRows struct {
	*stepped
	steps smooth.Steps
}

func (c steppedRows) bounds(places []float64) (low, high []float64) {
	low, high = make([]float64, len(places)), make([]float64, len(places))
	c.steps.Bounds(low, high, places)
	return low, high
}

func (c steppedRows) Generate(x []float64, noise [][]float64) {
	c.steps.FromNormal(x, noise[0])
	for i, place := range x {
		x[i] = c.value(place)
	}
}

func (c steppedRows) Abduct(noise [][]float64, x []float64) {
	low, high := c.bounds(c.places(x))
	odds.FromNormal(noise[0], nil, noise[0])
	odds.Confine(noise[0], low, high)
	odds.ToNormal(noise[0], noise[0])
}

func (c steppedRows) LogDensity(out, x []float64) {
	places := c.places(x)
	low, high := c.bounds(places)
	odds.LogMass(out, low, high)
	for i, place := range places {
		if c.value(place) != x[i] {
			out[i] = math.Inf(-1)
		}
	}
}

func (c steppedRows) Mean(out []float64) { c.steps.Mean(out, c.values) }

// savedSteps is a stepped equation in a model file. Exactly one model is set.
type savedSteps struct {
	Ladder           *smooth.Ladder           `json:"ladder,omitempty"`
	NegativeBinomial *smooth.NegativeBinomial `json:"negative_binomial,omitempty"`
	pedigree
}

func (m *stepped) save() saved { return saved{Steps: m.saveSteps()} }

func (m *stepped) saveSteps() *savedSteps {
	s := &savedSteps{pedigree: m.pedigree}
	s.Ladder, _ = m.model.(*smooth.Ladder)
	s.NegativeBinomial, _ = m.model.(*smooth.NegativeBinomial)
	return s
}

func (s *savedSteps) load(child Variable, parents []Variable) (*stepped, error) {
	m := &stepped{values: child.Values, pedigree: s.pedigree}
	switch {
	case s.Ladder != nil && (child.Type == Count || child.Type == Binary || child.Type == Ordinal):
		m.model = s.Ladder
		return m, s.Ladder.Validate(max(len(child.Values)-1, 0), levelCounts(parents))
	case s.NegativeBinomial != nil && child.Type == Count:
		m.model = s.NegativeBinomial
		return m, s.NegativeBinomial.Validate(levelCounts(parents))
	}
	return nil, errors.New("its steps do not suit the variable's type")
}
