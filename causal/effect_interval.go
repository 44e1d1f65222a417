package causal

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/causalflow/causalflow/internal/array"
)

// A statistic is a value with what its error is made of, so that sums and
// ratios of statistics carry their errors along.
type statistic struct {
	value float64
	// influence is each row's part of the error.
	influence []float64
	// redrawn is the value under other fits that the data support as well, for the
	// error that influence leaves out. It may be nil.
	redrawn []float64
}

// plus returns a + factor·b.
func (a statistic) plus(factor float64, b statistic) statistic {
	return statistic{a.value + factor*b.value, addScaled(a.influence, factor, b.influence), addScaled(a.redrawn, factor, b.redrawn)}
}

func (a statistic) minus(b statistic) statistic { return a.plus(-1, b) }

func (a statistic) times(factor float64) statistic { return statistic{}.plus(factor, a) }

// over returns a/b, with its error to first order.
func (a statistic) over(b statistic) statistic {
	ratio := a.plus(-a.value/b.value, b).times(1 / b.value)
	ratio.value = a.value / b.value
	return ratio
}

// addScaled returns a + factor·b, where nil stands for zeros.
func addScaled(a []float64, factor float64, b []float64) []float64 {
	if b == nil {
		return a
	}
	sum := make([]float64, len(b))
	copy(sum, a)
	floats.AddScaled(sum, factor, b)
	return sum
}

// average is the mean of the values under weights that sum to one.
func average(values, shares []float64) statistic {
	mean := floats.Dot(values, shares)
	return statistic{value: mean, influence: array.Of(len(values), func(i int) float64 { return shares[i] * (values[i] - mean) })}
}

// byUnit sums the rows' values within each cluster.
func (s *study) byUnit(values []float64) []float64 {
	if s.clusters == nil {
		return values
	}
	sums := make([]float64, s.units)
	for i, value := range values {
		sums[s.clusters[i]] += value
	}
	return sums
}

// interval gives a statistic its limits. Where a few units hold most of the
// variance it is itself uncertain, and Satterthwaite's degrees of freedom allow for that.
func (s *study) interval(x statistic) Estimate {
	var variance, doubt float64
	for _, part := range s.byUnit(x.influence) {
		variance += part * part
		doubt += part * part * part * part / 3
	}
	variance *= float64(s.units) / float64(s.units-1)
	if len(x.redrawn) > 1 {
		spread := stat.Variance(x.redrawn, nil)
		variance += spread
		doubt += spread * spread / float64(min(len(x.redrawn), s.units)-1)
	}
	if variance == 0 {
		return Estimate{x.value, x.value, x.value, 0}
	}
	se := math.Sqrt(variance)
	margin := se * s.critical(min(variance*variance/doubt, float64(s.units-1)))
	return Estimate{x.value, x.value - margin, x.value + margin, se}
}

// critical is the number of standard errors on either side of an interval.
func (s *study) critical(freedom float64) float64 {
	if math.IsNaN(freedom) {
		return freedom
	}
	return distuv.StudentsT{Sigma: 1, Nu: min(max(freedom, 1), 1e6)}.Quantile((1 + s.Level) / 2)
}
