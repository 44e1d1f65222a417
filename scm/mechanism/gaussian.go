package mechanism

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/internal/normal"
)

// A Gaussian is the equation x = Intercept + Slopes·parents + Scale·noise, with
// given coefficients. Unlike a [Func], it can be saved. A zero Scale makes it exact.
type Gaussian struct {
	Intercept float64   `json:"intercept"`
	Slopes    []float64 `json:"slopes"`
	Scale     float64   `json:"scale"`
	// Errors are independent errors of estimation, of one standard deviation
	// each: a change in the intercept, followed by one in each slope.
	Errors [][]float64 `json:"errors,omitempty"`
}

// Noises is one, or zero if the equation is exact.
func (g Gaussian) Noises() int { return array.Count(g.Scale > 0) }

func (Gaussian) String() string { return "linear" }

// Redraw adds a standard normal multiple of each of the Errors.
func (g Gaussian) Redraw(rng *rand.Rand) Mechanism {
	g.Slopes = slices.Clone(g.Slopes)
	for _, e := range g.Errors {
		z := rng.NormFloat64()
		g.Intercept += z * e[0]
		floats.AddScaled(g.Slopes, z, e[1:])
	}
	return g
}

// Given implements [Mechanism].
func (g Gaussian) Given(parents [][]float64, rows int) Conditional {
	if g.Scale == 0 {
		return Exact(func(parents []float64) float64 { return g.Intercept + floats.Dot(g.Slopes, parents) }).Given(parents, rows)
	}
	mean := slices.Repeat([]float64{g.Intercept}, rows)
	for j, slope := range g.Slopes {
		floats.AddScaled(mean, slope, parents[j])
	}
	return gaussianRows{mean, g.Scale}
}

func (g Gaussian) save() saved { return saved{Gaussian: &g} }

func (g Gaussian) validate(child Variable, parents []Variable) error {
	wrongSize := func(e []float64) bool { return len(e) != 1+len(parents) }
	if child.Type != Continuous || g.Scale < 0 || len(g.Slopes) != len(parents) || slices.ContainsFunc(g.Errors, wrongSize) {
		return errors.New("its coefficients do not match its type and parents")
	}
	return nil
}

type gaussianRows struct {
	mean  []float64
	scale float64
}

func (c gaussianRows) Mean(out []float64) { copy(out, c.mean) }

func (c gaussianRows) Generate(x []float64, noise [][]float64) {
	floats.AddScaledTo(x, c.mean, c.scale, noise[0])
}

func (c gaussianRows) Abduct(noise [][]float64, x []float64) {
	floats.Scale(1/c.scale, floats.SubTo(noise[0], x, c.mean))
}

func (c gaussianRows) LogDensity(out, x []float64) {
	logScale := math.Log(c.scale)
	for i := range out {
		out[i] = normal.LogPDF((x[i]-c.mean[i])/c.scale) - logScale
	}
}
