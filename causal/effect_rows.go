package causal

import (
	"math"
	"slices"

	"github.com/causalflow/causalflow/scm/mechanism"
)

func perRow(rows int, value func(i int) float64) []float64 {
	values := make([]float64, rows)
	for i := range values {
		values[i] = value(i)
	}
	return values
}

func rowsWhere(rows int, test func(i int) bool) []int {
	var passed []int
	for i := range rows {
		if test(i) {
			passed = append(passed, i)
		}
	}
	return passed
}

func pick[T any](values []T, rows []int) []T {
	picked := make([]T, len(rows))
	for k, row := range rows {
		picked[k] = values[row]
	}
	return picked
}

func namesOf(columns []mechanism.Column) []string {
	names := make([]string, len(columns))
	for j, column := range columns {
		names[j] = column.Name
	}
	return names
}

// observedSorted returns the values that are not missing, in ascending order.
func observedSorted(values []float64) []float64 {
	seen := slices.DeleteFunc(slices.Clone(values), math.IsNaN)
	slices.Sort(seen)
	return seen
}
