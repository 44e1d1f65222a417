package causal

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/scm/mechanism"
)

const (
	// MaxGroups limits the groups of an effect, and the levels on its curve.
	MaxGroups = 200
	// curvePoints is the number of doses of a numeric treatment.
	curvePoints = 15
	// mostWholeGroups is how many values a numeric column may have before it is cut into quarters.
	mostWholeGroups = 12
)

// A response gives the outcome under any value of the treatment.
type response interface {
	// means returns the cohort's mean outcome at each value, or NaN where it has too few rows to tell.
	means(ctx context.Context, at []float64, p cohort) ([]statistic, error)
	// quantiles returns those of the study.
	quantiles(ctx context.Context, t float64, p cohort) ([]statistic, error)
	rowMeans(t float64) []float64
}

// A cohort is the rows over which an effect is averaged.
type cohort struct {
	rows      []int     // those that may inform it
	treatedAt *float64  // if set, the average is over those of them with this treatment
	shares    []float64 // each of the study's rows' part in the average; nil if it is over none
}

func (s *study) cohort(member func(row int) bool, treatedAt *float64) cohort {
	shares := s.among(func(i int) bool { return member(i) && (treatedAt == nil || s.treatment.Data[i] == *treatedAt) })
	return cohort{array.Where(len(s.rows), member), treatedAt, shares}
}

// asked returns the cohort that the question averages over, among some members.
func (s *study) asked(member func(row int) bool) cohort {
	if s.OnTreated {
		return s.cohort(member, &s.to)
	}
	return s.cohort(member, nil)
}

func anyRow(int) bool { return true }

func (s *study) everyone() cohort { return s.asked(anyRow) }

// findings gathers what every response can give.
func (s *study) findings(ctx context.Context, r response, assignment mechanism.Conditional) (found *Findings, err error) {
	found = new(Findings)
	everyone := s.everyone()
	if found.Overlap, err = s.overlap(assignment, everyone); err != nil {
		return nil, err
	}
	means, err := r.means(ctx, append([]float64{s.from, s.to}, s.doses...), everyone)
	if err != nil {
		return nil, err
	}
	found.Estimate = s.interval(means[1].minus(means[0]))
	found.MeanFrom, found.MeanTo = new(s.interval(means[0])), new(s.interval(means[1]))
	found.RowEffects = addScaled(r.rowMeans(s.to), -1, r.rowMeans(s.from))
	// The rows share the correction that the average got, so that they agree with it.
	floats.AddConst(found.Value-floats.Dot(found.RowEffects, everyone.shares), found.RowEffects)
	for k, t := range s.doses {
		found.Curve = append(found.Curve, Dose{t, s.treatment.Spell(t), s.interval(means[2+k]), s.interval(means[2+k].minus(means[0]))})
	}
	if found.Groups, err = s.groupEffects(ctx, r); err != nil {
		return nil, err
	}
	found.Quantiles, err = s.quantileEffects(ctx, r, everyone)
	return found, err
}

// A group is the rows whose value lies above low, up to and including high.
type group struct {
	label     string
	low, high float64
}

func (s *study) grouping() mechanism.Column {
	return s.covariates[slices.Index(namesOf(s.covariates), s.By)]
}

// chooseGroups and chooseDoses look at the values before any gap is filled, so that every filling gets the same.
func (s *study) chooseGroups() error {
	if s.By == "" {
		return nil
	}
	by := s.grouping()
	seen := array.SortedObserved(by.Data)
	cuts := slices.Compact(slices.Clone(seen))
	whole := by.IsText() || len(cuts) <= mostWholeGroups
	if !whole {
		cuts = slices.Compact([]float64{seen[len(seen)/4], seen[len(seen)/2], seen[3*len(seen)/4], seen[len(seen)-1]})
	}
	if len(cuts) > MaxGroups {
		return fmt.Errorf("%q has %d levels, and --by takes at most %d; merge some", s.By, len(cuts), MaxGroups)
	}
	low := math.Inf(-1)
	for k, high := range cuts {
		label := fmt.Sprintf("over %.6g, up to %.6g", low, high)
		switch {
		case whole:
			label = by.Spell(high)
		case k == 0:
			label = fmt.Sprintf("up to %.6g", high)
		case k == len(cuts)-1:
			label, high = fmt.Sprintf("over %.6g", low), math.Inf(1)
		}
		s.groups, low = append(s.groups, group{label, low, high}), high
	}
	return nil
}

// chooseDoses spreads the curve over the treatment's levels, or the middle 95% of its values.
func (s *study) chooseDoses() error {
	if !s.Curve {
		return nil
	}
	seen := array.SortedObserved(s.treatment.Data)
	s.doses = slices.Compact(slices.Clone(seen))
	if len(s.doses) > MaxGroups && s.treatment.IsText() {
		return fmt.Errorf("%q has %d levels, and --curve takes at most %d; merge some", s.Treatment, len(s.doses), MaxGroups)
	}
	if s.treatment.Values != nil || len(s.doses) <= curvePoints {
		return nil
	}
	tail := len(seen) / 40
	low, high := seen[tail], seen[len(seen)-1-tail]
	if low == high {
		low, high = seen[0], seen[len(seen)-1]
	}
	// Round doses read better, and a count's must be whole.
	digits := math.Pow10(1 - int(math.Floor(math.Log10((high-low)/curvePoints))))
	if s.treatment.Type == mechanism.Count {
		digits = 1
	}
	s.doses = slices.Compact(array.Of(curvePoints, func(k int) float64 {
		return math.Round((low+(high-low)*float64(k)/(curvePoints-1))*digits) / digits
	}))
	return nil
}

func (s *study) groupEffects(ctx context.Context, r response) (effects []GroupEffect, err error) {
	for _, g := range s.groups {
		values := s.grouping().Data
		p := s.asked(func(i int) bool { return g.low < values[i] && values[i] <= g.high })
		effect := statistic{value: math.NaN()}
		if p.shares != nil {
			means, err := r.means(ctx, []float64{s.from, s.to}, p)
			if err != nil {
				return nil, err
			}
			effect = means[1].minus(means[0])
		}
		if math.IsNaN(effect.value) {
			s.warnf("some groups have too few rows at one of the two treatments, and get no estimate")
		}
		effects = append(effects, GroupEffect{g.label, len(p.rows), s.interval(effect)})
	}
	return effects, nil
}
