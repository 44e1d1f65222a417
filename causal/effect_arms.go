package causal

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/internal/parallel"
	"github.com/causalflow/causalflow/scm/mechanism"
)

const (
	fewestInArm = 3
	// fewestAlone is how many independent outcomes an arm needs for a regression of its own.
	fewestAlone = 40
)

// arms compares the levels of a treatment, doubly robustly: the answer is right
// if either the outcome's regression or the treatment's is.
type arms struct {
	*study
	joint      *regression           // the outcome, given the treatment and the covariates
	assignment mechanism.Conditional // the treatment, given the covariates
	recorded   []float64             // each row's probability of showing its outcome
	levels     map[float64]*arm
	features   []feature
}

// An arm is what is known of one level of the treatment. Each slice has all of the study's rows.
type arm struct {
	chance   []float64 // of getting this level
	expected []float64 // the outcome under it
	// The errors of that, which are zero in the rows of other arms and those with no outcome.
	residuals, heldOut []float64
}

func byArms(ctx context.Context, s *study) (*Findings, error) {
	a, err := fitArms(ctx, s)
	if err != nil {
		return nil, err
	}
	found, err := s.findings(ctx, a, a.assignment)
	if err != nil {
		return nil, err
	}
	found.Method = "doubly robust"
	everyone := s.everyone()
	for _, t := range []float64{s.from, s.to} {
		found.Overlap.Arms = append(found.Overlap.Arms, Arm{s.treatment.Spell(t), s.rowsAt(t), effectiveRows(a.weigh(t, everyone))})
	}
	if len(s.mediators) > 0 {
		if found.Mediation, err = a.mediation(ctx, everyone); err != nil {
			return nil, err
		}
	}
	if s.Necessity {
		found.Causation = a.causation()
	}
	if s.Sensitivity {
		found.Sensitivity = s.sensitivity(a.assignment, a.joint, found.Estimate)
	}
	return found, nil
}

func (s *study) rowsAt(t float64) int {
	return floats.Count(func(x float64) bool { return x == t }, s.treatment.Data)
}

// shows reports whether a row has the level t and an outcome.
func (s *study) shows(t float64, row int) bool {
	return s.treatment.Data[row] == t && !math.IsNaN(s.outcome.Data[row])
}

func fitArms(ctx context.Context, s *study) (*arms, error) {
	a := &arms{study: s, levels: map[float64]*arm{}, features: featuresOf(s.covariates)}
	levels := slices.Compact(slices.Sorted(slices.Values(append([]float64{s.from, s.to}, s.doses...))))
	for _, t := range []float64{s.from, s.to} {
		if err := s.checkArm(t); err != nil {
			return nil, err
		}
	}
	var jointErrors []float64
	err := together(ctx, func() (err error) {
		a.joint, jointErrors, err = s.regressMean(ctx, "outcome", s.outcome, s.outcomeParents())
		return err
	}, func() (err error) {
		if a.assignment, err = s.fitAssignment(ctx); err == nil {
			a.recorded, err = s.fitRecording(ctx)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	for _, t := range levels {
		a.levels[t] = new(arm)
	}
	return a, parallel.For(ctx, len(levels), func(k int) error { return a.fitArm(ctx, levels[k], jointErrors) })
}

func together(ctx context.Context, tasks ...func() error) error {
	return parallel.For(ctx, len(tasks), func(k int) error { return tasks[k]() })
}

func (s *study) checkArm(t float64) error {
	rows := array.Where(len(s.rows), func(i int) bool { return s.shows(t, i) })
	if len(rows) < fewestInArm {
		return fmt.Errorf("too few rows to compare: %d have %s = %s and an outcome", len(rows), s.Treatment, s.treatment.Spell(t))
	}
	if s.unitsIn(rows) < 2 {
		return fmt.Errorf("all rows with %s = %s are in one cluster, so its effect cannot be told from that cluster's luck", s.Treatment, s.treatment.Spell(t))
	}
	return nil
}

// fitAssignment returns the treatment's distribution in each row.
func (s *study) fitAssignment(ctx context.Context) (mechanism.Conditional, error) {
	r, err := s.regress(ctx, "assignment", s.treatment, s.covariates)
	if err != nil {
		return nil, err
	}
	return r.Given(valuesOf(s.covariates), len(s.rows)), nil
}

// fitRecording returns each row's probability of showing its outcome.
func (s *study) fitRecording(ctx context.Context) ([]float64, error) {
	if !hasGaps(s.outcome) {
		return constant(1, len(s.rows)), nil
	}
	shown := mechanism.Column{
		Variable: mechanism.Category(s.Outcome, "missing", "recorded"),
		Data:     array.Of(len(s.rows), func(i int) float64 { return array.Indicator(!math.IsNaN(s.outcome.Data[i])) }),
	}
	r, err := s.regress(ctx, "recording", shown, s.outcomeParents())
	if err != nil {
		return nil, err
	}
	return expected(r.Mechanism, valuesOf(s.outcomeParents()), len(s.rows)), nil
}

// fitArm blends the joint regression, which borrows from the other arms, with
// the arm's own, which is free of them, by how well each predicts held-out rows.
func (a *arms) fitArm(ctx context.Context, t float64, jointErrors []float64) error {
	n, level := len(a.rows), a.levels[t]
	level.chance = chances(a.assignment, t, n)
	level.expected = expected(a.joint.Mechanism, a.treated(t), n)
	level.heldOut = array.Of(n, func(i int) float64 { return jointErrors[i] * array.Indicator(a.shows(t, i)) })
	own := a.outcome
	own.Data = slices.Clone(own.Data)
	for i := range own.Data {
		if !a.shows(t, i) {
			own.Data[i] = math.NaN()
		}
	}
	if len(a.covariates) > 0 && a.standsAlone(own.Data) {
		r, ownErrors, err := a.regressMean(ctx, "arm "+a.treatment.Spell(t), own, a.covariates)
		if err != nil {
			return err
		}
		share := a.stack(level.heldOut, ownErrors)
		level.expected = blend(level.expected, expected(r.Mechanism, valuesOf(a.covariates), n), share)
		level.heldOut = blend(level.heldOut, ownErrors, share)
	}
	level.residuals = residualsOf(own.Data, level.expected)
	return nil
}

// standsAlone reports whether an arm's outcomes are many and varied enough to
// fit, and not so many that the joint regression is theirs already.
func (a *arms) standsAlone(outcomes []float64) bool {
	const fewestOthers, nearlyAll = 10, 0.95
	seen := array.SortedObserved(outcomes)
	units := a.unitsIn(array.Where(len(outcomes), func(i int) bool { return !math.IsNaN(outcomes[i]) }))
	return units >= fewestAlone && float64(len(seen)) < nearlyAll*float64(len(a.joint.rows)) &&
		seen[0] != seen[len(seen)-fewestOthers] && seen[fewestOthers-1] != seen[len(seen)-1]
}

// stack returns the share of the second prediction in the blend with the least squared error.
func (s *study) stack(first, second []float64) float64 {
	var along, length float64
	for i, weight := range s.weights {
		gap := first[i] - second[i]
		along, length = along+weight*gap*first[i], length+weight*gap*gap
	}
	if !(length > 0) {
		return 0
	}
	return min(max(along/length, 0), 1)
}

func blend(first, second []float64, share float64) []float64 {
	return array.Of(len(first), func(i int) float64 { return first[i] + share*(second[i]-first[i]) })
}

// residualsOf returns the values less their predictions, and zero where they are missing.
func residualsOf(values, predictions []float64) []float64 {
	return array.Of(len(values), func(i int) float64 {
		if math.IsNaN(values[i]) {
			return 0
		}
		return values[i] - predictions[i]
	})
}

// inverseWeights make the rows that show level t stand for the population by
// the odds of the treatment. The largest are capped, less so as rows grow, since
// they add more noise than the bias that they remove.
func (a *arms) inverseWeights(t float64, p cohort) []float64 {
	const least = 1e-9
	n := len(a.rows)
	reach := constant(1, n)
	if p.treatedAt != nil {
		reach = a.levels[*p.treatedAt].chance
	}
	odds := make([]float64, n)
	rows := slices.DeleteFunc(slices.Clone(p.rows), func(i int) bool { return !a.shows(t, i) })
	for _, i := range rows {
		odds[i] = max(reach[i], least) / max(a.levels[t].chance[i]*a.recorded[i], least)
	}
	size := min(float64(len(rows)), effectiveRows(p.shares))
	limit := floats.Sum(odds) * max(0.5/math.Sqrt(size), 2/float64(len(rows)))
	return normalised(array.Of(n, func(i int) float64 { return a.weights[i] * min(odds[i], limit) }))
}

// weigh returns weights under which the rows that show level t match the
// population in every covariate, and in the expected outcome.
func (a *arms) weigh(t float64, p cohort) []float64 {
	features := append([]feature{{a.levels[t].expected, 1}}, a.features...)
	return newBalancer(a.inverseWeights(t, p), features).reach(weightedMeans(features, p.shares))
}

func (a *arms) mean(t float64, p cohort) statistic {
	if !a.informs(t, p) {
		return statistic{value: math.NaN()}
	}
	level, weights := a.levels[t], a.weigh(t, p)
	mean := corrected(level.expected, p.shares, weights, level.residuals, level.heldOut)
	if values := a.outcome.Values; len(values) == 2 {
		// An arm with no events shows no error, so each is given that of one event more.
		row := floats.MaxIdx(weights)
		mean.influence[row] = math.Hypot(mean.influence[row], (values[1]-values[0])/effectiveRows(weights))
	}
	return mean
}

func (a *arms) informs(t float64, p cohort) bool {
	return len(array.Where(len(p.rows), func(k int) bool { return a.shows(t, p.rows[k]) })) >= fewestInArm
}

func (a *arms) means(_ context.Context, at []float64, p cohort) ([]statistic, error) {
	means := make([]statistic, len(at))
	for k, t := range at {
		means[k] = a.mean(t, p)
	}
	return means, nil
}

func (a *arms) rowMeans(t float64) []float64 { return a.levels[t].expected }

func (a *arms) quantiles(_ context.Context, t float64, p cohort) ([]statistic, error) {
	n := len(a.rows)
	given := a.joint.Given(a.treated(t), n)
	noise := noiseFor(a.joint, drawsFor(n, quantileDraws), n, rand.New(rand.NewPCG(a.Seed, noiseStream)))
	draws := array.Zeros(len(noise), n)
	for d := range draws {
		given.Generate(draws[d], noise[d])
	}
	return sample{draws, p.shares, a.weigh(t, p), a.outcome.Data}.quantiles(a.study), nil
}
