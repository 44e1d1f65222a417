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
	// doubts are terms that were left out, but widen the posterior.
	doubts []*block
	excess []float64 // of each input, as in a block
	// These, where they are not nil, move in the same steps.
	scale     *scaleFit
	warp      *warpFit
	cuts      *cutsFit
	index     *indexFit
	promise   float64      // the evidence that the last revision's new terms should add
	pure      bool         // only the index and the curves of it may grow
	impartial bool         // as in [Options]
	hasty     bool         // the priors are retuned only once a step
	frozen    bool         // the terms and priors stay as they are
	dropped   map[name]int // how often each term has left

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
		r.add(t.thawed())
	}
	for _, t := range p.Doubts {
		r.doubts = append(r.doubts, t.thawed())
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
			evidence = r.Step(likelihood)
			if math.Abs(evidence-previous) < settled {
				break
			}
		}
		if revisal == mostRevisals || !r.Revise(likelihood) {
			return evidence, nil
		}
	}
}
