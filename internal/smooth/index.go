package smooth

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/causalflow/causalflow/internal/simd"
)

// An indexFit gives a regression one more input, the index, which is itself a
// sum of terms: the inner ones. A curve of the index expresses a product, a
// saturation or a threshold in any number of inputs with very few coefficients.
type indexFit struct {
	values  []float64
	slope   []float64 // of the predictor with respect to the index
	damping float64
}

func newIndexFit(rows int) *indexFit {
	return &indexFit{make([]float64, rows), make([]float64, rows), 0.01}
}

// adapt lowers the damping after a step that worked, and raises it after one that did not.
func (x *indexFit) adapt(improved bool) {
	switch {
	case x == nil:
	case improved:
		x.damping = max(x.damping/5, 1e-6)
	default:
		x.damping = min(x.damping*8, 100)
	}
}

// solveDamped holds the inner coefficients back as Levenberg and Marquardt do,
// and leaves the system as it was.
func (s system) solveDamped(damping float64) {
	s.gram = clone(s.gram)
	for _, b := range s.blocks {
		for k := b.at; b.Inner && k < b.at+b.width(); k++ {
			s.gram.Row(k)[k] *= 1 + damping
		}
	}
	s.solve()
}

// indexInput is the number of the index among the inputs.
func (r *Regression) indexInput() int { return len(r.inputs) - 1 }

// nest follows a step. It turns the terms, which must be additive, into an index
// in which the predictor is linear for now, and reports whether it could.
func (r *Regression) nest() bool {
	index := newIndexFit(len(r.eta))
	for _, b := range r.blocks[1:] {
		b.Inner = true
	}
	r.evaluateTerms(index.values, r.inputs, true)
	unit := stat.PopStdDev(index.values, nil)
	if !(unit > 1e-6) {
		return false
	}
	for _, b := range r.blocks[1:] {
		floats.Scale(1/unit, b.Coefficients)
		floats.Scale(unit*unit, b.Precisions)
	}
	floats.Scale(1/unit, index.values)
	r.index, r.inputs = index, append(slices.Clip(r.inputs), Numbers(index.values))
	line := newBlock(1, vague, factor{r.indexInput(), []int{lineShape}})
	line.Coefficients[0] = unit
	r.add(line)
	r.evaluate()
	return r.inputs[r.indexInput()].distinct == knotCount
}

func (b *block) reads(input int) bool {
	return slices.ContainsFunc(b.Factors, func(f factor) bool { return f.Input == input })
}

// bendsIndex reports whether the predictor is anything but linear in the index.
func (r *Regression) bendsIndex() bool {
	return slices.ContainsFunc(r.blocks, func(b *block) bool { return b.cost > 0 && b.reads(r.indexInput()) })
}

func (r *Regression) evaluateIndex() {
	j := r.indexInput()
	r.evaluateTerms(r.index.values, r.inputs, true)
	r.inputs[j] = r.inputs[j].on(r.index.values)
}

func (r *Regression) differentiateIndex() {
	const step = 1e-5
	j, inputs, moved := r.indexInput(), slices.Clone(r.inputs), slices.Clone(r.index.values)
	floats.AddConst(step, moved)
	inputs[j] = inputs[j].on(moved)
	r.evaluateTerms(r.index.slope, inputs, false)
	simd.Combine(r.index.slope, 1/step, r.index.slope, -1/step, r.eta)
}

// pinIndex adds curvature against stretching the index, which the curves of the
// index could otherwise undo at no cost.
func (s *system) pinIndex() {
	inner, stretch := make([]float64, s.width()), make([]float64, s.width())
	for _, b := range s.blocks {
		if b.Inner {
			copy(inner[b.at:], b.Coefficients)
		}
	}
	for _, b := range s.blocks {
		for k := b.at; b.Inner && k < b.at+b.width(); k++ {
			for m, coefficient := range inner {
				stretch[k] += s.gram.Row(max(k, m))[min(k, m)] * coefficient
			}
		}
	}
	size := max(simd.Dot(stretch, inner), 1e-300)
	for k, value := range stretch {
		simd.Axpy(s.gram.Row(k), value/size, stretch)
	}
}

// hoist takes a category out of the index once the two interact: each level
// then has a curve of its own, which could undo any shift of the index.
func (r *Regression) hoist(joined *block) {
	if len(joined.Factors) < 2 || !joined.reads(r.indexInput()) {
		return
	}
	j := joined.Factors[0].Input
	inner := slices.IndexFunc(r.blocks, func(b *block) bool { return b.Inner && b.reads(j) })
	if inner < 0 || !r.inputs[j].category() {
		return
	}
	moved := r.blocks[inner]
	moved.Inner = false
	r.blocks = slices.DeleteFunc(r.blocks, func(b *block) bool { return b != moved && b.name() == moved.name() })
	moved.setPrior(1)
	r.evaluateIndex()
	r.respaceIndex()
}

// indexMoved reports whether the index has outgrown its knots.
func (r *Regression) indexMoved() bool {
	knots := r.inputs[r.indexInput()].Knots
	low, high := knots[0], knots[len(knots)-1]
	return math.Abs(floats.Min(r.index.values)-low)+math.Abs(floats.Max(r.index.values)-high) > 0.2*(high-low)
}

// respaceIndex gives the index new knots, and refits the outer terms to the values that they had.
func (r *Regression) respaceIndex() {
	if respaced := Numbers(r.index.values); respaced.distinct == knotCount {
		r.inputs[r.indexInput()] = respaced
	}
	outer := &Regression{}
	for _, b := range slices.Concat(r.blocks, r.wide) {
		if !b.Inner {
			outer.add(b)
		}
	}
	outer.bind(r.inputs, len(r.eta))
	outer.Step(func(eta, score, curvature []float64) float64 {
		copy(curvature, r.curvature)
		simd.Sub(score, r.eta, eta)
		gaps := slices.Clone(score)
		simd.Mul(score, score, curvature)
		return -simd.Dot(score, gaps) / 2
	})
	r.evaluate()
}
