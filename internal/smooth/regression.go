// Package smooth fits penalised regressions whose structure the data choose.
//
// A [Regression] is a sum of terms in some [Input] columns under any likelihood.
// Each term has a normal prior of its own, tuned by Fellner-Schall updates, and
// enters or leaves by the Laplace approximation to the evidence, so a linear
// truth gives a linear fit. [Fit] builds on it the flow y = h⁻¹(μ(x) + σ(x)·e).
package smooth

import (
	"context"
	"math"
	"slices"

	"github.com/causalflow/causalflow/internal/simd"
)

// A Likelihood returns the log-likelihood of the rows at the predictor's values
// eta. It sets score to the derivative in each row, and curvature to the Fisher
// information or minus the second derivative, never negative. All include the
// rows' weights. Priors expect eta to vary on a scale of roughly one.
type Likelihood func(eta, score, curvature []float64) float64

// Terms says what a regression may hold besides a constant and a linear term,
// or an effect of each level, for each input.
type Terms struct {
	Curves       bool // a smooth function of each input
	Interactions bool // a smooth function of each pair
	// Sparse makes even the linear terms earn their place, and keeps the others
	// coarse: for a predictor that is often constant, such as a scale.
	Sparse bool
	// Logs starts from the logarithms of [Amounts]: for a predictor of a logarithm.
	Logs bool
}

// A Regression is a predictor while it is being fitted. Call [Regression.Fit],
// or interleave [Regression.Step] and [Regression.Revise] with other updates.
type Regression struct {
	inputs []*Input
	terms  Terms
	// blocks start with the constant. Categories with many levels are kept apart.
	blocks, wide []*block
	scale        *scaleFit
	warp         *warpFit
	cuts         *cutsFit
	index        *indexFit
	promise      float64 // the evidence that the last revision's new terms should add
	pure         bool
	hasty        bool         // the priors are retuned only once a step
	frozen       bool         // the terms and priors stay as they are
	dropped      map[name]int // how often each term has left

	eta, score, curvature []float64
	system                *system
	// wideLogDet is the share in the log-determinant of the wide blocks that are not absorbed.
	wideLogDet float64
}

// NewRegression starts a fit with every coefficient at zero.
func NewRegression(inputs []*Input, rows int, terms Terms) *Regression {
	r := newRegression(inputs, rows, terms)
	if !terms.Sparse {
		r.addLinearTerms()
	}
	return r
}

func newRegression(inputs []*Input, rows int, terms Terms) *Regression {
	r := &Regression{terms: terms, blocks: []*block{newBlock(1, vague)}, dropped: map[name]int{}}
	r.bind(inputs, rows)
	return r
}

// Refit starts a fit to other rows from p, whose terms and priors it keeps.
func (p *Predictor) Refit(columns [][]float64, rows int) *Regression {
	r := &Regression{frozen: true}
	inputs := make([]*Input, len(columns))
	for j, column := range columns {
		inputs[j] = newInput(p.Axes[j], column, 0)
	}
	if p.indexed() {
		r.index, r.inputs = new(indexFit), []*Input{newInput(p.Axes[len(columns)], nil, 0)}
	}
	for _, t := range p.Terms {
		r.add((&block{term: t, freedom: make([]float64, len(t.Coefficients))}).clone())
	}
	r.bind(inputs, rows)
	return r
}

// bind moves the fit to other rows of the same inputs.
func (r *Regression) bind(inputs []*Input, rows int) {
	if r.index != nil {
		r.index = newIndexFit(rows)
		inputs = append(slices.Clip(inputs), r.inputs[r.indexInput()])
	}
	r.inputs, r.system = inputs, nil
	r.eta, r.score, r.curvature = make([]float64, rows), make([]float64, rows), make([]float64, rows)
	r.evaluate()
}

func (r *Regression) add(b *block) {
	if b.perLevel() {
		r.wide = append(r.wide, b)
	} else {
		r.blocks = append(r.blocks, b)
	}
}

// dense returns the blocks that have columns in the normal equations.
func (r *Regression) dense() []*block {
	return slices.Concat(r.blocks, r.warp.parts(), r.cuts.parts(), r.scale.parts())
}

func (r *Regression) all() []*block { return append(r.dense(), r.wide...) }

// Fitted returns the predictor's value in each row. The next step overwrites it.
func (r *Regression) Fitted() []float64 { return r.eta }

// Shift adds a constant to the predictor.
func (r *Regression) Shift(by float64) {
	r.blocks[0].Coefficients[0] += by
	simd.ScaleShift(r.eta, r.eta, 1, by)
}

func (r *Regression) evaluate() {
	if r.index != nil {
		r.evaluateIndex()
	}
	r.evaluateTerms(r.eta, r.inputs, false)
	r.warp.addTo(r.eta)
	r.cuts.evaluate()
	r.scale.evaluate()
}

// evaluateTerms sets out to the sum of the inner terms, or of the others.
func (r *Regression) evaluateTerms(out []float64, inputs []*Input, inner bool) {
	axes, terms := make([]*axis, len(inputs)), []term(nil)
	for j, in := range inputs {
		axes[j] = in.axis
	}
	for _, b := range slices.Concat(r.blocks, r.wide) {
		terms = append(terms, b.term)
	}
	s := newSurface(axes, terms, inner)
	eachChunk(inputs, len(out), func(inputs []*Input, from, to int) {
		s.eval(out[from:to], func(j int) []cell { return inputs[j].cells() })
	})
}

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
				b.retune()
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
		if len(tuned) == 0 || r.index != nil || r.hasty && sweep == 1 || sweep == int(tune("sweeps", 3)) || math.Abs(freedom-previous) < 0.1 {
			return
		}
		previous = freedom
		for _, b := range tuned {
			b.retune()
		}
	}
}

// Freedom returns the effective number of coefficients after a step.
func (r *Regression) Freedom() (sum float64) {
	for _, b := range slices.Concat(r.blocks, r.wide, r.warp.parts()) {
		sum += simd.Sum(b.freedom)
	}
	return sum
}

// Occam returns, after a step, what the terms pay for their freedom. It is
// negative, and added to the log-likelihood it gives the log evidence.
func (r *Regression) Occam() float64 {
	occam := -(r.system.logDet + r.wideLogDet) / 2
	for _, b := range r.all() {
		occam += sumLogs(b.Precisions)/2 - b.penalty() - b.cost
	}
	return occam
}

const (
	// settled is the change in evidence below which a fit has converged.
	settled      = 0.1
	mostSteps    = 30
	mostRevisals = 14
)

// Fit alternates steps and revisions until the evidence settles, and returns it.
func (r *Regression) Fit(ctx context.Context, likelihood Likelihood) (float64, error) {
	evidence := math.Inf(-1)
	for revisal := 0; ; revisal++ {
		for range mostSteps {
			if err := ctx.Err(); err != nil {
				return 0, err
			}
			previous := evidence
			if evidence = r.Step(likelihood); math.Abs(evidence-previous) < settled {
				break
			}
		}
		if revisal == mostRevisals || !r.Revise(likelihood) {
			return evidence, nil
		}
	}
}

// leverages sets out, after a step, to each row's share of the freedom.
func (r *Regression) leverages(out []float64) {
	s := r.system
	if len(out) > chunkRows {
		simd.Fill(out, r.Freedom()/float64(len(out)))
		return
	}
	var shared matrix
	if s.absorbed != nil {
		shared = s.levelSpread()
	}
	lower := newMatrix(s.width(), s.width())
	simd.Transpose(lower, s.root)
	r.eachTile(s, nil, func(t tile) {
		sums := out[t.from:][:t.x.Cols]
		clear(sums)
		simd.MatMul(t.scratch, lower, t.x)
		for i, level := range t.levels {
			sums[i] = 1 / s.levelPrecision(int(level))
			for k, value := range shared.Row(int(level)) {
				t.scratch.Row(k)[i] += value
			}
		}
		for k := range t.scratch.Rows {
			simd.MulAdd(sums, t.scratch.Row(k), t.scratch.Row(k), sums)
		}
		simd.Mul(sums, sums, t.curvature)
	})
}

// Predictor returns, after a step, the fit as it stands.
func (r *Regression) Predictor() *Predictor { return r.predictorIn(r) }

// predictorIn takes the posterior from the regression whose steps move r.
func (r *Regression) predictorIn(host *Regression) *Predictor {
	p, used := new(Predictor), make([][]int, len(r.inputs))
	for _, b := range slices.Concat(r.blocks, r.wide) {
		p.Terms = append(p.Terms, term{b.Factors, b.Inner, host.posterior(b)})
		for _, f := range b.Factors {
			used[f.Input] = append(used[f.Input], f.Shapes...)
		}
	}
	for j, in := range r.inputs {
		p.Axes = append(p.Axes, in.keeping(used[j]))
	}
	return p
}

// posterior returns a copy of the block's weights, with their spread.
func (r *Regression) posterior(b *block) weights {
	s, w := r.system, b.clone().weights
	root, first, count := s.root, b.at, min(s.width(), directions)
	if len(r.wide) > 0 {
		count = directions
	}
	if b == s.absorbed {
		root, first = s.levelSpread(), 0
	}
	w.Spread = make([][]float32, b.width())
	for k := range w.Spread {
		w.Spread[k] = make([]float32, count)
		own := s.width() + k
		switch {
		case b == s.absorbed:
			sketch(w.Spread[k], []float64{1 / math.Sqrt(s.levelPrecision(k))}, own)
		case b.perLevel():
			sketch(w.Spread[k], []float64{math.Sqrt((1 - b.freedom[k]) / b.Precisions[k])}, own+1+b.Factors[0].Input)
			continue
		}
		sketch(w.Spread[k], root.Row(first+k), 0)
	}
	return w
}
