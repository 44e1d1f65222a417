package causal

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/internal/parallel"
	"github.com/causalflow/causalflow/scm"
	"github.com/causalflow/causalflow/scm/dag"
	"github.com/causalflow/causalflow/scm/mechanism"
)

// refits is how many whole fits stand in for the posterior, which knows nothing of clusters or sampling weights.
const refits = 40

// byInstrument gives a curve where the instruments identify one, and otherwise the linear effect.
func byInstrument(ctx context.Context, s *study) (*Findings, error) {
	if s.OnTreated {
		return nil, errors.New("an instrument does not give the effect on the treated, who differ in what is hidden; leave out --on-treated")
	}
	columns := mechanism.InstrumentStudy{Outcome: s.outcome, Treatment: s.treatment, Instruments: s.instruments, Covariates: s.covariates, Clusters: s.clusters}
	in, err := mechanism.FitInstrument(ctx, columns, mechanism.Options{Family: s.Family, Weights: s.weights})
	if err != nil {
		return nil, err
	}
	cause := scm.Cause{Parent: s.Treatment, Route: dag.Instrumental, Instruments: namesOf(s.instruments), Strength: in.Slope.Strength, Limit: in.Limit}
	if cause.Limit != "" {
		return s.linearEffect(in.Slope, cause)
	}
	c, fitted, err := fitConfounded(ctx, s, mechanism.Source{Instrument: in})
	if err != nil {
		return nil, err
	}
	if fitted.Contradicted {
		cause.Limit = mechanism.NoIndependentNoise
		return s.linearEffect(in.Slope, cause)
	}
	return c.findingsBy(ctx, "control function", cause)
}

func (s *study) linearEffect(slope mechanism.Slope, cause scm.Cause) (*Findings, error) {
	if s.By != "" || s.Curve || len(s.Quantiles) > 0 {
		return nil, fmt.Errorf("only the average linear effect of %q is identified, since %s; leave out --by, --curve and --quantiles", s.Treatment, cause.Limit)
	}
	step, critical := s.to-s.from, s.critical(float64(s.units-1))
	ends := []float64{step * slope.At(-critical), step * slope.At(critical)}
	found := &Findings{Estimate: Estimate{step * slope.Estimate, slices.Min(ends), slices.Max(ends), math.Abs(step) * slope.SE}}
	found.Method = "linear effect by two-stage least squares, with an Anderson-Rubin interval"
	s.record(found, cause)
	if slope.Strength <= critical*critical {
		s.warnf("with so weak an instrument the data put no limit on the effect; the interval shown is cut off far beyond any plausible value")
	}
	return found, nil
}

// record notes what the findings rest on.
func (s *study) record(found *Findings, cause scm.Cause) {
	found.Cause = &cause
	for _, warning := range cause.Warnings(s.Outcome) {
		s.warnf("%s", warning)
	}
}

// joinObservations adds to an experiment's rows the complete ones in which nothing was
// set. It leaves the experiment alone for a question that only that can answer.
func (s *study) joinObservations() error {
	if len(s.Mediators) > 0 || s.Necessity || s.Sensitivity || s.OnTreated || !s.adjusts() {
		return nil
	}
	complete := slices.Repeat([]bool{true}, len(s.set))
	for _, name := range append([]string{s.Treatment, s.Outcome}, s.id.Adjust...) {
		column, err := s.data.Column(name)
		if err != nil {
			return err
		}
		codes, _ := column.Categories()
		for i, code := range codes {
			complete[i] = complete[i] && !math.IsNaN(code)
		}
	}
	joined := array.Where(len(s.set), func(i int) bool { return complete[i] && (s.set[i] == "" || s.set[i] == s.Treatment) })
	if len(joined) >= 2*len(s.rows) && !slices.Contains(array.Pick(complete, s.rows), false) {
		s.rows, s.id.Route = joined, scm.ByExperiment
	}
	return nil
}

// byExperiment fits the experiment's rows and the observed ones together.
func byExperiment(ctx context.Context, s *study) (*Findings, error) {
	source := mechanism.Source{Set: make([]bool, len(s.rows))}
	var tried []float64
	for i, row := range s.rows {
		source.Set[i] = s.set[row] == s.Treatment
		if source.Set[i] {
			tried = append(tried, s.treatment.Data[i])
		}
	}
	if tried == nil || slices.Min(tried) == slices.Max(tried) || s.hasArms() && !(slices.Contains(tried, s.from) && slices.Contains(tried, s.to)) {
		return nil, fmt.Errorf("the experiment must try both of the compared values of %q, or two or more values of a number", s.Treatment)
	}
	c, fitted, err := fitConfounded(ctx, s, source)
	if err != nil {
		return nil, err
	}
	cause := scm.Cause{Parent: s.Treatment, Route: scm.ByExperiment, Experiment: scm.Experiment{Rows: len(tried), Low: slices.Min(tried), High: slices.Max(tried)}}
	if !s.hasArms() {
		cause.Limit = fitted.Limits[s.Treatment]
	}
	if min(s.from, s.to) < cause.Experiment.Low || max(s.from, s.to) > cause.Experiment.High {
		s.warnf("%s", cause.Untried())
	}
	return c.findingsBy(ctx, "experiment and observations fitted jointly", cause)
}

// fitConfounded returns a chain of the outcome alone, fitted with the treatment's noise as its source.
func fitConfounded(ctx context.Context, s *study, source mechanism.Source) (*chain, *mechanism.Confounded, error) {
	causes, natural := slices.Concat(s.instruments, s.covariates), s.treatment
	natural.Data = slices.Clone(natural.Data)
	for i, set := range source.Set {
		if set {
			natural.Data[i] = math.NaN()
		}
	}
	first, err := s.regress(ctx, "first stage", natural, causes)
	if err != nil {
		return nil, nil, err
	}
	source.Column, source.Parents = s.treatment, valuesOf(causes)
	fit := func(assignment mechanism.Mechanism, weights []float64) (*mechanism.Confounded, error) {
		source := source
		source.Mechanism = assignment
		opts := mechanism.Options{Family: s.Family, Weights: weights, Seed: s.Seed}
		return mechanism.FitConfounded(ctx, s.outcome, s.outcomeParents(), []mechanism.Source{source}, opts)
	}
	fitted, err := fit(first.Mechanism, s.weights)
	if err != nil {
		return nil, nil, err
	}
	c := &chain{study: s, fitted: []mechanism.Mechanism{fitted.Mechanism}, confounded: []bool{false}, others: make([][]mechanism.Mechanism, chainRedraws)}
	refitted := s.clusters != nil || s.Weights != ""
	if refitted {
		c.others = c.others[:max(refits/s.fillings, 2*folds)]
	}
	return c, fitted, parallel.For(ctx, len(c.others), func(k int) error {
		rng := rand.New(rand.NewPCG(s.Seed, redrawStream|uint64(k)))
		if !refitted {
			c.others[k] = []mechanism.Mechanism{fitted.Mechanism.Redraw(rng)}
			return nil
		}
		factors := array.Of(s.units, func(int) float64 { return rng.ExpFloat64() })
		factor := func(row int) float64 { return factors[s.unit(row)] }
		assignment, err := first.reweighted(ctx, false, factor)
		if err != nil {
			return err
		}
		other, err := fit(assignment, array.Of(len(s.rows), func(i int) float64 { return s.weights[i] * factor(i) }))
		if err == nil {
			c.others[k] = []mechanism.Mechanism{other.Mechanism}
		}
		return err
	})
}

func (c *chain) findingsBy(ctx context.Context, method string, cause scm.Cause) (*Findings, error) {
	assignment, err := c.fitAssignment(ctx)
	if err != nil {
		return nil, err
	}
	found, err := c.findings(ctx, c, assignment)
	if err != nil {
		return nil, err
	}
	found.Method = method
	c.record(found, cause)
	return found, nil
}
