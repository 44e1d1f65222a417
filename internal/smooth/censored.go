package smooth

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/causalflow/causalflow/internal/normal"
	"github.com/causalflow/causalflow/internal/odds"
	"github.com/causalflow/causalflow/internal/simd"
)

// A Censored model is a [Ladder] whose steps are too fine to see: a Tobit model
// on a learned scale. Step k stands at Floor + k·Unit. Whatever falls below the
// first cut lands on the floor, and if the ladder has a top, whatever passes the
// last lands on the ceiling. It must pass [Censored.Validate] after loading.
type Censored struct {
	Ladder  *Ladder `json:"ladder"`
	Floor   float64 `json:"floor"`
	Ceiling float64 `json:"ceiling,omitempty"`
	Unit    float64 `json:"unit"`
}

const (
	fineSteps     = 1 << 30
	censoredKnots = 24
)

// FitCensored learns the distribution of x, which may sit at the floor and at
// a finite ceiling, and returns it with its evidence in the units of x.
func FitCensored(ctx context.Context, x []float64, floor, ceiling float64, inputs []*Input, opts Options) (*Censored, float64, error) {
	m, top := &Censored{Floor: floor, Unit: (slices.Max(x) - floor) / fineSteps}, 0
	if !math.IsInf(ceiling, 1) {
		m.Ceiling, m.Unit, top = ceiling, (ceiling-floor)/fineSteps, fineSteps+1
	}
	all := newSample(m.steps(x, top), inputs, opts.Weights)
	inside := sortedSample(slices.DeleteFunc(slices.Clone(all.y), func(k float64) bool { return k == 0 || k > fineSteps }))
	knots := []float64{0, fineSteps}
	for k := 1; k < censoredKnots && len(inside) > 0; k++ {
		// The knots are closer in the upper tail, which is often long.
		knots = append(knots, math.Round(quantile(inside, math.Sin(math.Pi/2*float64(k)/censoredKnots))))
	}
	ladder, evidence, err := contest(ctx, all, func(s sample) []contender {
		return []contender{newLadderFit(s, top, knots, false, opts), newLadderFit(s, top, knots, true, opts)}
	})
	m.Ladder, _ = ladder.(*Ladder)
	return m, evidence - all.total*(1-all.share(0)-all.share(fineSteps+1)*min(float64(top), 1))*math.Log(m.Unit), err
}

// steps returns the step at or above each x.
func (m *Censored) steps(x []float64, top int) []float64 {
	y := make([]float64, len(x))
	for i, value := range x {
		y[i] = min(max(math.Ceil((value-m.Floor)/m.Unit), 0), largestWhole)
		if top > 0 && value >= m.Ceiling {
			y[i] = fineSteps + 1
		} else if top > 0 {
			y[i] = min(y[i], fineSteps)
		}
	}
	return y
}

// Refit fits m's coefficients to other rows.
func (m *Censored) Refit(ctx context.Context, x []float64, columns [][]float64, weights []float64) (*Censored, error) {
	ladder, _, err := m.Ladder.Refit(ctx, m.steps(x, m.Ladder.Top), columns, weights)
	return m.on(ladder), err
}

// Redraw returns a draw from the posterior.
func (m *Censored) Redraw(rng *rand.Rand) *Censored { return m.on(m.Ladder.Redraw(rng)) }

func (m *Censored) on(ladder Whole) *Censored {
	moved := *m
	moved.Ladder, _ = ladder.(*Ladder)
	return &moved
}

// Validate checks a loaded model against its limits as [Predictor.Validate] does, and makes it ready for use.
func (m *Censored) Validate(floor, ceiling float64, levels []int) error {
	top, valid := 0, m.Ladder != nil && m.Floor == floor && m.Unit > 1e-300 && m.Unit < 1e100
	if !math.IsInf(ceiling, 1) {
		top, valid = fineSteps+1, valid && m.Ceiling == ceiling && m.Unit == (ceiling-floor)/fineSteps
	}
	if !valid {
		return errors.New("a censored equation needs a ladder, and the variable's limits")
	}
	return m.Ladder.Validate(top, levels)
}

// String describes the model in a few words.
func (m *Censored) String() string {
	text := m.Ladder.Location.String() + " and censored, with logistic noise"
	if m.Ladder.Probit {
		text = m.Ladder.Location.String() + " and censored, with normal noise"
	}
	if m.Ladder.LogScale != nil {
		text += " of varying size"
	}
	return text
}

// Given evaluates the model's predictors at the rows of the columns.
func (m *Censored) Given(columns [][]float64, rows int) CensoredBatch {
	return CensoredBatch{m, m.Ladder.given(columns, rows)}
}

// A CensoredBatch is a censored model at the inputs of some rows.
type CensoredBatch struct {
	model *Censored
	rows  ladderSteps
}

// FromNormal sets x to the values that standard normal noises produce.
func (b CensoredBatch) FromNormal(x, z []float64) {
	b.rows.toHeights(x, z)
	m, last := b.model, b.rows.largest()-1
	for i, height := range x {
		position := m.Ladder.Cuts.position(height)
		x[i] = m.Floor + m.Unit*min(max(position, 0), last)
		if m.Ladder.Top > 0 && position >= last {
			x[i] = m.Ceiling
		}
	}
}

// locate returns each x's step and its position on the ladder, at least one step from a limit.
func (b CensoredBatch) locate(x []float64) (steps, positions []float64) {
	positions = make([]float64, len(x))
	simd.ScaleShift(positions, x, 1, -b.model.Floor)
	simd.ScaleShift(positions, positions, 1/b.model.Unit, 0)
	simd.Clamp(positions, positions, 1, b.rows.largest()-2)
	return b.model.steps(x, b.rows.Top), positions
}

func (b CensoredBatch) atLimit(step float64) bool { return step == 0 || step == b.rows.largest() }

// ToNormal moves z to the noise behind each x. At a limit, a standard normal z becomes a draw from its range.
func (b CensoredBatch) ToNormal(z, x []float64) {
	steps, inside := b.locate(x)
	low, high := make([]float64, len(x)), make([]float64, len(x))
	b.rows.Bounds(low, high, steps)
	odds.FromNormal(z, nil, z)
	odds.Confine(z, low, high)
	for i, position := range inside {
		inside[i] = b.rows.Cuts.at(position)
	}
	b.rows.toOdds(inside)
	for i, step := range steps {
		if !b.atLimit(step) {
			z[i] = inside[i]
		}
	}
	odds.ToNormal(z, z)
}

// LogDensity sets out to the log-density of each x, or at a limit to its log-probability.
func (b CensoredBatch) LogDensity(out, x []float64) {
	steps, positions := b.locate(x)
	low, high := make([]float64, len(x)), make([]float64, len(x))
	b.rows.Bounds(low, high, steps)
	odds.LogMass(out, low, high)
	m, c := b.model, &b.rows.Cuts
	for i, position := range positions {
		if x[i] < m.Floor || m.Ladder.Top > 0 && x[i] > m.Ceiling {
			out[i] = math.Inf(-1)
		}
		if b.atLimit(steps[i]) {
			continue
		}
		scale := b.rows.scaleOf(i)
		e := math.Abs(c.at(position)-b.rows.location[i]) / scale
		out[i] = normal.LogPDF(e)
		if !m.Ladder.Probit {
			out[i] = -e - 2*math.Log1p(math.Exp(-e))
		}
		out[i] += math.Log(c.slope(interval(c.Knots, position)) / (scale * m.Unit))
	}
}

// Mean sets out to the expected value in each row.
func (b CensoredBatch) Mean(out []float64) {
	b.rows.Mean(out, nil)
	simd.Clamp(out, out, 0, b.rows.largest()-1)
	simd.ScaleShift(out, out, b.model.Unit, b.model.Floor)
}
