package causal

import (
	"context"
	"math"
	"slices"

	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/scm/mechanism"
)

// mediate splits the effect at the crossed mean: that of the outcome with the
// treatment at To and the mediators as they would be at From.
func (s *study) mediate(from, crossed, to statistic) *Mediation {
	return &Mediation{Direct: s.interval(crossed.minus(from)), Indirect: s.interval(to.minus(crossed))}
}

// mediation needs no model of the mediators. The rows at From, weighted to stand
// for the cohort, show the mediators; the rows at To, weighted to match those,
// correct the outcome's regression.
func (a *arms) mediation(ctx context.Context, p cohort) (*Mediation, error) {
	n := len(a.rows)
	outcome, heldOut, err := a.regressMean(ctx, "mediated", a.outcome, slices.Concat(a.outcomeParents(), a.mediators))
	if err != nil {
		return nil, err
	}
	switched := expected(outcome, append(a.treated(a.to), valuesOf(a.mediators)...), n)

	// What the covariates alone predict of that, among the rows at From.
	shown := mechanism.Column{Variable: mechanism.Variable{Name: a.Outcome, Type: mechanism.Continuous}, Data: slices.Clone(switched)}
	for i, t := range a.treatment.Data {
		if t != a.from {
			shown.Data[i] = math.NaN()
		}
	}
	predicted, heldOutGaps := switched, make([]float64, n)
	if seen := array.SortedObserved(shown.Data); seen[0] < seen[len(seen)-1] {
		nested, heldOut, err := a.regressMean(ctx, "crossed", shown, a.covariates)
		if err != nil {
			return nil, err
		}
		predicted, heldOutGaps = expected(nested, valuesOf(a.covariates), n), heldOut
	}
	untreated, gaps := a.weigh(a.from, p), residualsOf(shown.Data, predicted)
	crossed := corrected(predicted, p.shares, untreated, gaps, heldOutGaps)

	features := slices.Concat([]feature{{switched, 1}}, featuresOf(a.mediators), a.features)
	treated := newBalancer(a.inverseWeights(a.to, p), features).reach(weightedMeans(features, untreated))
	correction := corrected(make([]float64, n), p.shares, treated, residualsOf(a.outcome.Data, switched), heldOut)
	return a.mediate(a.mean(a.from, p), crossed.plus(1, correction), a.mean(a.to, p)), nil
}
