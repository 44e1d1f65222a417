package causal

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/scm/mechanism"
)

func namesOf(columns []mechanism.Column) []string {
	return array.Map(columns, func(c mechanism.Column) string { return c.Name })
}

func constant(value float64, rows int) []float64 { return slices.Repeat([]float64{value}, rows) }

func valuesOf(columns []mechanism.Column) [][]float64 {
	return array.Map(columns, func(c mechanism.Column) []float64 { return c.Data })
}

// pickColumns returns the columns in the given rows, which are ascending.
func pickColumns(columns []mechanism.Column, rows []int) []mechanism.Column {
	picked := slices.Clone(columns)
	for j, column := range columns {
		if len(rows) < len(column.Data) {
			picked[j].Data = array.Pick(column.Data, rows)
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
