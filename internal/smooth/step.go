package smooth

import (
	"math"
	"slices"

	"github.com/causalflow/causalflow/internal/simd"
)

// A tile is some rows of the design, held as the columns of x.
type tile struct {
	x, scratch       matrix
	from             int
	score, curvature []float64
	levels           []float64 // of the absorbed category
}

// eachTile visits the design of a system, followed by that of some more blocks.
func (r *Regression) eachTile(s *system, more []*block, visit func(t tile)) {
	width := layOut(more, s.width())
	buffer, release := borrow(2*width, tileRows)
	defer release()
	blocks := slices.Concat(r.blocks, more)
	eachChunk(slices.Concat(r.inputs, r.scale.ownInputs()), len(r.eta), func(inputs []*Input, start, end int) {
		for from := start; from < end; from += tileRows {
			to := min(from+tileRows, end)
			t := tile{
				x: view(buffer, 0, width, to-from), scratch: view(buffer, width, 2*width, to-from),
				from: from, score: r.score[from:to], curvature: r.curvature[from:to],
			}
			for _, b := range blocks {
				b.fill(t.x, inputs, from-start, to-start)
				if b.Inner {
					b.multiply(t.x, r.index.slope[from:to])
				}
			}
			r.warp.fill(t.x, from, to)
			r.cuts.fill(t.x, from, to)
			r.scale.fill(t.x, inputs[len(r.inputs):], start, from, to)
			if s.absorbed != nil {
				t.levels = r.inputs[s.absorbed.Factors[0].Input].data[from:to]
			}
			visit(t)
		}
	})
}

// approximate builds the normal equations at the current coefficients, and
// returns the log-likelihood there.
func (r *Regression) approximate(likelihood Likelihood, absorbed *block) float64 {
	value := r.logLikelihood(likelihood)
	r.scale.prepare()
	r.accumulate(absorbed)
	return value
}

func (r *Regression) accumulate(absorbed *block) {
	s := newSystem(r.dense(), absorbed)
	if r.index != nil {
		r.differentiateIndex()
	}
	r.eachTile(s, nil, func(t tile) { s.add(t.x, t.scratch, t.score, t.curvature, t.levels) })
	r.warp.amend(s)
	r.cuts.amend(s)
	if r.index != nil {
		s.pinIndex()
	}
	r.scale.amend(s)
	r.system = s
}

// inspect finds the posterior around the current coefficients, without moving them.
func (r *Regression) inspect(likelihood Likelihood) {
	var absorbed *block
	if len(r.wide) > 0 {
		absorbed = r.wide[len(r.wide)-1]
	}
	r.approximate(likelihood, absorbed)
	r.system.solve()
	r.system.measure()
	r.system.restore()
}

func (r *Regression) logLikelihood(likelihood Likelihood) float64 {
	return likelihood(r.eta, r.score, r.curvature) + r.warp.logSlopes() + r.scale.correction()
}

func (r *Regression) penalty() (sum float64) {
	for _, b := range r.all() {
		sum += b.penalty()
	}
	return sum
}

// Step retunes the priors and takes one safeguarded Newton step. It returns the
// evidence: the log-likelihood plus [Regression.Occam].
func (r *Regression) Step(likelihood Likelihood) float64 {
	if len(r.wide) == 0 {
		return r.step(likelihood, nil) + r.Occam()
	}
	// Wide categories take turns to be absorbed, and the others wait.
	var value float64
	r.wideLogDet = 0
	for k, b := range r.wide {
		value = r.step(likelihood, b)
		if k < len(r.wide)-1 {
			for level := range b.width() {
				r.wideLogDet += math.Log(r.system.levelPrecision(level))
			}
		}
	}
	return value + r.Occam()
}

func (r *Regression) step(likelihood Likelihood, absorbed *block) float64 {
	if r.index != nil {
		// A linear approximation would mislead the tuning, so it follows the steps instead.
		for _, b := range r.all() {
			if b.tuned && simd.Sum(b.freedom) > 0 {
				b.retune(r.impartial)
			}
		}
	}
	before, blocks := r.approximate(likelihood, absorbed), r.all()
	start := make([]*block, len(blocks))
	for k, b := range blocks {
		start[k] = &block{term: term{weights: weights{Coefficients: slices.Clone(b.Coefficients)}}}
		start[k].Precisions = b.Precisions
	}
	r.solveAndTune()
	goal := before - 1e-9*math.Abs(before)
	for _, b := range start {
		goal -= b.penalty()
	}
	const attempts = 12
	for attempt := 0; ; attempt++ {
		if r.index != nil && attempt < attempts/2 {
			r.system.solveDamped(r.index.damping)
		}
		r.evaluate()
		after := r.logLikelihood(likelihood)
		improved := after-r.penalty() >= goal
		r.index.adapt(improved)
		if improved || attempt > attempts {
			return after
		}
		for k, b := range blocks {
			simd.Combine(b.Coefficients, 0.5, b.Coefficients, 0.5, start[k].Coefficients)
			if attempt == attempts {
				copy(b.Coefficients, start[k].Coefficients)
			}
		}
	}
}

func (r *Regression) tuned() []*block {
	return slices.DeleteFunc(append(r.dense(), r.system.absorbed), func(b *block) bool { return b == nil || !b.tuned })
}

// retunings bounds how often the priors are retuned on one approximation.
func (r *Regression) retunings() int {
	switch {
	case r.index != nil:
		return 0
	case r.hasty:
		return 1
	}
	return 3
}

func (r *Regression) solveAndTune() {
	s := r.system
	tuned := r.tuned()
	previous := math.Inf(1)
	for sweep := 0; ; sweep++ {
		s.solve()
		s.measure()
		freedom := 0.0
		for _, b := range tuned {
			freedom += simd.Sum(b.freedom)
		}
		if len(tuned) == 0 || sweep == r.retunings() || math.Abs(freedom-previous) < 0.1 {
			return
		}
		previous = freedom
		for _, b := range tuned {
			b.retune(r.impartial)
		}
	}
}
