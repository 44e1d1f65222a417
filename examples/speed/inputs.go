package main

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/causalflow/causalflow/examples/internal/study"
	"github.com/causalflow/causalflow/scm"
	"github.com/causalflow/causalflow/scm/dag"
	"github.com/causalflow/causalflow/scm/mechanism"
	"github.com/causalflow/causalflow/scm/simulate"
	"github.com/causalflow/causalflow/scm/table"
)

// five is a continuous model with curves, an interaction and skewed noise.
func five() *scm.Model {
	return simulate.Must(
		scm.Equation("a", nil, func(_ []float64, e float64) float64 { return e }),
		scm.Equation("b", []string{"a"}, func(p []float64, e float64) float64 { return 2*math.Tanh(p[0]) + e }),
		scm.Equation("c", []string{"a", "b"}, func(p []float64, e float64) float64 { return p[0]*p[1]/2 + math.Exp(e/2) }),
		scm.Equation("d", []string{"b"}, func(p []float64, e float64) float64 { return math.Sin(p[0]) + e/2 }),
		scm.Equation("y", []string{"c", "d"}, func(p []float64, e float64) float64 { return p[0] + p[1]*p[1] + e/2 }),
	)
}

// treated has a confounded binary treatment t, and a category with the given number of levels.
func treated(levels int) *scm.Model {
	names := make([]string, levels)
	for k := range names {
		names[k] = fmt.Sprintf("g%03d", k)
	}
	binary := mechanism.Variable{Name: "t", Type: mechanism.Binary, Values: []float64{0, 1}}
	return simulate.Must(
		scm.Equation("x", nil, func(_ []float64, e float64) float64 { return e }),
		scm.Node{Variable: mechanism.Category("group", names...), Mechanism: mechanism.Func(func(_ []float64, e float64) float64 {
			return math.Floor(float64(levels) * (0.5 + 0.4999*math.Erf(e/math.Sqrt2)))
		})},
		scm.Node{Variable: binary, Parents: []string{"x"}, Mechanism: mechanism.Func(func(p []float64, e float64) float64 {
			return max(0, math.Copysign(1, p[0]/2+e))
		})},
		scm.Equation("y", []string{"x", "group", "t"}, func(p []float64, e float64) float64 { return p[0]*p[0] + math.Sin(p[1]) + p[2]*(2+p[0]) + e }),
	)
}

// save writes NAME.csv and its graph, NAME.edges.csv.
func (b *bench) save(name string, data *table.Table, graph *dag.Graph) error {
	return errors.Join(table.WriteFile(b.path(name+".csv"), data), dag.WriteFile(b.path(name+".edges.csv"), graph))
}

func (b *bench) saveModel(name string, model *scm.Model, rows int) error {
	return b.save(name, rounded(simulate.Rows(model, rows, 1)), model.Graph())
}

// saveRandom has twice as many edges as variables.
func (b *bench) saveRandom(name string, variables, rows int) error {
	data, graph, err := simulate.RandomGraph(rand.New(rand.NewPCG(1, 1)), simulate.Additive, variables, 2*variables, rows)
	if err != nil {
		return err
	}
	return b.save(name, rounded(data), graph)
}

// rounded keeps six decimals, as a file of measurements might.
func rounded(data *table.Table) *table.Table {
	return eachNumber(data, func(x float64) float64 { return math.Round(1e6*x) / 1e6 })
}

// withGaps blanks a tenth of the cells.
func withGaps(data *table.Table) *table.Table {
	rng := rand.New(rand.NewPCG(2, 2))
	return eachNumber(data, func(x float64) float64 {
		if rng.IntN(10) == 0 {
			return math.NaN()
		}
		return x
	})
}

func eachNumber(data *table.Table, change func(float64) float64) *table.Table {
	for _, column := range data.Columns() {
		if column.IsNumeric() {
			values := study.Numbers(data, column.Name())
			for i, x := range values {
				values[i] = change(x)
			}
			data = data.With(table.NumberColumn(column.Name(), values))
		}
	}
	return data
}
