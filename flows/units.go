package flows

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/causalflow/causalflow/flows/ad"
	"github.com/causalflow/causalflow/internal/simd"
)

// units hold each column's location and scale, so that the layers see numbers
// near one however the data were measured.
type units struct{ centre, logScale *ad.Param }

func newUnits(columns int) units {
	return units{ad.NewParam(columns, 1, nil).Freeze(), ad.NewParam(columns, 1, nil).Freeze()}
}

// measure takes the columns' means and standard deviations. A constant column keeps a scale of one.
func (u units) measure(columns [][]float64, weights []float64) {
	centre, logScale := make([]float64, len(columns)), make([]float64, len(columns))
	for j, column := range columns {
		mean, deviation := stat.PopMeanStdDev(column, weights)
		centre[j] = mean
		if !constant(column, weights) {
			logScale[j] = math.Log(deviation)
		}
	}
	u.centre.Set(centre)
	u.logScale.Set(logScale)
}

// constant reports whether the rows that have weight all hold the same value.
func constant(column, weights []float64) bool {
	first := -1
	for i, v := range column {
		switch {
		case weights != nil && weights[i] == 0:
		case first < 0:
			first = i
		case v != column[first]:
			return false
		}
	}
	return true
}

// standardiseColumns works in float64, before training in float32 could round away a large offset.
func (u units) standardiseColumns(columns [][]float64) [][]float64 {
	out := make([][]float64, len(columns))
	for j, column := range columns {
		out[j] = make([]float64, len(column))
		simd.ScaleShift(out[j], column, 1, -u.centre.Values()[j])
		simd.ScaleShift(out[j], out[j], math.Exp(-u.logScale.Values()[j]), 0)
	}
	return out
}

func (u units) standardise(x *ad.Tensor) *ad.Tensor {
	if x == nil {
		return nil
	}
	t := x.Tape()
	return x.Sub(t.Param(u.centre)).Mul(t.Param(u.logScale).Neg().Exp())
}

func (u units) restore(x *ad.Tensor) *ad.Tensor {
	t := x.Tape()
	return x.Mul(t.Param(u.logScale).Exp()).Add(t.Param(u.centre))
}

func (u units) logVolume() float64 { return floats.Sum(u.logScale.Values()) }
