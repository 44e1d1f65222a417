package causal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/causalflow/causalflow/scm"
	"github.com/causalflow/causalflow/scm/dag"
	"github.com/causalflow/causalflow/scm/mechanism"
	"github.com/causalflow/causalflow/scm/table"
)

// EffectOptions state a question for [Effect]. Apart from Treatment and
// Outcome, the zero value gives the defaults.
type EffectOptions struct {
	Treatment, Outcome string
	// From and To are the treatment's values to compare, spelled as in the
	// table. A two-level treatment needs neither, and nor does a Curve.
	From, To string
	// OutcomeLevel asks for the effect on the probability of that level. For an
	// outcome of text it defaults to the last.
	OutcomeLevel string
	// AdjustFor stands in for a graph: it names every common cause, and nothing
	// that the treatment affects. With neither, the treatment counts as randomised.
	AdjustFor []string

	// OnTreated averages over the rows whose treatment is To, and not over all.
	OnTreated bool
	// By adds the effect at each level of a column, or in each quarter of its range.
	By string
	// Curve adds the mean outcome across the treatment's values.
	Curve bool
	// Quantiles adds the effect on these quantiles of the outcome, each between 0 and 1.
	Quantiles []float64
	// Mediators splits the effect into what passes through them and the rest.
	Mediators []string
	// Necessity adds the probabilities of necessity and sufficiency.
	Necessity bool
	// Sensitivity adds the effect under each degree of hidden confounding.
	Sensitivity bool

	// Cluster names a column whose equal values mark rows that are not independent.
	Cluster string
	// Level is the coverage of the intervals; zero means 0.95.
	Level float64
	// Extrapolate answers even where the data hold nothing to compare.
	Extrapolate bool

	// Options apply to every regression: among them Weights, Intervened, Types and Seed.
	// The default Family is [mechanism.Smooth], since a network adds little to a mean.
	scm.Options
}

// Effect estimates how the mean outcome would differ between two values of the
// treatment. The graph says what to adjust for; it may be nil, and then
// opts.AdjustFor does. A question that the graph leaves unanswerable gets a
// [*dag.UnidentifiedError].
func Effect(ctx context.Context, data *table.Table, graph *dag.Graph, opts EffectOptions) (*EffectResult, error) {
	opts.Level, opts.Family = cmp.Or(opts.Level, 0.95), cmp.Or(opts.Family, mechanism.Smooth)
	if err := opts.check(graph); err != nil {
		return nil, err
	}
	names := slices.Concat([]string{opts.Treatment, opts.Outcome}, opts.AdjustFor, opts.Mediators)
	if graph != nil {
		names = graph.Nodes()
	}
	s, err := newStudy(data.Answering(names), graph, opts)
	if err != nil {
		return nil, err
	}
	estimate, err := s.estimator()
	if err != nil {
		return nil, err
	}
	found, err := s.throughGaps(ctx, estimate)
	if err != nil {
		return nil, err
	}
	return s.result(found), nil
}

func (o EffectOptions) check(graph *dag.Graph) error {
	switch {
	case o.Treatment == "" || o.Outcome == "":
		return errors.New("an effect needs a treatment and an outcome")
	case graph != nil && len(o.AdjustFor) > 0:
		return errors.New("give either a graph or the variables to adjust for, not both")
	case !(o.Level > 0 && o.Level < 1):
		return fmt.Errorf("the level of an interval lies between 0 and 1, such as 0.95, and cannot be %g", o.Level)
	case slices.ContainsFunc(o.Quantiles, func(p float64) bool { return !(p > 0 && p < 1) }):
		return fmt.Errorf("quantiles lie between 0 and 1, such as 0.5 for the median, and cannot be %v", o.Quantiles)
	}
	return nil
}

// An estimator answers a study along one route.
type estimator func(ctx context.Context, s *study) (*Findings, error)

// estimator picks the method for the study's route, and refuses what that route cannot give.
func (s *study) estimator() (estimator, error) {
	if s.id.Route == dag.NoEffect {
		return noEffect, nil
	}
	if err := s.checkRequests(); err != nil {
		return nil, err
	}
	switch {
	case s.id.Route == dag.Instrumental:
		return byInstrument, nil
	case s.id.Route == scm.ByExperiment:
		return byExperiment, nil
	case s.adjusts() && s.hasArms():
		return byArms, nil
	case s.adjusts() && len(s.mediators) == 0:
		return byDose, nil
	}
	return byChain, nil
}

// hasArms reports whether the treatment's values are levels to compare, with no curve through them.
func (s *study) hasArms() bool { return len(s.treatment.Values) == 2 || s.treatment.IsText() }

func (s *study) checkRequests() error {
	switch twoOutcomes := s.OutcomeLevel != ""; {
	case !s.adjusts() && (len(s.Mediators) > 0 || s.Necessity || s.Sensitivity):
		return fmt.Errorf("--mediator, --necessity and --sensitivity need an effect that adjustment identifies, and this one's route is the %s", s.id.Route)
	case s.Necessity && !s.hasArms():
		return fmt.Errorf("--necessity compares two levels, and %q is a number; to treat its values as levels, pass --type '%[1]s=unordered'", s.Treatment)
	case s.Necessity && !twoOutcomes:
		return fmt.Errorf("--necessity needs an outcome that happens or not; %q takes %s", s.Outcome, s.outcome.Domain())
	case s.Sensitivity && s.treatment.Type == mechanism.Unordered:
		return fmt.Errorf("--sensitivity needs a treatment with one noise, and the levels of %q have no order; keep only the rows of two of them", s.Treatment)
	case len(s.Quantiles) > 0 && (twoOutcomes || len(s.outcome.Values) == 2):
		return fmt.Errorf("a probability has no quantiles, and the effect on %q is on one; leave out --quantiles", s.Outcome)
	case s.OnTreated && s.rowsAt(s.to) < fewestInArm:
		return fmt.Errorf("--on-treated averages over the rows with %s = %s, and there are next to none", s.Treatment, s.treatment.Spell(s.to))
	}
	return nil
}

// answer runs the estimator on an outcome of numbers, or on each level of one of text.
func (s *study) answer(ctx context.Context, estimate estimator) (*Findings, error) {
	if s.OutcomeLevel == "" {
		return estimate(ctx, s)
	}
	found, err := estimate(ctx, s.atLevel(s.OutcomeLevel))
	if levels := len(s.outcome.Levels); err != nil || levels <= 2 || levels > mostLevelsShown {
		return found, err
	}
	plain := *s
	plain.doses, plain.groups, plain.Necessity, plain.Sensitivity = nil, nil, false, false
	for _, level := range s.outcome.Levels {
		share := found
		if level != s.OutcomeLevel {
			if share, err = estimate(ctx, plain.atLevel(level)); err != nil {
				return nil, err
			}
		}
		found.Shares = append(found.Shares, ShareEffect{level, share.Estimate})
	}
	return found, nil
}

func noEffect(_ context.Context, s *study) (*Findings, error) {
	s.warnf("the graph has no chain of causes from %q to %q, so the effect is zero by assumption and the data were not consulted",
		s.treatment.Name, s.outcome.Name)
	return &Findings{Method: "read from the graph", RowEffects: make([]float64, len(s.rows))}, nil
}
