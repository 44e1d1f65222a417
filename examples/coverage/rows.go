package main

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/causalflow/causalflow/scm/table"
)

// A row holds a unit's values by name. Those outside the graph are for the oracle alone.
type (
	row  map[string]float64
	rows []row
)

// independent makes a simulation out of one of a single row.
func independent(draw func(rng *rand.Rand) row) func(int, *rand.Rand) rows {
	return func(count int, rng *rand.Rand) rows {
		all := make(rows, count)
		for i := range all {
			all[i] = draw(rng)
		}
		return all
	}
}

func (all rows) table() (*table.Table, error) {
	var columns []*table.Column
	for _, name := range slices.Sorted(maps.Keys(all[0])) {
		values := make([]float64, len(all))
		for i, r := range all {
			values[i] = r[name]
		}
		columns = append(columns, table.NumberColumn(name, values))
	}
	return table.New(columns...)
}

// slope is the least-squares coefficient of the first term, in the rows that show the response.
func (all rows) slope(response string, terms ...string) float64 {
	var x, y []float64
	for _, r := range all {
		if math.IsNaN(r[response]) {
			continue
		}
		for _, term := range terms {
			x = append(x, r[term])
		}
		x, y = append(x, 1), append(y, r[response])
	}
	var coefficients mat.VecDense
	if coefficients.SolveVec(mat.NewDense(len(y), len(terms)+1, x), mat.NewVecDense(len(y), y)) != nil {
		return math.NaN()
	}
	return coefficients.AtVec(0)
}

// knowing returns the oracle that fits y by least squares on the true terms.
func knowing(terms ...string) func(rows) float64 {
	return func(all rows) float64 { return all.slope("y", terms...) }
}

func logistic(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

func coin(rng *rand.Rand, chance float64) float64 {
	if rng.Float64() < chance {
		return 1
	}
	return 0
}

// overNormal averages a function over a standard normal value.
func overNormal(f func(x float64) float64) (mean float64) {
	const step, steps = 0.01, 800
	for k := -steps; k <= steps; k++ {
		x := step * float64(k)
		mean += step * f(x) * math.Exp(-x*x/2) / math.Sqrt(2*math.Pi)
	}
	return mean
}
