package ad

import (
	"context"
	"errors"
	"math"
	"unsafe"

	"github.com/causalflow/causalflow/internal/parallel"
	"github.com/causalflow/causalflow/internal/simd"
)

// ErrNotFinite reports a loss or a gradient that is infinite or not a number.
var ErrNotFinite = errors.New("the loss or its gradient is not finite")

const (
	momentum, smoothing = 0.9, 0.999
	stabiliser          = 1e-8
	longestAverage      = 100     // steps
	pieceLength         = 2048    // all the passes over a piece stay in the first-level cache
	shareLength         = 1 << 15 // enough work to be worth another thread

	// Added to every gradient, this keeps the moments of idle weights from
	// decaying into subnormal numbers, which are slow.
	gradientFloor = 1e-15
)

// Adam is the optimiser of Kingma and Ba (2015), in float32. It also keeps a
// moving average of the parameters, which fits better than the last step does.
type Adam struct {
	// MaxNorm, if positive, is the length to which a longer gradient is cut.
	MaxNorm float64

	// WeightDecay shrinks parameters by this share of the learning rate each step.
	WeightDecay float64

	shares [][]*piece
	steps  float64
}

// A piece is a range of one parameter's elements, with the optimiser's state for them.
type piece struct {
	param                 *Param
	from, to              int
	mean, square, average []float32
	gradient              []float32
	norm                  float64 // squared
}

// NewAdam returns an optimiser for those of the parameters that are not frozen.
func NewAdam(params []*Param) *Adam {
	a, filled := &Adam{}, shareLength
	for _, p := range params {
		for from := 0; from < p.Len() && !p.frozen; from += pieceLength {
			n := min(pieceLength, p.Len()-from)
			state := make([]float32, 3*n)
			copy(state[2*n:], p.single[from:])
			if filled >= shareLength {
				a.shares, filled = append(a.shares, nil), 0
			}
			share := &a.shares[len(a.shares)-1]
			*share = append(*share, &piece{param: p, from: from, to: from + n, mean: state[:n], square: state[n : 2*n], average: state[2*n:]})
			filled += n
		}
	}
	return a
}

// Step moves the parameters against the sum of their gradients on the tapes,
// which must be Float32 ones, and uses those gradients up. After ErrNotFinite
// nothing has changed.
func (a *Adam) Step(rate float64, tapes ...*Tape) error {
	a.each(func(p *piece) { p.collect(tapes) })
	var squared float64
	for _, share := range a.shares {
		for _, p := range share {
			squared += p.norm
		}
	}
	if math.IsNaN(squared) || math.IsInf(squared, 0) {
		return ErrNotFinite
	}
	cut := 1.0
	if a.MaxNorm > 0 {
		cut = min(1, a.MaxNorm/math.Sqrt(squared))
	}
	a.steps++
	spread := math.Sqrt(1 - math.Pow(smoothing, a.steps))
	m := move{
		cut: float32(cut), floor: float32(stabiliser * spread),
		rate:   float32(rate * spread / (1 - math.Pow(momentum, a.steps))),
		shrink: float32(1 - rate*a.WeightDecay),
		recent: float32(max(1.0/longestAverage, 9/(8+a.steps))),
	}
	a.each(m.apply)
	return nil
}

// SwapAverage exchanges the parameters with their moving average. A second call undoes it.
func (a *Adam) SwapAverage() {
	a.each(func(p *piece) {
		values, double := p.param.single[p.from:p.to], p.param.double[p.from:p.to]
		simd.Convert(double, p.average)
		copy(p.average, values)
		simd.Convert(values, double)
	})
}

func (a *Adam) each(visit func(*piece)) {
	_ = parallel.For(context.Background(), len(a.shares), func(i int) error { // no task fails
		for _, p := range a.shares[i] {
			visit(p)
		}
		return nil
	})
}

// collect sums the gradients in the order of the tapes, into the first of them.
func (p *piece) collect(tapes []*Tape) {
	p.gradient = nil
	for _, t := range tapes {
		if t.precision != Float32 {
			panic("ad: Adam needs Float32 tapes")
		}
		leaf := t.leaves[p.param]
		if leaf == nil || leaf.grad.start == nil {
			continue
		}
		if g := unsafe.Slice((*float32)(leaf.grad.start), p.to)[p.from:]; p.gradient == nil {
			p.gradient = g
		} else {
			addTo(p.gradient, g)
		}
	}
	if p.param.mask != nil {
		simd.Gate(p.gradient, p.param.mask[p.from:p.to], p.gradient)
	}
	p.norm = float64(simd.Dot(p.gradient, p.gradient))
}

// A move holds the coefficients of one step.
type move struct{ cut, floor, rate, shrink, recent float32 }

func (m move) apply(p *piece) {
	g, values := p.gradient, p.param.single[p.from:p.to]
	if g == nil {
		return
	}
	simd.ScaleShift(g, g, m.cut, gradientFloor)
	simd.Combine(p.mean, momentum, p.mean, 1-momentum, g)
	simd.Mul(g, g, g)
	simd.Combine(p.square, smoothing, p.square, 1-smoothing, g)
	simd.Sqrt(g, p.square)
	simd.ScaleShift(g, g, 1, m.floor)
	simd.Div(g, p.mean, g)
	simd.Combine(values, m.shrink, values, -m.rate, g)
	if p.param.mask != nil {
		simd.Gate(values, p.param.mask[p.from:p.to], values)
	}
	simd.Combine(p.average, 1-m.recent, p.average, m.recent, values)
	simd.Convert(p.param.double[p.from:p.to], values)
}
