package mechanism

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/causalflow/causalflow/internal/smooth"
)

const (
	// WeakStrength is the first-stage F below which an instrument counts as weak.
	WeakStrength = 10
	// curveStrength is the least at which it can tell a curve from the hidden cause's.
	curveStrength = 50
	// curveValues are enough values of an instrument or an experiment to identify a curve.
	curveValues = 5
	// reach stands in for an unbounded error of a slope, in standard deviations
	// of the outcome for one of the treatment.
	reach = 20
)

// ErrUnordered reports a category that an instrument cannot serve.
var ErrUnordered = errors.New("an instrument needs a treatment and an outcome whose values have an order")

// A Slope is a linear effect found through an instrument.
type Slope struct {
	Estimate float64 `json:"estimate"`
	SE       float64 `json:"se"`
	// Strength is the first-stage F statistic.
	Strength float64 `json:"strength"`
	// Skew is the correlation between the errors of the slope's numerator and denominator.
	Skew float64 `json:"skew"`
	// Reach is the furthest that [Slope.At] goes from the estimate.
	Reach float64 `json:"reach"`
}

// At returns the slope that the test of Anderson and Rubin puts t standard
// errors away, so that At(∓1.96) are 95% limits however weak the instrument.
// Where t² exceeds Strength there is no such limit, and it stops at Reach.
func (s Slope) At(t float64) float64 {
	distance := s.Reach
	if slack := 1 - t*t/s.Strength; slack > 0 {
		lean := t * s.Skew / math.Sqrt(s.Strength)
		distance = min(distance, s.SE*math.Abs(t)/(lean+math.Sqrt(lean*lean+slack)))
	}
	return s.Estimate + math.Copysign(distance, t)
}

// An Instrument is what some variables that move a treatment, and reach the
// outcome only through it, tell about its effect.
type Instrument struct {
	// Slope is the treatment's whole effect, if that is linear.
	Slope Slope
	// Limit says why they cannot identify more than that. It is empty if they can.
	Limit string
	// Local says that they identify no equation at all, however simple.
	Local bool
	// Direct is for the caller to set if the treatment moves no other parent of
	// the outcome and is its only confounded one. Only then can a Limit be met.
	Direct bool

	score    []float64 // the treatment's movement that is due to them, times each row's weight
	clusters []int
}

// An InstrumentStudy holds the columns for [FitInstrument].
type InstrumentStudy struct {
	Outcome, Treatment      Column
	Instruments, Covariates []Column
	// Clusters numbers, from zero, the groups of rows that are not independent. It may be nil.
	Clusters []int
}

// FitInstrument is two-stage least squares on what the covariates, with their
// curves and interactions, leave of each column. Only the instruments' own
// variation counts, never the shape of an equation.
func FitInstrument(ctx context.Context, study InstrumentStudy, opts Options) (*Instrument, error) {
	if study.Treatment.Type == Unordered || study.Outcome.Type == Unordered {
		return nil, fmt.Errorf("%w: %q or %q has none; declare one with --type, or keep the rows of two levels", ErrUnordered, study.Treatment.Name, study.Outcome.Name)
	}
	if err := checkRows(study.Outcome, slices.Concat(study.Instruments, study.Covariates, []Column{study.Treatment}), opts.Weights); err != nil {
		return nil, err
	}
	stages, err := study.regress(ctx, opts)
	if err != nil {
		return nil, fmt.Errorf("cannot use the instrument of %q: %w", study.Treatment.Name, err)
	}
	in := &Instrument{score: slices.Clone(stages.moved), clusters: study.Clusters}
	if opts.Weights != nil {
		floats.Mul(in.score, opts.Weights)
	}
	in.Slope = in.slope(stages)
	switch values := distinctRows(dataOf(study.Instruments)...); {
	case !in.Slope.valid():
		return nil, fmt.Errorf("the instrument does not move %q at all", study.Treatment.Name)
	case study.Treatment.Values != nil && study.Outcome.Values != nil:
		in.Local, in.Limit = true, "treatment and outcome both have levels, so only the effect in the rows that the instrument moves is identified"
	case values < distinctRows(study.Treatment.Data):
		in.Limit = fmt.Sprintf("the instrument takes only %d values, too few to identify a curve", values)
	case in.Slope.Strength < WeakStrength || in.Slope.Strength*stages.freedom < curveStrength:
		in.Limit = "the instrument is too weak to identify more"
	}
	return in, nil
}

// stages hold the outcome, the treatment and the part of it that the
// instruments move, each free of the covariates.
type stages struct {
	y, x, moved []float64
	freedom     float64 // of the instruments
}

func (study InstrumentStudy) regress(ctx context.Context, opts Options) (s stages, err error) {
	free := smooth.Options{Curves: opts.Family != Linear, Interactions: opts.Family != Linear, Weights: opts.Weights}
	covariates, instruments := unshrunk(study.Covariates), unshrunk(study.Instruments)
	if s.y, err = residuals(ctx, study.Outcome.Data, covariates, free); err != nil {
		return s, err
	}
	if s.x, err = residuals(ctx, study.Treatment.Data, covariates, free); err != nil {
		return s, err
	}
	first, err := smooth.Fit(ctx, study.Treatment.Data, inputsOf(slices.Concat(instruments, covariates)), smooth.Options{Curves: free.Curves, Weights: opts.Weights})
	if err != nil {
		return s, err
	}
	// The first stage is additive, so with the covariates held still it is the instruments' part.
	columns := dataOf(instruments)
	for _, c := range covariates {
		columns = append(columns, slices.Repeat(c.Data[:1], len(s.x)))
	}
	s.moved = make([]float64, len(s.x))
	first.Model.Given(columns, len(s.x)).Mean(s.moved)
	for _, z := range instruments {
		s.freedom += float64(max(levelsOf(z.Variable)-1, 1))
	}
	s.moved, err = residuals(ctx, s.moved, covariates, free)
	return s, err
}

func unshrunk(columns []Column) []Column {
	columns = slices.Clone(columns)
	for j := range columns {
		columns[j].role = smooth.Unshrunk
	}
	return columns
}

func (in *Instrument) slope(s stages) Slope {
	denominator := floats.Dot(in.score, s.x)
	estimate := floats.Dot(in.score, s.y) / denominator
	above := in.errors(s.y, estimate, s.x)
	below := in.errors(s.x, denominator/floats.Dot(in.score, s.moved), s.moved)
	spread, firstSpread := floats.Norm(above, 2), floats.Norm(below, 2)
	firstSpread = max(firstSpread, 1e-6*math.Abs(denominator)) // A treatment may follow its instrument exactly.
	return Slope{
		Estimate: estimate,
		SE:       spread / math.Abs(denominator),
		Strength: denominator * denominator / (firstSpread * firstSpread * s.freedom),
		Skew:     math.Copysign(1, denominator) * floats.Dot(above, below) / (spread * firstSpread),
		Reach:    reach * stat.StdDev(s.y, nil) / stat.StdDev(s.x, nil),
	}
}

// errors returns each independent unit's part in the score's product with y - factor·x.
func (in *Instrument) errors(y []float64, factor float64, x []float64) []float64 {
	parts := floats.AddScaledTo(make([]float64, len(y)), y, -factor, x)
	floats.Mul(parts, in.score)
	if in.clusters == nil {
		return parts
	}
	sums := make([]float64, slices.Max(in.clusters)+1)
	for i, part := range parts {
		sums[in.clusters[i]] += part
	}
	return sums
}

// contradicts reports whether a noise, in the outcome's units, goes with the
// instrument, by more than chance and by enough to matter to the slope on x.
func (in *Instrument) contradicts(noise, x []float64) bool {
	const standardErrors, share = 3, 0.03
	parts := in.errors(noise, 0, x)
	return math.Abs(floats.Sum(parts)) > max(standardErrors*floats.Norm(parts, 2), share*math.Abs(in.Slope.Estimate*floats.Dot(in.score, x)))
}

func (s Slope) valid() bool {
	return s.Strength > 0 && s.SE >= 0 && s.Reach > 0 && math.Abs(s.Skew) <= 1+1e-9 && math.Abs(s.Estimate)+s.Reach < 1e100
}

// distinctRows counts the different rows of some columns, up to curveValues.
func distinctRows(columns ...[]float64) int {
	var seen []int
	for i := 0; i < len(columns[0]) && len(seen) < curveValues; i++ {
		same := func(other int) bool {
			return !slices.ContainsFunc(columns, func(c []float64) bool { return c[i] != c[other] })
		}
		if !slices.ContainsFunc(seen, same) {
			seen = append(seen, i)
		}
	}
	return len(seen)
}
