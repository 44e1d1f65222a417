package study

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/causalflow/causalflow/scm/table"
)

// Numbers returns a column that the study knows to hold numbers. It panics if that is not so.
func Numbers(data *table.Table, name string) []float64 {
	column, err := data.Column(name)
	if err != nil {
		panic(err)
	}
	values, err := column.Numbers()
	if err != nil {
		panic(err)
	}
	return values
}

// RMSE is the root mean square difference of two lists.
func RMSE(a, b []float64) float64 { return floats.Distance(a, b, 2) / math.Sqrt(float64(len(a))) }
