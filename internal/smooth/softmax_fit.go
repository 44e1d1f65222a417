package smooth

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/internal/simd"
)

const (
	// A level with a smaller share of the rows is rare.
	leastShare = 1.0 / 32
	// softmaxCells bounds the memory of a fit: its classes times its rows.
	softmaxCells = 1 << 22
)

// FitSoftmax learns the distribution of y, whose values are 0 to levels-1 in no
// order, and returns it with its evidence. Of the options it reads the terms and the weights.
func FitSoftmax(ctx context.Context, y []float64, levels int, inputs []*Input, opts Options) (*Softmax, float64, error) {
	all := newSample(y, inputs, opts.Weights)
	order, rows := rank(all, levels)
	common := 0
	for common < levels-1 && rows[common] >= max(leastShare*all.total, fewestEvents) {
		common++
	}
	all = all.ranked(order).tallied()
	s := all.thinned(min(revisalRows, softmaxCells/(common+1)))
	var classes []*logisticFit
	for k := range common + 1 {
		classes = append(classes, newLogisticFit(s.class(k, common), opts))
	}
	f := newSoftmaxFit(classes)
	for round, changed := 0, true; changed && round < mostRevisals; round++ {
		if _, err := converge(ctx, f.sweep, 0.5+s.total/1e4); err != nil {
			return nil, 0, err
		}
		changed = f.revise()
	}
	if larger := all.thinned(softmaxCells / (common + 1)); len(larger.y) > len(s.y) {
		for k, class := range classes {
			class.move(larger.class(k, common))
		}
		f = newSoftmaxFit(classes)
	}
	terms := Terms{Curves: opts.Curves, Sparse: true}
	return f.finish(ctx, all, order, func(_ int, s sample) *logisticFit { return startLogistic(s, terms) })
}

// Refit fits m's coefficients to other rows, and returns the evidence too.
func (m *Softmax) Refit(ctx context.Context, y []float64, columns [][]float64, weights []float64) (*Softmax, float64, error) {
	ranks := newSample(y, nil, weights).ranked(m.Order)
	var (
		classes []*logisticFit
		all     sample
	)
	for k, class := range m.Classes {
		var r *Regression
		r, all = class.refitTo(ranks.y, columns, weights)
		s := all.thinned(softmaxCells / len(m.Classes))
		r.bind(s.inputs, len(s.y))
		classes = append(classes, resumeLogistic(s.class(k, len(m.Classes)-1), r))
	}
	return newSoftmaxFit(classes).finish(ctx, all, m.Order, func(k int, s sample) *logisticFit {
		if m.Pool[k].Tilt == nil {
			return nil
		}
		own := make([][]float64, len(s.inputs))
		for j, in := range s.inputs {
			own[j] = in.data
		}
		r, s := m.Pool[k].Tilt.refitTo(s.y, own, s.weights)
		return resumeLogistic(s, r)
	})
}

// rank returns the levels from the most common, with their rows. Of equals, the first seen goes first.
func rank(s sample, levels int) (order []int, rows []float64) {
	totals, first := make([]float64, levels), slices.Repeat([]int{len(s.y)}, levels)
	for i, level := range s.y {
		totals[int(level)] += s.weights[i]
		first[int(level)] = min(first[int(level)], i)
	}
	order = array.Span(0, levels)
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(totals[b], totals[a]), cmp.Compare(first[a], first[b]))
	})
	for _, level := range order {
		rows = append(rows, totals[level])
	}
	return order, rows
}

// ranked replaces each level by its place in the order.
func (s sample) ranked(order []int) sample {
	places, y := make([]float64, len(order)), make([]float64, len(s.y))
	for place, level := range order {
		places[level] = float64(place)
	}
	for i, level := range s.y {
		y[i] = places[int(level)]
	}
	s.y = y
	return s
}

// class marks with a one the rows of level k, where last stands for all later levels too.
func (s sample) class(k, last int) sample {
	y := make([]float64, len(s.y))
	for i, level := range s.y {
		if min(int(level), last) == k {
			y[i] = 1
		}
	}
	s.y = y
	return s
}

// A softmaxFit updates its classes in turn, each as a logistic regression against the rest.
type softmaxFit struct {
	classes []*logisticFit
	powers  matrix // the exponential of each class's predictor
	offset  []float64
}

func newSoftmaxFit(classes []*logisticFit) *softmaxFit {
	rows := len(classes[0].y)
	f := &softmaxFit{classes, newMatrix(len(classes), rows), make([]float64, rows)}
	for k, class := range classes {
		class.offset = f.offset
		f.raise(k)
	}
	return f
}

func (f *softmaxFit) raise(k int) {
	simd.Clamp(f.powers.Row(k), f.classes[k].location.eta, -300, 300)
	simd.Exp(f.powers.Row(k), f.powers.Row(k))
}

// each visits the classes, with the offset set to all the others.
func (f *softmaxFit) each(visit func(class *logisticFit)) {
	for k, class := range f.classes {
		simd.Fill(f.offset, 1e-200)
		for other := range f.classes {
			if other != k {
				simd.Add(f.offset, f.offset, f.powers.Row(other))
			}
		}
		simd.Log(f.offset, f.offset)
		visit(class)
		f.raise(k)
	}
}

func (f *softmaxFit) sweep() (evidence float64) {
	if len(f.classes) == 1 {
		return 0
	}
	f.each(func(class *logisticFit) { class.sweep() })
	// Adding the same to every class changes nothing, so one in their number is free.
	paid := 1 - 1/float64(len(f.classes))
	clear(f.offset)
	for k, class := range f.classes {
		simd.Add(f.offset, f.offset, f.powers.Row(k))
		for i, y := range class.y {
			evidence += y * class.weights[i] * class.location.eta[i]
		}
		evidence += paid * class.location.Occam()
	}
	simd.Log(f.offset, f.offset)
	return evidence - simd.Dot(f.offset, f.classes[0].weights)
}

// revise steps each class that changes, so that the next does not propose the same term.
func (f *softmaxFit) revise() (changed bool) {
	if len(f.classes) == 1 {
		return false
	}
	f.each(func(class *logisticFit) {
		if revised, _ := class.revise(); revised {
			class.sweep()
			changed = true
		}
	})
	return changed
}

// finish converges, and goes on to the rare levels, whose tilts start makes.
func (f *softmaxFit) finish(ctx context.Context, all sample, order []int, start func(k int, s sample) *logisticFit) (*Softmax, float64, error) {
	evidence, err := converge(ctx, f.sweep, settled+float64(len(f.offset))/2e4)
	if err != nil {
		return nil, 0, err
	}
	evidence *= all.total / f.classes[0].total
	m := &Softmax{Order: order}
	if len(f.classes) == 1 {
		constant := newRegression(all.inputs, len(all.y), Terms{})
		constant.inspect(func(_, _, _ []float64) float64 { return 0 })
		m.Classes = []*Predictor{constant.Predictor()}
	} else {
		f.each(func(class *logisticFit) { m.Classes = append(m.Classes, class.share()) })
	}
	if first := len(f.classes) - 1; first < len(order)-1 {
		var within float64
		m.Pool, within, err = fitPool(ctx, all, first, len(order), start)
		evidence += within
	}
	return m, evidence, err
}

// share returns the predictor of a class with only its own share of the
// uncertainty. Classes are redrawn independently, but what is in doubt is their
// differences, which each has measured in full. With probability p, the Poisson
// form of the likelihood has the right curvature: p instead of p(1-p).
func (f *logisticFit) share() *Predictor {
	r := f.location
	f.likelihood(r.eta, r.score, r.curvature)
	simd.Sub(r.score, r.eta, f.offset)
	simd.Sigmoid(r.score, r.score)
	f.caution = 1 / max(1-simd.Dot(r.score, r.curvature)/math.Max(simd.Sum(r.curvature), 1e-300), 0.01)
	r.inspect(f.likelihood)
	return r.Predictor()
}
