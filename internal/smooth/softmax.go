package smooth

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/internal/simd"
)

// A Softmax is a distribution on unordered levels given some inputs. Each common
// level is a class, the rare ones together are one more, and the probability of
// a class is proportional to the exponential of its predictor. It never changes
// once made. It is saved with encoding/json, and must pass [Softmax.Validate] after loading.
type Softmax struct {
	// Order lists the levels from the most common, so that nothing depends on how they are numbered.
	Order   []int        `json:"order"`
	Classes []*Predictor `json:"classes"`
	// Pool divides the last class among the last levels of Order.
	Pool []pooled `json:"pool,omitempty"`
}

// A pooled level has a share of its class that is proportional to the logistic
// function of its Tilt or, without one, to its part of the pool's Rows.
type pooled struct {
	// Rows counts those of the prior too.
	Rows float64    `json:"rows"`
	Tilt *Predictor `json:"tilt,omitempty"`
}

// softmaxLimit keeps every probability above zero, however far it is extrapolated.
const softmaxLimit = 60

// Validate checks a loaded model of count levels as [Predictor.Validate] does.
func (m *Softmax) Validate(count int, levels []int) error {
	if !slices.Equal(slices.Sorted(slices.Values(m.Order)), array.Span(0, count)) ||
		len(m.Classes) == 0 || len(m.Classes)+max(len(m.Pool), 1)-1 != count {
		return errors.New("a softmax needs a place for each level")
	}
	for _, class := range m.Classes {
		if err := class.Validate(levels); err != nil {
			return err
		}
	}
	for _, level := range m.Pool {
		if !(level.Rows > 1e-3 && level.Rows < 1e200) {
			return errors.New("a rare level needs a positive number of rows")
		}
		if level.Tilt != nil {
			if err := level.Tilt.Validate(levels); err != nil {
				return err
			}
		}
	}
	return nil
}

// String describes the model in a few words.
func (m *Softmax) String() string {
	kinds, most := []string{"constant", "linear", "additive", "interacting"}, 0
	for _, class := range m.Classes {
		most = max(most, slices.Index(kinds, class.String()))
	}
	for _, level := range m.Pool {
		if level.Tilt != nil {
			most = max(most, slices.Index(kinds, level.Tilt.String()))
		}
	}
	switch {
	case most == 0:
		return "smoothed frequencies"
	case len(m.Pool) > 0:
		return kinds[most] + " multinomial logit with rare levels shrunk"
	}
	return kinds[most] + " multinomial logit"
}

// Redraw returns a draw from the posterior.
func (m *Softmax) Redraw(rng *rand.Rand) *Softmax {
	drawn := &Softmax{Order: m.Order}
	for _, class := range m.Classes {
		drawn.Classes = append(drawn.Classes, class.Redraw(rng))
	}
	for _, level := range m.Pool {
		level.Rows = max(distuv.Gamma{Alpha: level.Rows, Beta: 1, Src: rng}.Rand(), 2e-3)
		if level.Tilt != nil {
			level.Tilt = level.Tilt.Redraw(rng)
		}
		drawn.Pool = append(drawn.Pool, level)
	}
	return drawn
}

// Probabilities returns that of level Order[k] in row i as element (k, i).
func (m *Softmax) Probabilities(columns [][]float64, rows int) simd.Matrix[float64] {
	p, most := newMatrix(len(m.Order), rows), slices.Repeat([]float64{math.Inf(-1)}, rows)
	for k, class := range m.Classes {
		evalFinite(p.Row(k), class, columns, -ladderLocationLimit, ladderLocationLimit)
		simd.Max(most, most, p.Row(k))
	}
	last := len(m.Classes) - 1
	for k := range m.Classes {
		simd.Sub(p.Row(k), p.Row(k), most)
		simd.Clamp(p.Row(k), p.Row(k), -softmaxLimit, 0)
		simd.Exp(p.Row(k), p.Row(k))
	}
	normalise(view(p, 0, last+1, rows), slices.Repeat([]float64{1}, rows))
	if len(m.Pool) == 0 {
		return p
	}
	class, total := slices.Clone(p.Row(last)), 0.0
	for _, level := range m.Pool {
		total += level.Rows
	}
	for k, level := range m.Pool {
		share := p.Row(last + k)
		simd.Fill(share, max(level.Rows/total, 1e-30))
		if level.Tilt != nil {
			evalFinite(share, level.Tilt, columns, -softmaxLimit, softmaxLimit)
			simd.Sigmoid(share, share)
		}
	}
	normalise(view(p, last, p.Rows, rows), class)
	return p
}

// normalise scales each column of m to its total, which it overwrites.
func normalise(m matrix, totals []float64) {
	sums := make([]float64, m.Cols)
	for k := range m.Rows {
		simd.Add(sums, sums, m.Row(k))
	}
	simd.Div(totals, totals, sums)
	for k := range m.Rows {
		simd.Mul(m.Row(k), m.Row(k), totals)
	}
}
