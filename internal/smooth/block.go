package smooth

import (
	"math"
	"slices"

	"github.com/causalflow/causalflow/internal/simd"
)

const (
	// vague is the precision of a coefficient that should go unshrunk.
	vague = 1e-2
	// Precisions are tuned within these limits.
	leastPrecision, mostPrecision = 1e-6, 1e18
	// The decay has a normal prior. A cubic smoothing spline's decay is 4.
	usualDecay, decayVariance = 5, 1
	leastDecay, mostDecay     = 2, 14
)

// A block is a term while it is being fitted. Its coefficients share a prior
// precision, which rises by a learned power with each shape's roughness, so
// that the data decide both how large the term is and how smooth.
type block struct {
	term
	tuned bool
	// roughness has the logarithm of each shape's order, or is nil if all are alike.
	roughness []float64
	decay     float64
	// cost is the evidence that the block must earn to stay; zero keeps it for good.
	cost float64
	// leastKept is the share of the block's freedom that shrinkage must leave.
	leastKept float64
	// excess is how much noisier clumps make the rows, for this term, than they seem.
	excess float64

	at      int       // of the first coefficient in the normal equations
	freedom []float64 // the effective degrees of freedom of each coefficient
}

func newBlock(width int, precision float64, factors ...factor) *block {
	b := &block{term: term{Factors: factors}, freedom: make([]float64, width)}
	b.Coefficients, b.Precisions = make([]float64, width), slices.Repeat([]float64{precision}, width)
	return b
}

func (b *block) width() int { return len(b.Coefficients) }

func (b *block) clone() *block {
	c := *b
	c.Coefficients, c.Precisions, c.freedom = slices.Clone(b.Coefficients), slices.Clone(b.Precisions), slices.Clone(b.freedom)
	return &c
}

// thawed returns a copy of a fitted term that can be fitted again.
func (t *term) thawed() *block {
	return (&block{term: *t, freedom: make([]float64, len(t.Coefficients))}).clone()
}

// fill writes the block's columns of the design, for some rows, as rows of x.
func (b *block) fill(x matrix, inputs []*Input, from, to int) {
	column := func(f factor, k int) []float64 { return inputs[f.Input].columns[f.Shapes[k]]()[from:to] }
	for k := range b.width() {
		switch len(b.Factors) {
		case 0:
			simd.Fill(x.Row(b.at+k), 1)
		case 1:
			copy(x.Row(b.at+k), column(b.Factors[0], k))
		default:
			across := len(b.Factors[1].Shapes)
			simd.Mul(x.Row(b.at+k), column(b.Factors[0], k/across), column(b.Factors[1], k%across))
		}
	}
}

// multiply scales each of the block's rows of x, element by element.
func (b *block) multiply(x matrix, by []float64) {
	for k := range b.width() {
		simd.Mul(x.Row(b.at+k), x.Row(b.at+k), by)
	}
}

func (b *block) penalty() (sum float64) {
	for k, c := range b.Coefficients {
		sum += b.Precisions[k] * c * c / 2
	}
	return sum
}

func (b *block) setPrior(precision float64) {
	precision = min(max(precision, leastPrecision), mostPrecision)
	simd.Fill(b.Precisions, precision)
	for k, roughness := range b.roughness {
		b.Precisions[k] *= math.Exp(b.decay * roughness)
	}
}

// retune makes a Fellner-Schall update of the prior: it matches each
// coefficient's squared size to the freedom that it uses.
func (b *block) retune(impartial bool) {
	freedom := max(simd.Sum(b.freedom), 1e-9)
	size := dotSelf(b.Coefficients)
	if b.roughness != nil {
		// Mild clumps go unnoticed, so a curve is held to twice the precision that it asks for.
		size = b.retuneDecay(freedom)
		if !impartial {
			size /= 2 * (1 + b.excess)
		}
	}
	precision := freedom / max(size, 1e-30)
	if b.leastKept > 0 {
		// A category's levels have one freedom fewer than coefficients.
		most := float64(max(b.width()-1, 1))
		odds := freedom / max(most-freedom, 1e-9)
		precision = min(precision, b.Precisions[0]*odds*(1-b.leastKept)/b.leastKept)
	}
	b.setPrior(precision)
}

// retuneDecay takes Newton steps in the decay, and returns the squared size of
// the coefficients under it.
func (b *block) retuneDecay(freedom float64) (size float64) {
	target := simd.Dot(b.freedom, b.roughness)
	for step := 0; ; step++ {
		var first, second float64
		size = 1e-300
		for k, roughness := range b.roughness {
			part := b.Coefficients[k] * b.Coefficients[k] * math.Exp(b.decay*roughness)
			size, first, second = size+part, first+part*roughness, second+part*roughness*roughness
		}
		if step == 2 {
			return size
		}
		mean := first / size
		slope := (target-freedom*mean)/2 - (b.decay-usualDecay)/decayVariance
		bend := freedom*(second/size-mean*mean)/2 + 1.0/decayVariance
		b.decay = min(max(b.decay+min(max(slope/bend, -1), 1), leastDecay), mostDecay)
	}
}
