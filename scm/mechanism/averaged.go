package mechanism

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"

	"github.com/causalflow/causalflow/internal/normal"
	"github.com/causalflow/causalflow/internal/smooth"
)

const (
	mostControls = 1024
	mostRedraws  = 16
	// matchedRows settle the two numbers of an averaged equation.
	matchedRows = 20_000
)

// An averaged equation is that of a confounded variable with discrete values.
// It was fitted with controls after the parents. They are now held at zero, and
// the noise is widened to take in what they explained.
type averaged struct {
	inner    Mechanism
	values   []float64 // the child's, if it has levels
	Controls int       `json:"controls"`
	// The inner equation's noise is Shift + Spread·noise.
	Shift  float64 `json:"shift"`
	Spread float64 `json:"spread"`
	// Redraws is the factor by which an estimated control multiplies the variance of the fit.
	Redraws int `json:"redraws"`
}

type savedAveraged struct {
	averaged
	Inner saved `json:"inner"`
}

func (c *confounding) fitAveraged(ctx context.Context) (Mechanism, error) {
	controls := slices.Clone(c.controls)
	var experimental []Source
	for _, s := range c.sources {
		if s.experimental() {
			// At zero controls the equation is then the experiment's, whose noise is whole already.
			controls, experimental = append(controls, s.shown(smooth.Unshrunk|plain)), append(experimental, s)
		}
	}
	m, err := c.fitInner(ctx, controls)
	if err == nil && experimental != nil {
		// The other rows have less noise left, so the same causes act more sharply in them.
		propensity := m.propensity(c.child, c.parents)
		for _, s := range experimental {
			sharper := s.shown(smooth.Unshrunk | plain)
			floats.Mul(sharper.Data, propensity)
			controls = append(controls, sharper)
		}
		m, err = c.fitInner(ctx, controls)
	}
	if err != nil {
		return nil, err
	}
	for k, control := range controls {
		if slices.ContainsFunc(experimental, func(s Source) bool { return s.Name == control.Name }) {
			controls[k].Data = make([]float64, len(control.Data))
		}
	}
	if len(experimental) == len(c.sources) {
		return m, nil
	}
	if err := m.match(dataOf(c.parents), dataOf(controls), c.Weights, rand.New(rand.NewPCG(c.Seed, 0))); err != nil {
		return nil, err
	}
	if c.instrumented() {
		m.Redraws = min(int(math.Round(m.Spread*m.Spread)), mostRedraws)
	}
	return m, nil
}

func (c *confounding) fitInner(ctx context.Context, controls []Column) (*averaged, error) {
	inner, err := fitByType(ctx, c.child, slices.Concat(c.parents, controls), c.Options)
	return &averaged{inner: inner, values: c.child.Values, Controls: len(controls), Spread: 1, Redraws: 1}, err
}

// propensity returns, on the scale of the noise, how far each row's parents raise the child.
func (m *averaged) propensity(child Column, parents []Column) []float64 {
	const farthest = 6
	sorted := slices.Sorted(slices.Values(child.Data))
	middle := sorted[len(sorted)/2]
	low, high := m.at(dataOf(parents), len(sorted)).bounds(slices.Repeat([]float64{middle}, len(sorted)))
	if middle == sorted[0] {
		low = high
	}
	for i, cut := range low {
		low[i] = -min(max(cut, -farthest), farthest)
	}
	return low
}

// match sets the shift and the spread so that the equation agrees with the inner
// one when rows get their controls at random, as they would under an intervention.
func (m *averaged) match(parents, controls [][]float64, weights []float64, rng *rand.Rand) error {
	rows := len(controls[0])
	own, other, mass := make([]int, matchedRows), make([]int, matchedRows), make([]float64, matchedRows)
	for i := range own {
		own[i], other[i], mass[i] = rng.IntN(rows), rng.IntN(rows), 1.0/matchedRows
		if weights != nil {
			mass[i] *= weights[own[i]] * weights[other[i]]
		}
	}
	parents, controls = pickRows(parents, own), pickRows(controls, other)
	// Values drawn from one noise both ways differ only by what the controls do.
	noise, values := normal.Draw(matchedRows, rng), make([]float64, matchedRows)
	m.inner.Given(slices.Concat(parents, controls), matchedRows).Generate(values, [][]float64{noise})
	low, high := m.at(parents, matchedRows).bounds(values)
	misfit := func(p []float64) (sum float64) {
		trial := averaged{Shift: p[0], Spread: math.Exp(p[1])}
		for i, weight := range mass {
			sum -= weight * max(trial.logMass(low[i], high[i]), -50)
		}
		// A weak pull settles what the values leave open, such as the spread of a lone threshold.
		return sum + floats.Dot(p, p)/matchedRows
	}
	settings := &optimize.Settings{Converger: &optimize.FunctionConverge{Absolute: 1e-7, Iterations: 8}, FuncEvaluations: 120}
	best, err := optimize.Minimize(optimize.Problem{Func: misfit}, []float64{0, 0}, settings, &optimize.NelderMead{SimplexSize: 0.2})
	if err != nil {
		return err
	}
	m.Shift, m.Spread = best.X[0], math.Exp(best.X[1])
	return nil
}

func pickRows(columns [][]float64, rows []int) [][]float64 {
	picked := make([][]float64, len(columns))
	for j, column := range columns {
		picked[j] = make([]float64, len(rows))
		for i, row := range rows {
			picked[j][i] = column[row]
		}
	}
	return picked
}

// outer maps the inner equation's noise to the equation's own.
func (m *averaged) outer(inner float64) float64 { return (inner - m.Shift) / m.Spread }

// logMass is the log-probability of a range of the inner noise, or the log-density of a point.
func (m *averaged) logMass(low, high float64) float64 {
	if high-low < narrowestMass {
		return normal.LogPDF(m.outer(low)) - math.Log(m.Spread)
	}
	return math.Log(normal.Mass(m.outer(low), m.outer(high)))
}

func (*averaged) Noises() int      { return 1 }
func (m *averaged) String() string { return m.inner.String() }

func (m *averaged) Redraw(rng *rand.Rand) Mechanism {
	drawn := *m
	for range max(m.Redraws, 1) {
		drawn.inner = drawn.inner.Redraw(rng)
	}
	return &drawn
}

func (m *averaged) Given(parents [][]float64, rows int) Conditional { return m.at(parents, rows) }

func (m *averaged) at(parents [][]float64, rows int) averagedRows {
	zeros := slices.Repeat([][]float64{make([]float64, rows)}, m.Controls)
	return averagedRows{m, m.inner.Given(slices.Concat(parents, zeros), rows)}
}

type averagedRows struct {
	*averaged
	rows Conditional
}

func (c averagedRows) Generate(x []float64, noise [][]float64) {
	inner := make([]float64, len(x))
	for i, e := range noise[0] {
		inner[i] = c.Shift + c.Spread*e
	}
	c.rows.Generate(x, [][]float64{inner})
}

// bounds returns the range of the inner noise that gives each value.
func (c averagedRows) bounds(x []float64) (low, high []float64) { return NoiseRange(c.rows, x) }

// NoiseRange returns the least and the greatest noise that produce each value
// under an equation with one noise. They are equal where the value fixes it.
func NoiseRange(c Conditional, x []float64) (low, high []float64) {
	low, high = slices.Repeat([]float64{-farthestNoise}, len(x)), slices.Repeat([]float64{farthestNoise}, len(x))
	c.Abduct([][]float64{low}, x)
	c.Abduct([][]float64{high}, x)
	return low, high
}

func (c averagedRows) Abduct(noise [][]float64, x []float64) {
	low, high := c.bounds(x)
	for i, e := range noise[0] {
		noise[0][i] = normal.Confine(e, c.outer(low[i]), c.outer(high[i]))
	}
}

func (c averagedRows) LogDensity(out, x []float64) {
	low, high := c.bounds(x)
	c.rows.LogDensity(out, x)
	for i := range out {
		if high[i]-low[i] < narrowestMass {
			out[i] += c.logMass(low[i], high[i]) - normal.LogPDF(low[i])
		} else {
			out[i] = c.logMass(low[i], high[i])
		}
	}
}

// Mean sums over a few levels exactly, and otherwise over an even grid of the noise, which copes with steps.
func (c averagedRows) Mean(out []float64) {
	const nodes, reach, fewLevels = 96, 4.8, 12
	x, part := make([]float64, len(out)), make([]float64, len(out))
	switch clear(out); {
	case c.Shift == 0 && c.Spread == 1:
		c.rows.Mean(out)
	case len(c.values) > 0 && len(c.values) <= fewLevels:
		fill(out, c.values[0])
		for _, value := range c.values[1:] {
			fill(x, value)
			c.LogDensity(part, x)
			for i, logChance := range part {
				out[i] += (value - c.values[0]) * math.Exp(logChance)
			}
		}
	default:
		for k := range nodes {
			e := reach * float64(2*k+1-nodes) / nodes
			fill(part, e)
			c.Generate(x, [][]float64{part})
			floats.AddScaled(out, 2*reach/nodes*math.Exp(normal.LogPDF(e)), x)
		}
	}
}

func (m *averaged) save() saved {
	return saved{Averaged: &savedAveraged{*m, m.inner.(saver).save()}} // Fit made the inner one.
}

func (s *savedAveraged) load(child Variable, parents []Variable) (_ Mechanism, err error) {
	m := s.averaged
	m.values = child.Values
	if m.Controls < 1 || m.Controls > mostControls || m.Redraws > mostRedraws || !(m.Spread > 0) || s.Inner.Averaged != nil || child.Type == Unordered {
		return nil, errors.New("its controls or their spread are out of range")
	}
	m.inner, err = s.Inner.load(child, slices.Concat(parents, slices.Repeat([]Variable{{Type: Continuous}}, m.Controls)))
	return &m, err
}
