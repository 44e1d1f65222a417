package causal

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/internal/simd"
	"github.com/causalflow/causalflow/scm/mechanism"
)

// balancedLevels bounds the levels of a category that are balanced one by one.
const balancedLevels = 40

// A feature is a function of each row whose mean is to be balanced.
type feature struct {
	values []float64
	// slack is about the number of rows' worth of evidence that it takes to balance it halfway.
	slack float64
}

// featuresOf returns each number with its square, and an indicator for each level
// of a category. The more there are, the less a regression can have missed of each.
func featuresOf(columns []mechanism.Column) (features []feature) {
	const squareSlack = 4
	for _, column := range columns {
		if column.Type == mechanism.Unordered {
			features = append(features, levelFeatures(column)...)
			continue
		}
		features = append(features, feature{column.Data, 1})
		if len(column.Values) != 2 {
			features = append(features, feature{squaresAround(stat.Mean(column.Data, nil), column.Data), squareSlack})
		}
	}
	for j := range features {
		features[j].slack *= float64(len(features)) / 2
	}
	return features
}

func levelFeatures(column mechanism.Column) (features []feature) {
	counts, levels := make([]int, len(column.Values)), array.Span(0, len(column.Values))
	for _, code := range column.Data {
		counts[int(code)]++
	}
	slices.SortStableFunc(levels, func(a, b int) int { return counts[b] - counts[a] })
	for _, level := range levels[:min(len(levels), balancedLevels)] {
		features = append(features, feature{array.Of(len(column.Data), func(i int) float64 { return array.Indicator(int(column.Data[i]) == level) }), 1})
	}
	return features
}

func squaresAround(centre float64, values []float64) []float64 {
	return array.Of(len(values), func(i int) float64 { return (values[i] - centre) * (values[i] - centre) })
}

// A balancer adjusts weights as little as it can so that the weighted features
// have given means. Whatever a regression has missed then cancels, as far as it
// is linear in the features.
type balancer struct {
	start         []float64 // the weights to adjust, which sum to one
	rows          []int     // those with any weight
	centres, unit []float64
	features      [][]float64   // standardised, in those rows
	gram          *mat.Cholesky // nil if a feature is not finite
}

func newBalancer(start []float64, features []feature) *balancer {
	b := &balancer{start: start, rows: array.Where(len(start), func(i int) bool { return start[i] > 0 })}
	weights := array.Pick(start, b.rows)
	gram, weighted := mat.NewSymDense(len(features), nil), make([]float64, len(weights))
	for j, f := range features {
		values := array.Pick(f.values, b.rows)
		// The spread over all rows, since a feature may be constant in the weighted ones.
		centre, unit := floats.Dot(values, weights), stat.PopStdDev(f.values, nil)
		if unit <= 1e-12*max(centre, -centre) {
			unit = max(centre, -centre, 1)
		}
		floats.AddConst(-centre, values)
		floats.Scale(1/unit, values)
		b.centres, b.unit, b.features = append(b.centres, centre), append(b.unit, unit), append(b.features, values)
		simd.Mul(weighted, values, weights)
		for k, other := range b.features {
			gram.SetSym(k, j, simd.Dot(weighted, other))
		}
		gram.SetSym(j, j, gram.At(j, j)*(1+1e-9)+f.slack/effectiveRows(weights))
	}
	if factors := new(mat.Cholesky); factors.Factorize(gram) {
		b.gram = factors
	}
	return b
}

// reach returns the weights, which sum to one and may be negative.
func (b *balancer) reach(means []float64) []float64 {
	if b.gram == nil {
		return constant(math.NaN(), len(b.start))
	}
	gaps := mat.NewVecDense(len(means), array.Of(len(means), func(j int) float64 { return (means[j] - b.centres[j]) / b.unit[j] }))
	_ = b.gram.SolveVecTo(gaps, gaps) // It only warns of a poor condition, which the slack bounds.
	factors := constant(1, len(b.rows))
	for j, values := range b.features {
		simd.Axpy(factors, gaps.AtVec(j), values)
	}
	weights := make([]float64, len(b.start))
	for k, row := range b.rows {
		weights[row] = b.start[row] * factors[k]
	}
	return weights
}

func weightedMeans(features []feature, shares []float64) []float64 {
	return array.Of(len(features), func(j int) float64 { return floats.Dot(features[j].values, shares) })
}

// corrected is the doubly robust mean: that of a regression's predictions, plus
// that of its errors under balancing weights.
func corrected(predictions, shares, weights, residuals, heldOut []float64) statistic {
	mean := average(predictions, shares)
	mean.value += floats.Dot(weights, residuals)
	simd.MulAdd(mean.influence, weights, heldOut, mean.influence)
	return mean
}
