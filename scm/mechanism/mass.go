package mechanism

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/causalflow/causalflow/internal/odds"
	"github.com/causalflow/causalflow/internal/simd"
)

// A massed equation stays at one end of the variable's domain until the noise
// passes a threshold, and hands what is left of the noise to another equation.
type massed struct {
	edge
	// gate is one where the value is off the edge.
	gate *stepped
	rest Mechanism
}

// An edge is an end of a domain that holds a point mass.
type edge struct {
	at float64
	// inward is 1 at the lower end and -1 at the upper.
	inward float64
	// shift is what the rest's values lack: one for a count, whose rest starts at zero too.
	shift float64
}

// edgeOf returns an end of the variable's domain.
func edgeOf(v Variable, upper bool) (e edge, ok bool) {
	switch {
	case v.Type == Bounded && upper:
		return edge{at: v.High, inward: -1}, true
	case v.Type == Bounded:
		return edge{at: v.Low, inward: 1}, true
	case v.Type == Count:
		return edge{inward: 1, shift: 1}, !upper
	}
	return edge{inward: 1}, v.Type == ZeroInflated && !upper
}

// restOf returns the variable as it is off its edges.
func restOf(v Variable) Variable {
	if v.Type == ZeroInflated {
		v.Type = Positive
	}
	return v
}

func gateOf(v Variable) Variable { return Variable{Name: v.Name, Type: Binary, Values: indices(2)} }

func (*massed) Noises() int { return 1 }

func (m *massed) String() string {
	if gate := m.gate.String(); gate != "smoothed frequencies" {
		return fmt.Sprintf("%g by %s, or else %s", m.at, gate, m.rest)
	}
	return fmt.Sprintf("%g at a fixed rate, or else %s", m.at, m.rest)
}

func (m *massed) Redraw(rng *rand.Rand) Mechanism {
	return &massed{m.edge, &stepped{model: m.gate.model.Redraw(rng), values: m.gate.values}, m.rest.Redraw(rng)}
}

func (m *massed) Given(parents [][]float64, rows int) Conditional {
	gate := steppedRows{m.gate, m.gate.model.Given(parents, rows)}
	open, threshold := gate.bounds(make([]float64, rows))
	return massedRows{m.edge, open, threshold, m.rest.Given(parents, rows)}
}

// massedRows measure the noise in log-odds, inward from the edge.
type massedRows struct {
	edge
	open, threshold []float64 // the range that stays at the edge
	rest            Conditional
}

func (c massedRows) toOdds(z []float64) []float64 {
	v := make([]float64, len(z))
	simd.ScaleShift(v, z, c.inward, 0)
	odds.FromNormal(v, nil, v)
	return v
}

func (c massedRows) toNoise(z, v []float64) {
	odds.ToNormal(z, v)
	simd.ScaleShift(z, z, c.inward, 0)
}

// The rest's near tail crowds against the threshold, where a noise would soon have
// too few digits to tell its values apart. So beyond these log-odds, about one
// in a million, it is given room in proportion to their double logarithm.
const crowded = -14

func (c massedRows) Generate(x []float64, noise [][]float64) {
	v, inner := c.toOdds(noise[0]), make([]float64, len(x))
	odds.Truncate(inner, v, c.threshold)
	for i, w := range inner {
		if v[i] <= c.threshold[i] {
			inner[i] = 0
		} else if w < crowded {
			inner[i] = crowded - math.Expm1(math.Expm1(min(crowded-w, 3.4)))
		}
	}
	c.toNoise(inner, inner)
	c.rest.Generate(x, [][]float64{inner})
	for i := range x {
		x[i] += c.shift
		if v[i] <= c.threshold[i] {
			x[i] = c.at
		}
	}
}

func (c massedRows) Abduct(noise [][]float64, x []float64) {
	atEdge := c.toOdds(noise[0])
	odds.Confine(atEdge, c.open, c.threshold)
	c.rest.Abduct(noise, c.inside(x))
	v := c.toOdds(noise[0])
	for i, w := range v {
		if w < crowded {
			v[i] = crowded - math.Log1p(math.Log1p(crowded-w))
		}
	}
	odds.Restore(v, c.threshold)
	for i, threshold := range c.threshold {
		v[i] = max(v[i], threshold+1e-14*(1+math.Abs(threshold)))
		if x[i] == c.at {
			v[i] = atEdge[i]
		}
	}
	c.toNoise(noise[0], v)
}

// inside returns x as the rest knows it.
func (c massedRows) inside(x []float64) []float64 {
	x = slices.Clone(x)
	simd.ScaleShift(x, x, 1, -c.shift)
	return x
}

func (c massedRows) LogDensity(out, x []float64) {
	gate, rest := slices.Clone(c.threshold), make([]float64, len(x))
	c.rest.LogDensity(rest, c.inside(x))
	for i, value := range x {
		if value == c.at {
			gate[i], rest[i] = -gate[i], 0
		}
	}
	simd.Softplus(gate, gate)
	simd.Sub(out, rest, gate)
}

func (c massedRows) Mean(out []float64) {
	off := make([]float64, len(out))
	simd.ScaleShift(off, c.threshold, -1, 0)
	simd.Sigmoid(off, off)
	c.rest.Mean(out)
	for i, p := range off {
		out[i] = c.at + p*(out[i]+c.shift-c.at)
	}
}

// savedMass is a massed equation in a model file.
type savedMass struct {
	Upper bool        `json:"upper,omitempty"`
	Gate  *savedSteps `json:"gate"`
	Rest  saved       `json:"rest"`
}

func (m *massed) save() saved {
	s := &savedMass{Upper: m.inward < 0, Gate: m.gate.saveSteps()}
	if rest, ok := m.rest.(saver); ok {
		s.Rest = rest.save()
	}
	return saved{Mass: s}
}

func (s *savedMass) load(child Variable, parents []Variable) (Mechanism, error) {
	e, ok := edgeOf(child, s.Upper)
	if inner := s.Rest.Mass; !ok || s.Gate == nil || inner != nil && (s.Upper || !inner.Upper) {
		return nil, errors.New("its point masses do not suit the variable's type")
	}
	gate, err := s.Gate.load(gateOf(child), parents)
	if err != nil {
		return nil, err
	}
	rest, err := s.Rest.load(restOf(child), parents)
	return &massed{e, gate, rest}, err
}
