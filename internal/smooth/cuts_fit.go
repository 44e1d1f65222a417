package smooth

import (
	"math"
	"slices"

	"github.com/causalflow/causalflow/internal/simd"
)

// rungsPerGap bounds the work for large numbers: the fit tells apart only this
// many ranges between two knots.
const rungsPerGap = 32

// A rung is a range of whole numbers that some rows fall in.
type rung struct {
	from, to    float64
	bottom, top bool // it is open at that end, and has the one cut
	// low is its lower cut, and width the distance to its upper one.
	low, width float64
	// These are sums over its rows: the log-likelihood's derivatives in low and in
	// width, and the curvature and score in width that the design leaves out.
	byLow, byWidth, ownCurvature, ownScore float64
}

// A cutsFit moves a ladder's cuts within the location's steps, for the two are
// strongly coupled. The methods that a regression calls do nothing on nil.
type cutsFit struct {
	cuts
	top    int
	blocks []*block

	rungs  []rung
	rungOf []int32
	// coupling is the change of location that a change of the rung's width resembles most.
	coupling []float64
	// lumped turns the log-probability of the rows' rungs into that of their values.
	lumped float64
	// The covers have a row for each gap, the tangents one for each coefficient,
	// and all a column for each rung.
	lowCover, widthCover, lowTangent, widthTangent matrix
}

// newCutsFit takes the knots in any order, and with repeats.
func newCutsFit(s sample, top int, knots []float64) *cutsFit {
	c := &cutsFit{top: top}
	c.Knots = slices.Compact(slices.Sorted(slices.Values(knots)))
	c.Anchor = interval(c.Knots, simd.Dot(s.y, s.weights)/s.total)
	if top != 1 {
		c.blocks = append(c.blocks, newBlock(1, vague))
	}
	if top == 0 {
		c.blocks = append(c.blocks, newBlock(1, 4))
	}
	if orders := len(c.Knots) - 2; orders > 0 {
		cosines := newBlock(orders, 1)
		cosines.tuned, cosines.decay = true, 1
		for order := range orders {
			cosines.roughness = append(cosines.roughness, math.Log(float64(order+1)))
		}
		cosines.setPrior(4)
		c.blocks = append(c.blocks, cosines)
	}
	c.bind(s)
	return c
}

// knots returns those of a ladder with the given top for the sample.
func (s sample) knots(top int) []float64 {
	first, last := 0.0, float64(top-1)
	if top == 0 {
		first, last = max(slices.Min(s.y)-1, 0), slices.Max(s.y)
	}
	return slices.Concat(spaceKnots(first, last, top == 0), s.heaps(first, last))
}

// heaps returns the knots from first to last that set apart the numbers which
// many rows share, as round ones do when people give them from memory.
func (s sample) heaps(first, last float64) (knots []float64) {
	tally := newSample(s.y, nil, s.weights).tallied()
	for d, y := range tally.y {
		typical := 0.0
		for _, beside := range []int{d - 1, d + 1} {
			if beside >= 0 && beside < len(tally.y) {
				typical += tally.weights[beside] / math.Abs(tally.y[beside]-y) / 2
			}
		}
		if rows := tally.weights[d]; rows > max(s.total/400, 3*typical+4) && len(knots) < mostCuts {
			knots = append(knots, max(y-1, first), min(y, last))
		}
	}
	return knots
}

// refit starts a fit to other rows that keeps the knots and the priors.
func (c *cuts) refit(s sample, top int) *cutsFit {
	b := newBlock(len(c.Coefficients), 1)
	copy(b.Coefficients, c.Coefficients)
	copy(b.Precisions, c.Precisions)
	f := &cutsFit{cuts: *c, top: top, blocks: []*block{b}}
	f.bind(s)
	return f
}

// bind moves the fit to other rows.
func (c *cutsFit) bind(s sample) {
	c.rungs, c.rungOf, c.coupling, c.lumped = nil, make([]int32, len(s.y)), make([]float64, len(s.y)), 0
	known := map[float64]int32{}
	for i, y := range s.y {
		from, to := c.around(y)
		at, ok := known[from]
		if !ok {
			at, known[from] = int32(len(c.rungs)), int32(len(c.rungs))
			c.rungs = append(c.rungs, rung{from: from, to: to, bottom: from == 0, top: c.top > 0 && to == float64(c.top)})
		}
		c.rungOf[i] = at
		if to > from {
			c.lumped -= s.weights[i] * math.Log(to-from+1)
		}
	}
	c.lowCover, c.widthCover = newMatrix(len(c.Knots)-1, len(c.rungs)), newMatrix(len(c.Knots)-1, len(c.rungs))
	for m := range c.lowCover.Rows {
		for d, r := range c.rungs {
			low, high := r.limits()
			c.lowCover.Row(m)[d], c.widthCover.Row(m)[d] = c.cover(m, low), c.cover(m, high)-c.cover(m, low)
		}
	}
	c.evaluate()
}

// around returns the range of numbers that share y's rung.
func (c *cutsFit) around(y float64) (from, to float64) {
	m := interval(c.Knots, y-1)
	start, end := c.Knots[m], c.Knots[m+1]
	if y <= start || y > end {
		return y, y
	}
	size := math.Ceil((end - start) / rungsPerGap)
	from = start + 1 + size*math.Floor((y-start-1)/size)
	return from, min(from+size-1, end)
}

// limits returns the numbers of the rung's two cuts, which are the same at an open end.
func (r *rung) limits() (low, high float64) {
	low, high = r.from-1, r.to
	if r.bottom {
		low = high
	} else if r.top {
		high = low
	}
	return low, high
}

// standardise sizes the gaps so that the rows' cuts have the given spread, and returns their mean.
func (c *cutsFit) standardise(s sample, spread float64) float64 {
	var mean, square float64
	for i, d := range c.rungOf {
		middle, share := c.at((c.rungs[d].from+c.rungs[d].to-1)/2), s.weights[i]/s.total
		mean, square = mean+share*middle, square+share*middle*middle
	}
	factor := spread / math.Sqrt(max(square-mean*mean, c.gaps[c.Anchor]*c.gaps[c.Anchor]/9))
	if len(c.blocks) > 0 {
		c.blocks[0].Coefficients[0] += math.Log(factor)
		c.evaluate()
	}
	return mean * factor
}

func (c *cutsFit) parts() []*block {
	if c == nil {
		return nil
	}
	return c.blocks
}

func (c *cutsFit) evaluate() {
	if c == nil {
		return
	}
	c.Coefficients, c.lowTangent = nil, matrix{}
	for _, b := range c.blocks {
		c.Coefficients = append(c.Coefficients, b.Coefficients...)
	}
	c.prepare(c.top)
	for d := range c.rungs {
		r := &c.rungs[d]
		low, high := r.limits()
		r.low = c.at(low)
		r.width = c.at(high) - r.low
	}
}

// fill writes, as the blocks' rows of x, the change of location that each coefficient resembles most.
func (c *cutsFit) fill(x matrix, from, to int) {
	if c == nil || len(c.Coefficients) == 0 {
		return
	}
	if c.lowTangent.Data == nil {
		c.differentiate()
	}
	coupling := c.coupling[from:to]
	for k := range c.Coefficients {
		column, low, width := x.Row(c.blocks[0].at + k)[:len(coupling)], c.lowTangent.Row(k), c.widthTangent.Row(k)
		for i, d := range c.rungOf[from:to] {
			column[i] = -low[d] - coupling[i]*width[d]
		}
	}
}

func (c *cutsFit) differentiate() {
	shapes := view(c.basis, 0, len(c.Coefficients), c.basis.Cols)
	byGap := weighed(shapes, c.gaps)
	c.lowTangent, c.widthTangent = newMatrix(shapes.Rows, len(c.rungs)), newMatrix(shapes.Rows, len(c.rungs))
	simd.MatMul(c.lowTangent, byGap, c.lowCover)
	simd.MatMul(c.widthTangent, byGap, c.widthCover)
}

// weighed returns m with each column multiplied by its weight.
func weighed(m matrix, weights []float64) matrix {
	product := newMatrix(m.Rows, m.Cols)
	for k := range m.Rows {
		simd.Mul(product.Row(k), m.Row(k), weights)
	}
	return product
}

// amend adds to the normal equations what the rungs' widths do apart from the
// location, and the curvature of the exponential for gaps that want to close.
func (c *cutsFit) amend(s *system) {
	if c == nil || len(c.Coefficients) == 0 {
		return
	}
	sums := newMatrix(4, len(c.rungs))
	byLow, byWidth, curvature, score := sums.Row(0), sums.Row(1), sums.Row(2), sums.Row(3)
	for d, r := range c.rungs {
		byLow[d], byWidth[d], curvature[d], score[d] = r.byLow, r.byWidth, max(r.ownCurvature, 0), r.ownScore
	}
	closing := make([]float64, len(c.gaps))
	for m, gap := range c.gaps {
		closing[m] = max(-gap*(simd.Dot(byLow, c.lowCover.Row(m))+simd.Dot(byWidth, c.widthCover.Row(m))), 0)
	}
	at, count := c.blocks[0].at, len(c.Coefficients)
	own, shapes := s.gram.Slice(at, at+count, at, at+count), view(c.basis, 0, count, c.basis.Cols)
	simd.AddMatMulNT(own, weighed(c.widthTangent, curvature), c.widthTangent)
	simd.AddMatMulNT(own, weighed(shapes, closing), shapes)
	for k := range count {
		s.gradient[at+k] += simd.Dot(score, c.widthTangent.Row(k))
	}
}

// freeze returns the cuts as they stand in r.
func (c *cutsFit) freeze(r *Regression) cuts {
	frozen := c.cuts
	frozen.Precisions, frozen.Spread = nil, nil
	for _, b := range c.blocks {
		part := r.posterior(b)
		frozen.Precisions, frozen.Spread = append(frozen.Precisions, part.Precisions...), append(frozen.Spread, part.Spread...)
	}
	return frozen
}
