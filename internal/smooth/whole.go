package smooth

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/causalflow/causalflow/internal/simd"
)

// A Whole is a distribution on 0, 1, 2, … given some inputs: a [Ladder] or a
// [NegativeBinomial]. It never changes once made.
type Whole interface {
	Given(columns [][]float64, rows int) Steps
	// Redraw returns a draw from the posterior.
	Redraw(rng *rand.Rand) Whole
	// Refit fits the coefficients to other rows, and returns the evidence too.
	Refit(ctx context.Context, y []float64, columns [][]float64, weights []float64) (Whole, float64, error)
	String() string
}

// Steps are a [Whole] at the inputs of some rows.
type Steps interface {
	// Bounds sets low and high to the log-odds of a value below y, and of one up to y.
	Bounds(low, high, y []float64)
	// FromNormal sets y to the values that standard normal noises produce.
	FromNormal(y, z []float64)
	// Mean sets out to the expectation of values[y], or of y if values is nil.
	Mean(out, values []float64)
}

// largestWhole keeps counts where a float64 holds every one of them.
const largestWhole = 1e15

// FitOrdinal learns the distribution of y, which runs from 0 to levels-1, and
// returns it with its evidence. Of the options it reads the terms and the weights.
func FitOrdinal(ctx context.Context, y []float64, levels int, inputs []*Input, opts Options) (Whole, float64, error) {
	return contest(ctx, newSample(y, inputs, opts.Weights), func(s sample) []contender {
		var logit contender
		knots := s.knots(levels - 1)
		if levels == 2 {
			logit = newLogisticFit(s, opts)
		} else {
			logit = newLadderFit(s, levels-1, knots, false, opts)
		}
		if len(inputs) == 0 && levels <= 3 { // the link can make no difference
			return []contender{logit}
		}
		return []contender{logit, newLadderFit(s, levels-1, knots, true, opts)}
	})
}

// FitCount is [FitOrdinal] for numbers with no upper limit. If truncated, they
// are what is left of counts of one or more after taking away one.
func FitCount(ctx context.Context, y []float64, truncated bool, inputs []*Input, opts Options) (Whole, float64, error) {
	return contest(ctx, newSample(y, inputs, opts.Weights), func(s sample) []contender {
		var field []contender
		if floats.Max(y) < largestMean {
			field = append(field, newCountFit(s, truncated, opts))
		}
		knots := s.knots(0)
		return append(field, newLadderFit(s, 0, knots, false, opts), newLadderFit(s, 0, knots, true, opts))
	})
}

// A contender is one model of whole numbers while it is being fitted.
type contender interface {
	// sweep updates each part once, and returns the evidence.
	sweep() float64
	// revise reports whether the terms changed, and what evidence new ones promise.
	revise() (changed bool, promise float64)
	// move takes the fit to other rows.
	move(s sample)
	freeze() Whole
}

// converge sweeps until the evidence changes by less than the tolerance, and returns it.
func converge(ctx context.Context, sweep func() float64, tolerance float64) (float64, error) {
	evidence := math.Inf(-1)
	for range mostSteps {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		previous := evidence
		evidence = sweep()
		if math.Abs(evidence-previous) < tolerance {
			break
		}
	}
	return evidence, nil
}

// contest finishes the contender with the most evidence. Like a continuous
// model, it is chosen on one sample of a long table, and its terms on a larger one.
func contest(ctx context.Context, all sample, enter func(sample) []contender) (Whole, float64, error) {
	all = all.tallied()
	s := all.thinned(raceRows)
	winner, err := heat(ctx, enter(s), s, mostRevisals)
	if err != nil {
		return nil, 0, err
	}
	if larger := all.thinned(revisalRows); len(larger.y) > len(s.y) {
		s = larger
		winner.move(s)
		if _, err := heat(ctx, []contender{winner}, s, 4); err != nil {
			return nil, 0, err
		}
	}
	if len(all.y) > len(s.y) {
		winner.move(all)
	}
	return finish(ctx, winner, all)
}

// heat fits and revises the contenders a round at a time, drops each once it
// has no hope, and returns the best. Ties go to the first.
func heat(ctx context.Context, contenders []contender, s sample, rounds int) (contender, error) {
	type entry struct {
		contender
		standing, hope float64
		finished       bool
	}
	var field []*entry
	for _, c := range contenders {
		field = append(field, &entry{contender: c})
	}
	for round := 0; len(field) > 1 || !field[0].finished; round++ {
		for _, e := range field {
			if e.finished {
				continue
			}
			standing, err := converge(ctx, e.sweep, 0.5+s.total/1e4)
			if err != nil {
				return nil, err
			}
			e.standing, e.hope, e.finished = standing, standing, true
			if round == rounds {
				continue
			}
			if changed, promise := e.revise(); changed {
				e.hope, e.finished = standing+2*promise+3, false
			}
		}
		leader := slices.MaxFunc(field, func(a, b *entry) int { return cmp.Compare(a.standing, b.standing) })
		field = slices.DeleteFunc(field, func(e *entry) bool { return e != leader && (round >= longestHeat || !(e.hope > leader.standing)) })
	}
	return field[0].contender, nil
}

// longestHeat is the number of revisions after which only the leader goes on.
const longestHeat = 4

func finish(ctx context.Context, c contender, s sample) (Whole, float64, error) {
	evidence, err := converge(ctx, c.sweep, settled+float64(len(s.y))/2e4)
	if err != nil {
		return nil, 0, err
	}
	return c.freeze(), evidence, nil
}

// tallied merges the equal rows of a sample with no inputs.
func (s sample) tallied() sample {
	if len(s.inputs) > 0 {
		return s
	}
	totals := map[float64]float64{}
	for i, v := range s.y {
		totals[v] += s.weights[i]
	}
	var y, weights []float64
	for v := range totals {
		y = append(y, v)
	}
	slices.Sort(y)
	for _, v := range y {
		weights = append(weights, totals[v])
	}
	return newSample(y, nil, weights)
}

// share returns the part of the rows whose response is v.
func (s sample) share(v float64) (share float64) {
	for i, y := range s.y {
		if y == v {
			share += s.weights[i]
		}
	}
	return share / s.total
}

// A guarded regression keeps a finite answer where its inputs separate the
// values perfectly. Much as under Jeffreys's prior, a row at either end of the
// scale also counts a little against itself, by its leverage: a group of rows
// that are all zero gains less than one imaginary row that is not.
type guarded struct {
	sample
	location *Regression
	guard    []float64
	// imagined is the imaginary rows' share of the last log-likelihood.
	imagined float64
}

func newGuarded(s sample, location *Regression) guarded {
	g := guarded{sample: s, location: location, guard: make([]float64, len(s.y))}
	simd.ScaleShift(g.guard, s.weights, float64(len(s.inputs)+1)/s.total, 0)
	return g
}

func (g *guarded) move(s sample) {
	g.location.bind(s.inputs, len(s.y))
	*g = newGuarded(s, g.location)
}

// step moves the regression, and returns the evidence of the real rows.
func (g *guarded) step(likelihood Likelihood) float64 {
	if g.location.system != nil && len(g.inputs) > 0 && len(g.y) <= chunkRows {
		leverages := make([]float64, len(g.y))
		g.location.leverages(leverages)
		// Terms that are shrunk already need no more than a few rows between them.
		simd.Combine(g.guard, 0.25, g.guard, 0.75*min(1, float64(2*len(g.inputs)+1)/simd.Sum(leverages)), leverages)
	}
	return g.location.Step(likelihood) - g.imagined
}

// guardCurvature is that of an imaginary row with the given slope and cost. The
// true one vanishes far out, where the row pulls hardest, and steps would overshoot.
func guardCurvature(slope, cost float64) float64 { return slope / (1 + 2*cost) }

// against returns the weight of the guard for rows whose value has the given
// share. It pulls toward the overall rate, which the constant alone pulls toward a half.
func (g *guarded) against(share float64) float64 {
	return 1 - share + (share-0.5)/float64(len(g.inputs)+1)
}

func (g *guarded) reviseLocation(likelihood Likelihood) (bool, float64) {
	changed := g.location.Revise(likelihood)
	if changed {
		g.location.system = nil // it no longer matches the terms
	}
	return changed, g.location.promise
}

// fewestEvents is the least number of unusual rows that can support a slope for every input.
const fewestEvents = 6

// termsFor returns the terms for a response with the given number of unusual rows.
func termsFor(events float64, opts Options) Terms {
	return Terms{Curves: opts.Curves, Interactions: opts.Interactions, Sparse: events < fewestEvents}
}

// evalFinite evaluates a predictor within limits, however far it is extrapolated.
func evalFinite(out []float64, p *Predictor, columns [][]float64, low, high float64) []float64 {
	p.Eval(out, columns)
	for i, v := range out {
		if !(v > low) {
			out[i] = low
		} else if v > high {
			out[i] = high
		}
	}
	return out
}
