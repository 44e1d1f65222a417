package mechanism

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/causalflow/causalflow/internal/smooth"
)

// A tilted equation adds one parent's linear effect, which an instrument gave,
// to a smooth equation in the others.
type tilted struct {
	Parent int           `json:"parent"`
	Centre float64       `json:"centre"`
	Slope  Slope         `json:"slope"`
	Rest   *smooth.Model `json:"rest"`
}

func (c *confounding) fitTilted(ctx context.Context, s Source) (m *tilted, err error) {
	m = &tilted{Parent: indexOf(c.parents, s.Name), Centre: stat.Mean(s.Data, c.Weights), Slope: s.Instrument.Slope}
	rest := Column{Variable{Name: c.child.Name, Type: Continuous}, slices.Clone(c.child.Data)}
	m.tilt(rest.Data, s.Data, -1)
	opts := smoothOptions(rest, c.Options)
	opts.Warp = false
	if m.Rest, err = c.fitSmooth(ctx, rest, except(c.parents, m.Parent), opts); err != nil {
		return nil, err
	}
	m.Rest.Link = linksOf(c.child)[0] // It is the identity, but for keeping values in their domain.
	return m, nil
}

func except[T any](items []T, at int) []T { return slices.Concat(items[:at], items[at+1:]) }

// tilt adds a multiple of the parent's effect to y.
func (m *tilted) tilt(y, parent []float64, factor float64) {
	for i, x := range parent {
		y[i] += factor * m.Slope.Estimate * (x - m.Centre)
	}
}

func (*tilted) Noises() int   { return 1 }
func (m *tilted) save() saved { return saved{Tilted: m} }

func (m *tilted) String() string { return "a linear effect, plus " + m.Rest.String() }

func (m *tilted) Given(parents [][]float64, rows int) Conditional {
	batch := m.Rest.Given(except(parents, m.Parent), rows)
	m.tilt(batch.Location, parents[m.Parent][:rows], 1/m.Rest.Unit)
	return locationScaleRows{batch}
}

func (m *tilted) Redraw(rng *rand.Rand) Mechanism {
	drawn := *m
	drawn.Slope.Estimate, drawn.Rest = m.Slope.At(rng.NormFloat64()), m.Rest.Redraw(rng)
	return &drawn
}

func (m *tilted) validate(child Variable, parents []Variable) error {
	if child.Values != nil || m.Parent < 0 || m.Parent >= len(parents) || !m.Slope.valid() {
		return errors.New("its linear effect does not suit the variable and its parents")
	}
	return m.Rest.Validate(levelCounts(except(parents, m.Parent)))
}
