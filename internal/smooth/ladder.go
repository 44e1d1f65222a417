package smooth

import (
	"errors"
	"math"
	"math/rand/v2"

	"github.com/causalflow/causalflow/internal/odds"
	"github.com/causalflow/causalflow/internal/simd"
)

// A Ladder is a [Whole] that counts how many of its cuts lie below
//
//	Location(x) + exp(LogScale(x))·e
//
// where e is standard logistic or normal. It is saved with encoding/json, and
// must pass [Ladder.Validate] after loading.
type Ladder struct {
	Probit bool `json:"probit,omitempty"`
	// Top is the largest value, or zero if there is no limit.
	Top      int        `json:"top,omitempty"`
	Cuts     cuts       `json:"cuts"`
	Location *Predictor `json:"location"`
	// LogScale is nil for a scale of one.
	LogScale *Predictor `json:"log_scale,omitempty"`
}

// These limits leave a rung a width that rounding cannot close.
const ladderLocationLimit, ladderScaleLimit = 1e5, 5

// Validate checks a loaded ladder of the given top as [Predictor.Validate] does, and makes it ready for use.
func (l *Ladder) Validate(top int, levels []int) error {
	if l.Top != top {
		return errors.New("a ladder's top does not match the variable")
	}
	err := errors.Join(l.Cuts.validate(top), l.Location.Validate(levels))
	if err == nil && l.LogScale != nil {
		err = l.LogScale.Validate(levels)
	}
	if err == nil {
		l.Cuts.prepare(top)
	}
	return err
}

// String describes the ladder in a few words.
func (l *Ladder) String() string {
	if l.Location.Constant() && l.LogScale == nil {
		return "smoothed frequencies"
	}
	text := "logit"
	if l.Probit {
		text = "probit"
	}
	if l.Top != 1 {
		text = "ordered " + text
	}
	if l.LogScale != nil {
		text += " with noise of varying size"
	}
	return l.Location.String() + " " + text
}

// Redraw moves the cuts with the location, for they were fitted jointly.
func (l *Ladder) Redraw(rng *rand.Rand) Whole {
	shift, drawn := randomShift(rng), *l
	drawn.Location, drawn.Cuts.weights = l.Location.shifted(shift), l.Cuts.shifted(shift)
	drawn.Cuts.prepare(l.Top)
	if l.LogScale != nil {
		drawn.LogScale = l.LogScale.Redraw(rng)
	}
	return &drawn
}

func (l *Ladder) largest() float64 {
	if l.Top == 0 {
		return largestWhole
	}
	return float64(l.Top)
}

// Given evaluates the ladder's predictors at the rows of the columns.
func (l *Ladder) Given(columns [][]float64, rows int) Steps { return l.given(columns, rows) }

func (l *Ladder) given(columns [][]float64, rows int) ladderSteps {
	b := ladderSteps{Ladder: l, location: evalFinite(make([]float64, rows), l.Location, columns, -ladderLocationLimit, ladderLocationLimit)}
	if l.LogScale != nil {
		b.scale = evalFinite(make([]float64, rows), l.LogScale, columns, -ladderScaleLimit, ladderScaleLimit)
		simd.Exp(b.scale, b.scale)
	}
	return b
}

type ladderSteps struct {
	*Ladder
	location, scale []float64 // a nil scale is one
}

// toOdds turns heights on the ladder into log-odds, in place.
func (b ladderSteps) toOdds(heights []float64) {
	simd.Sub(heights, heights, b.location)
	if b.scale != nil {
		simd.Div(heights, heights, b.scale)
	}
	if b.Probit {
		odds.FromNormal(heights, nil, heights)
	}
}

func (b ladderSteps) Bounds(low, high, y []float64) {
	for i, k := range y {
		if i > 0 && k == y[i-1] {
			low[i], high[i] = low[i-1], high[i-1]
		} else {
			low[i], high[i] = b.Cuts.at(k-1), b.Cuts.at(k)
		}
	}
	b.toOdds(low)
	b.toOdds(high)
	largest := b.largest()
	for i, k := range y {
		if k <= 0 {
			low[i] = odds.Below(high[i])
		} else if k >= largest {
			high[i] = odds.Above(low[i])
		}
	}
}

// toHeights sets heights to those that standard normal noises produce.
func (b ladderSteps) toHeights(heights, z []float64) {
	copy(heights, z)
	if !b.Probit {
		odds.FromNormal(heights, nil, heights)
	}
	if b.scale != nil {
		simd.Mul(heights, heights, b.scale)
	}
	simd.Add(heights, heights, b.location)
}

// reaching returns the number that a height falls on.
func (l *Ladder) reaching(height float64) float64 {
	return min(max(math.Ceil(l.Cuts.position(height)), 0), l.largest())
}

func (b ladderSteps) FromNormal(y, z []float64) {
	b.toHeights(y, z)
	for i, height := range y {
		y[i] = b.reaching(height)
	}
}

func (b ladderSteps) scaleOf(i int) float64 {
	if b.scale == nil {
		return 1
	}
	return b.scale[i]
}

// Mean adds up each step of the ladder times the probability of passing it.
func (b ladderSteps) Mean(out, values []float64) {
	var (
		margins, rises []float64
		owners         []int
	)
	flush := func() {
		if b.Probit {
			odds.FromNormal(margins, nil, margins)
		}
		simd.Sigmoid(margins, margins)
		for n, i := range owners {
			out[i] += rises[n] * margins[n]
		}
		margins, rises, owners = margins[:0], rises[:0], owners[:0]
	}
	value := func(k float64) float64 {
		if values == nil {
			return k
		}
		return values[int(k)]
	}
	reach, stride := 22.0, 0.3
	if b.Probit {
		reach, stride = 7, 0.15
	}
	for i, location := range b.location {
		scale := b.scaleOf(i)
		k, end := b.reaching(location-reach*scale), b.reaching(location+reach*scale)
		for out[i] = value(k); k < end; {
			next, middle := b.Cuts.run(k, stride*scale)
			next = min(next, end)
			margins, rises, owners = append(margins, (location-middle)/scale), append(rises, value(next)-value(k)), append(owners, i)
			k = next
		}
		if len(owners) > tileRows {
			flush()
		}
	}
	flush()
}

// run returns the end of a run of cuts from k that spans no more than the given
// height, and so can be summed as one, and the cut at its middle.
func (c *cuts) run(k, height float64) (next, middle float64) {
	m := interval(c.Knots, k)
	slope := c.slope(m)
	length := math.Floor(height / slope)
	if m < len(c.Knots)-2 {
		length = min(length, c.Knots[m+1]-k)
	}
	length = max(length, 1)
	return k + length, c.heights[m] + (k+(length-1)/2-c.Knots[m])*slope
}
