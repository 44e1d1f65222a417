package causal

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/internal/normal"
	"github.com/causalflow/causalflow/internal/parallel"
	"github.com/causalflow/causalflow/scm/mechanism"
)

const (
	folds = 5
	// foldedRows is the size past which a row hardly moves its own prediction.
	foldedRows = 20_000
)

// Each use of chance has a stream of its own.
const (
	foldStream = (iota + 1) << 32
	redrawStream
	noiseStream
	imputeStream
)

// A regression is a mechanism fitted to some of a study's rows.
type regression struct {
	mechanism.Mechanism
	purpose string
	rows    []int
	child   mechanism.Column   // in those rows
	parents []mechanism.Column // likewise
	options mechanism.Options
}

// regress fits the child in the rows where it is not missing. An earlier pass's
// fit for the same purpose lends its structure.
func (s *study) regress(ctx context.Context, purpose string, child mechanism.Column, parents []mechanism.Column) (r *regression, err error) {
	r = &regression{rows: array.Where(len(child.Data), func(i int) bool { return !math.IsNaN(child.Data[i]) })}
	columns := pickColumns(append([]mechanism.Column{child}, parents...), r.rows)
	r.child, r.parents = columns[0], columns[1:]
	r.purpose = purpose + "\x00" + child.Name + "\x00" + s.OutcomeLevel
	s.notes.Lock()
	r.options = mechanism.Options{Family: cmp.Or(s.Families[child.Name], s.Family), Weights: array.Pick(s.weights, r.rows), Seed: s.Seed, Like: s.notes.fits[r.purpose]}
	s.notes.Unlock()
	if err := s.discount(ctx, r); err != nil {
		return nil, err
	}
	if r.Mechanism, err = r.fit(ctx, r.options, false); err != nil {
		return nil, err
	}
	s.remember(r)
	return r, nil
}

func (s *study) remember(r *regression) {
	s.notes.Lock()
	defer s.notes.Unlock()
	if !s.notes.settled {
		s.notes.fits[r.purpose] = r.Mechanism
	}
}

// discount lowers the rows' weights by the design effect of their clusters. A curve
// in a parent that is constant within them would otherwise trace each cluster's luck.
func (s *study) discount(ctx context.Context, r *regression) error {
	if s.clusters == nil {
		return nil
	}
	pilot, err := mechanism.Fit(ctx, r.child, r.parents, mechanism.Options{Family: mechanism.Linear, Weights: r.options.Weights})
	if err != nil {
		return err
	}
	// excess is the share by which the clusters inflate the variance of a mean.
	excess := func(values []float64, centre float64) float64 {
		spread := make([]float64, len(s.rows))
		for k, row := range r.rows {
			spread[row] = values[k] - centre
		}
		sums := s.byUnit(spread)
		return max(floats.Dot(sums, sums)/max(floats.Dot(spread, spread), math.SmallestNonzeroFloat64)-1, 0)
	}
	most, clustering := excess(constant(1, len(r.rows)), 0), 0.0
	for _, parent := range r.parents {
		if len(parent.Values) != 2 && most > 0 {
			clustering = max(clustering, min(excess(parent.Data, stat.Mean(parent.Data, nil))/most, 1))
		}
	}
	errors := residualsOf(r.child.Data, expected(pilot, valuesOf(r.parents), len(r.rows)))
	effect := 1 + clustering*min(excess(errors, 0), most)
	// Enough weight must stay for a refit that leaves some clusters out.
	const leastWorth = 30
	floats.Scale(1/confine(floats.Sum(r.options.Weights)/leastWorth, 1, effect), r.options.Weights)
	return nil
}

// reweighted refits the coefficients with each of the study's rows weighed by a further factor.
func (r *regression) reweighted(ctx context.Context, meanOnly bool, factor func(row int) float64) (mechanism.Mechanism, error) {
	options := r.options
	options.Like = r.Mechanism
	options.Weights = array.Of(len(r.rows), func(k int) float64 { return r.options.Weights[k] * factor(r.rows[k]) })
	return r.fit(ctx, options, meanOnly)
}

// unit returns the number of a row's cluster, or else of the row.
func (s *study) unit(row int) int {
	if s.clusters == nil {
		return row
	}
	return s.clusters[row]
}

// unitsIn counts the clusters that some rows belong to, or else the rows.
func (s *study) unitsIn(rows []int) int {
	if s.clusters == nil {
		return len(rows)
	}
	return len(slices.Compact(slices.Sorted(slices.Values(array.Pick(s.clusters, rows)))))
}

// heldOut returns each fitted row's error under a fit that did not see its
// unit, and zero for the other rows. A row's own fit would flatter it.
func (s *study) heldOut(ctx context.Context, r *regression) ([]float64, error) {
	order := rand.New(rand.NewPCG(s.Seed, foldStream)).Perm(s.units)
	residuals := make([]float64, len(s.rows))
	return residuals, parallel.For(ctx, folds, func(fold int) error {
		left := func(row int) bool { return order[s.unit(row)]%folds == fold }
		blind := r.Mechanism
		if len(r.rows) <= foldedRows || s.clusters != nil {
			// If a fold holds all the variation there is, nothing can be fitted without it.
			if refit, err := r.reweighted(ctx, true, func(row int) float64 { return array.Indicator(!left(row)) }); err == nil {
				blind = refit
			}
		}
		places := array.Where(len(r.rows), func(k int) bool { return left(r.rows[k]) })
		for at, mean := range expected(blind, valuesOf(pickColumns(r.parents, places)), len(places)) {
			residuals[r.rows[places[at]]] = r.child.Data[places[at]] - mean
		}
		return ctx.Err()
	})
}

// redrawn returns the k-th other fit that the data support as well. The
// posterior knows nothing of clusters, of sampling weights or of the noise
// around a least-squares mean, so with those it is a Bayesian bootstrap.
func (s *study) redrawn(ctx context.Context, regressions []*regression, k int) ([]mechanism.Mechanism, error) {
	rng := rand.New(rand.NewPCG(s.Seed, redrawStream|uint64(k)))
	var factors []float64
	if _, plain := regressions[len(regressions)-1].Mechanism.(withMean); plain || s.clusters != nil || s.Weights != "" {
		factors = array.Of(s.units, func(int) float64 { return rng.ExpFloat64() })
	}
	drawn := make([]mechanism.Mechanism, len(regressions))
	for j, r := range regressions {
		if factors == nil {
			drawn[j] = r.Redraw(rng)
			continue
		}
		var err error
		if drawn[j], err = r.reweighted(ctx, len(s.Quantiles) == 0, func(row int) float64 { return factors[s.unit(row)] }); err != nil {
			return nil, err
		}
	}
	return drawn, nil
}

func expected(m mechanism.Mechanism, parents [][]float64, rows int) []float64 {
	if plain, ok := m.(withMean); ok {
		m = plain.mean
	}
	means := make([]float64, rows)
	m.Given(parents, rows).Mean(means)
	return means
}

// chances returns each row's probability of a discrete value.
func chances(c mechanism.Conditional, value float64, rows int) []float64 {
	out := make([]float64, rows)
	c.LogDensity(out, constant(value, rows))
	for i, logarithm := range out {
		out[i] = math.Exp(logarithm)
	}
	return out
}

// drawsFor returns an even number of draws a row that keeps the total near a budget.
func drawsFor(rows, budget int) int { return 2 * min(max(budget/rows/2, 1), 16) }

// stratified returns standard normal noise as noise[draw][row]. A row's draws
// are spread evenly and mirror each other, so they average far better than chance.
func stratified(draws, rows int, rng *rand.Rand) [][]float64 {
	noise, strata := array.Zeros(draws, rows), array.Span(0, draws/2)
	for i := range rows {
		rng.Shuffle(len(strata), func(a, b int) { strata[a], strata[b] = strata[b], strata[a] })
		for d, stratum := range strata {
			z := normal.Quantile((float64(stratum)+rng.Float64())/float64(draws)) * float64(1-2*rng.IntN(2))
			noise[2*d][i], noise[2*d+1][i] = z, -z
		}
	}
	return noise
}

// noiseFor returns stratified noise for a mechanism, as noise[draw][k][row].
func noiseFor(m mechanism.Mechanism, draws, rows int, rng *rand.Rand) [][][]float64 {
	noise := make([][][]float64, draws)
	for range m.Noises() {
		for d, values := range stratified(draws, rows, rng) {
			noise[d] = append(noise[d], values)
		}
	}
	return noise
}

// outcomeParents are the treatment and then the covariates.
func (s *study) outcomeParents() []mechanism.Column {
	return slices.Concat([]mechanism.Column{s.treatment}, s.covariates)
}

// treated returns the values of outcomeParents with the treatment set to t.
func (s *study) treated(t float64) [][]float64 {
	return append([][]float64{constant(t, len(s.rows))}, valuesOf(s.covariates)...)
}
