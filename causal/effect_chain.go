package causal

import (
	"context"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/internal/parallel"
	"github.com/causalflow/causalflow/scm/mechanism"
)

const (
	// The number of other fits behind an interval that rests on the model wholly, or only for a curve's shape.
	chainRedraws, shapeRedraws = 200, 60
	// redrawnRows is enough rows to see how those fits differ.
	redrawnRows = 256
	// mediatorDraws and redrawnDraws are about how many mediators are simulated for a value and for its error.
	mediatorDraws = 1 << 16
	redrawnDraws  = 1 << 10
)

// A chain simulates the mediators in turn and then the outcome, each from a
// regression on the treatment, the covariates and the mediators before it.
type chain struct {
	*study
	fitted []mechanism.Mechanism
	others [][]mechanism.Mechanism // redrawn
	// confounded marks the links that share a hidden cause with the treatment. They
	// get each row's own treatment, which stands in for that cause.
	confounded []bool
}

// fitChain also returns the outcome's held-out errors.
func fitChain(ctx context.Context, s *study, redraws int) (c *chain, heldOut []float64, err error) {
	links := append(slices.Clone(s.mediators), s.outcome)
	regressions := make([]*regression, len(links))
	err = parallel.For(ctx, len(links), func(j int) (err error) {
		if parents := slices.Concat(s.outcomeParents(), links[:j]); j < len(s.mediators) {
			regressions[j], err = s.regress(ctx, "chain", links[j], parents)
		} else {
			regressions[j], heldOut, err = s.regressMean(ctx, "chain", links[j], parents)
		}
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	c = &chain{study: s, others: make([][]mechanism.Mechanism, max(redraws/s.fillings, 2*folds))}
	for j, r := range regressions {
		c.fitted, c.confounded = append(c.fitted, r.Mechanism), append(c.confounded, slices.Contains(s.confounded, links[j].Name))
	}
	return c, heldOut, parallel.For(ctx, len(c.others), func(k int) (err error) {
		c.others[k], err = s.redrawn(ctx, regressions, k)
		return err
	})
}

// byChain serves the front door, and the mediators of a numeric treatment.
func byChain(ctx context.Context, s *study) (*Findings, error) {
	c, _, err := fitChain(ctx, s, chainRedraws)
	if err != nil {
		return nil, err
	}
	assignment, err := s.fitAssignment(ctx)
	if err != nil {
		return nil, err
	}
	found, err := s.findings(ctx, c, assignment)
	if err != nil {
		return nil, err
	}
	found.Method = "g-formula"
	if !s.adjusts() {
		found.Method = "front-door formula"
		return found, nil
	}
	means, err := c.meansUnder(ctx, []setting{{s.from, s.from}, {s.from, s.to}, {s.to, s.to}}, s.everyone())
	if err != nil {
		return nil, err
	}
	found.Mediation = s.mediate(means[0], means[1], means[2])
	if s.Sensitivity {
		total, err := s.regress(ctx, "outcome", s.outcome, s.outcomeParents())
		if err != nil {
			return nil, err
		}
		found.Sensitivity = s.sensitivity(assignment, total, found.Estimate)
	}
	return found, nil
}

// A setting is the treatment that the mediators get, and the one that the outcome gets.
type setting struct{ mediators, outcome float64 }

// A run is some rows with the noise for simulating them, which every setting and fit shares.
type run struct {
	confounded []bool
	rows       int
	given      [][]float64     // the treatment and the covariates
	noise      [][][][]float64 // noise[link][draw][k][row]
}

func (c *chain) newRun(rows []int, draws int) run {
	rng := rand.New(rand.NewPCG(c.Seed, noiseStream))
	r := run{confounded: c.confounded, rows: len(rows), given: valuesOf(pickColumns(c.outcomeParents(), rows))}
	for _, m := range c.fitted {
		r.noise = append(r.noise, noiseFor(m, draws, len(rows), rng))
	}
	return r
}

// each visits the outcome's distribution under each draw of the mediators, with a draw of its noise.
func (r run) each(links []mechanism.Mechanism, at setting, visit func(outcome mechanism.Conditional, noise [][]float64)) {
	last := len(links) - 1
	given := func(j int, mediators [][]float64) mechanism.Conditional {
		parents := slices.Concat(r.given, mediators)
		switch {
		case r.confounded[j]:
		case j == last:
			parents[0] = constant(at.outcome, r.rows)
		default:
			parents[0] = constant(at.mediators, r.rows)
		}
		return links[j].Given(parents, r.rows)
	}
	first := given(0, nil)
	for d, noise := range r.noise[last] {
		link, mediators := first, make([][]float64, last)
		for j := range mediators {
			mediators[j] = make([]float64, r.rows)
			link.Generate(mediators[j], r.noise[j][d])
			link = given(j+1, mediators[:j+1])
		}
		visit(link, noise)
	}
}

func (r run) means(links []mechanism.Mechanism, at setting) []float64 {
	means, part := make([]float64, r.rows), make([]float64, r.rows)
	r.each(links, at, func(outcome mechanism.Conditional, _ [][]float64) {
		outcome.Mean(part)
		floats.AddScaled(means, 1/float64(len(r.noise[0])), part)
	})
	return means
}

func (r run) draws(links []mechanism.Mechanism, at setting) (draws [][]float64) {
	r.each(links, at, func(outcome mechanism.Conditional, noise [][]float64) {
		y := make([]float64, r.rows)
		outcome.Generate(y, noise)
		draws = append(draws, y)
	})
	return draws
}

// probe returns a run over a few of the rows that a cohort averages, with their shares.
func (c *chain) probe(p cohort) (run, []float64) {
	rows := thinned(array.Where(len(p.shares), func(i int) bool { return p.shares[i] > 0 }), redrawnRows)
	return c.newRun(rows, drawsFor(len(rows), redrawnDraws)), normalised(array.Pick(p.shares, rows))
}

// vary gives the statistics their values under each of the other fits.
func (c *chain) vary(ctx context.Context, statistics []statistic, values func(links []mechanism.Mechanism) []float64) error {
	for k := range statistics {
		statistics[k].redrawn = make([]float64, len(c.others))
	}
	return parallel.For(ctx, len(c.others), func(d int) error {
		for k, value := range values(c.others[d]) {
			statistics[k].redrawn[d] = value
		}
		return nil
	})
}

func (c *chain) wholeRun(budget int) run {
	return c.newRun(array.Span(0, len(c.rows)), drawsFor(len(c.rows), budget))
}

func (c *chain) meansUnder(ctx context.Context, settings []setting, p cohort) ([]statistic, error) {
	means := make([]statistic, len(settings))
	whole := c.wholeRun(mediatorDraws)
	if err := parallel.For(ctx, len(settings), func(k int) error {
		means[k] = average(whole.means(c.fitted, settings[k]), p.shares)
		return nil
	}); err != nil {
		return nil, err
	}
	probe, shares := c.probe(p)
	return means, c.vary(ctx, means, func(links []mechanism.Mechanism) []float64 {
		return array.Of(len(settings), func(k int) float64 { return floats.Dot(probe.means(links, settings[k]), shares) })
	})
}

func (c *chain) means(ctx context.Context, at []float64, p cohort) ([]statistic, error) {
	settings := make([]setting, len(at))
	for k, t := range at {
		settings[k] = setting{t, t}
	}
	return c.meansUnder(ctx, settings, p)
}

func (c *chain) rowMeans(t float64) []float64 {
	return c.wholeRun(mediatorDraws).means(c.fitted, setting{t, t})
}

func (c *chain) quantiles(ctx context.Context, t float64, p cohort) ([]statistic, error) {
	found := sample{draws: c.wholeRun(mediatorDraws).draws(c.fitted, setting{t, t}), shares: p.shares}.quantiles(c.study)
	probe, shares := c.probe(p)
	return found, c.vary(ctx, found, func(links []mechanism.Mechanism) []float64 {
		quantile := sample{draws: probe.draws(links, setting{t, t}), shares: shares}.quantileFunction()
		return array.Of(len(found), func(k int) float64 { return quantile(c.Quantiles[k]) })
	})
}
