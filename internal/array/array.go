// Package array makes and gathers slices in the ways that package slices lacks.
package array

import (
	"math"
	"slices"
)

// Of returns value(0) … value(n-1).
func Of[T any](n int, value func(i int) T) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = value(i)
	}
	return values
}

// Map returns what convert makes of each item.
func Map[S, T any](items []S, convert func(S) T) []T {
	return Of(len(items), func(i int) T { return convert(items[i]) })
}

// Span returns from, from+1, … to-1.
func Span(from, to int) []int {
	return Of(to-from, func(i int) int { return from + i })
}

// Where returns the indices below n that pass the test, in order.
func Where(n int, test func(i int) bool) []int {
	var passed []int
	for i := range n {
		if test(i) {
			passed = append(passed, i)
		}
	}
	return passed
}

// Pick returns the values at the given indices. Nil stays nil, so optional
// columns such as weights need no test.
func Pick[T any](values []T, indices []int) []T {
	if values == nil {
		return nil
	}
	picked := make([]T, len(indices))
	for k, i := range indices {
		picked[k] = values[i]
	}
	return picked
}

// Zeros returns columns of zeros.
func Zeros(columns, rows int) [][]float64 {
	return Of(columns, func(int) []float64 { return make([]float64, rows) })
}

// Observed returns a copy of the values without the missing ones, which are NaN.
func Observed(values []float64) []float64 {
	return slices.DeleteFunc(slices.Clone(values), math.IsNaN)
}

// SortedObserved is [Observed] in ascending order.
func SortedObserved(values []float64) []float64 {
	observed := Observed(values)
	slices.Sort(observed)
	return observed
}

// Indicator is 1 if a condition holds, and otherwise 0.
func Indicator(holds bool) float64 { return float64(Count(holds)) }

// Count is [Indicator] as a whole number.
func Count(holds bool) int {
	if holds {
		return 1
	}
	return 0
}
