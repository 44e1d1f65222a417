package causal

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/causalflow/causalflow/internal/array"
)

// A stratum is the rows that got one treatment, with their chance of the outcome under each of the two.
type stratum struct {
	from, to statistic
	// caused is the share that has the outcome at To and not at From.
	caused statistic
	bounds Interval
}

func (a *arms) stratum(p cohort) stratum {
	s := stratum{from: a.mean(a.from, p), to: a.mean(a.to, p)}
	// The net effect falls short of the share caused by the share prevented.
	from, to := a.rowMeans(a.from), a.rowMeans(a.to)
	s.caused = s.to.minus(s.from)
	s.caused.value += floats.Dot(p.shares, array.Of(len(from), func(i int) float64 { return max(from[i]-to[i], 0) }))
	without, with := confine(s.from.value, 0, 1), confine(s.to.value, 0, 1)
	s.bounds = Interval{max(with-without, 0), min(with, 1-without)}
	return s
}

// causation takes the bounds within each arm, which is what joining
// observational to experimental probabilities comes to.
func (a *arms) causation() *Causation {
	treated, untreated := a.stratum(a.cohort(anyRow, &a.to)), a.stratum(a.cohort(anyRow, &a.from))
	one := statistic{value: 1}
	whole := a.stratum(a.everyone())
	if !a.OnTreated && len(a.treatment.Values) == 2 {
		share := floats.Dot(a.everyone().shares, array.Of(len(a.rows), func(i int) float64 { return array.Indicator(a.treatment.Data[i] == a.to) }))
		whole.bounds.Low = share*treated.bounds.Low + (1-share)*untreated.bounds.Low
		whole.bounds.High = share*treated.bounds.High + (1-share)*untreated.bounds.High
	}
	return &Causation{
		Necessity:   a.probability(treated, treated.to),
		Sufficiency: a.probability(untreated, one.minus(untreated.from)),
		Both:        a.probability(whole, one),
	}
}

// probability is the share caused among the rows that could have been.
func (a *arms) probability(s stratum, eligible statistic) Probability {
	const none = 1e-6
	if eligible.value < none {
		return Probability{a.interval(statistic{value: math.NaN()}), Interval{0, 1}}
	}
	bounds := Interval{min(s.bounds.Low/eligible.value, 1), min(s.bounds.High/eligible.value, 1)}
	share := s.caused.over(eligible)
	share.value = confine(share.value, bounds.Low, bounds.High)
	e := a.interval(share)
	e.Low, e.High = max(e.Low, 0), min(e.High, 1)
	return Probability{e, bounds}
}

func confine(x, low, high float64) float64 { return min(max(x, low), high) }
