package causal

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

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

func constant(value float64, rows int) []float64 { return slices.Repeat([]float64{value}, rows) }

func valuesOf(columns []mechanism.Column) [][]float64 {
	values := make([][]float64, len(columns))
	for j, column := range columns {
		values[j] = column.Data
	}
	return values
}

// pickColumns returns the columns in the given rows, which are ascending.
func pickColumns(columns []mechanism.Column, rows []int) []mechanism.Column {
	picked := slices.Clone(columns)
	for j, column := range columns {
		if len(rows) < len(column.Data) {
			picked[j].Data = pick(column.Data, rows)
		}
	}
	return picked
}

// thinned returns at most the given number of the rows, spread evenly.
func thinned(rows []int, most int) []int {
	if len(rows) <= most {
		return rows
	}
	kept := make([]int, most)
	for k := range kept {
		kept[k] = rows[k*len(rows)/most]
	}
	return kept
}

// normalised scales weights in place to sum to one.
func normalised(weights []float64) []float64 {
	floats.Scale(1/floats.Sum(weights), weights)
	return weights
}

// effectiveRows is Kish's number of equally weighted rows that are worth as much.
func effectiveRows(weights []float64) float64 {
	total := floats.Sum(weights)
	return total * total / floats.Dot(weights, weights)
}

func hasGaps(column mechanism.Column) bool { return slices.ContainsFunc(column.Data, math.IsNaN) }
