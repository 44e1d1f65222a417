// Package scmtest holds what the tests of packages scm and causal share.
package scmtest

import (
	"math"
	"strings"
	"testing"

	"github.com/causalflow/causalflow/scm"
	"github.com/causalflow/causalflow/scm/dag"
	"github.com/causalflow/causalflow/scm/simulate"
	"github.com/causalflow/causalflow/scm/table"
)

// Chain is a -> m -> y with unit noises: m = 2a + e and y = m + e.
func Chain() *scm.Model {
	return simulate.Must(
		scm.Equation("a", nil, func(_ []float64, e float64) float64 { return e }),
		scm.Equation("m", []string{"a"}, func(p []float64, e float64) float64 { return 2*p[0] + e }),
		scm.Equation("y", []string{"m"}, func(p []float64, e float64) float64 { return p[0] + e }),
	)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Fit fits a graph given as text, and ends the test if that fails.
func Fit(t *testing.T, data *table.Table, graph string, opts scm.Options) *scm.Model {
	t.Helper()
	model, err := scm.Fit(t.Context(), data, must(dag.Parse(graph)), opts)
	if err != nil {
		t.Fatal(err)
	}
	return model
}

// Numbers returns a numeric column, and panics if there is none.
func Numbers(data *table.Table, name string) []float64 {
	return must(must(data.Column(name)).Numbers())
}

// Derived adds or replaces a column, row by row.
func Derived(data *table.Table, name string, value func(row int) float64) *table.Table {
	values := make([]float64, data.Rows())
	for i := range values {
		values[i] = value(i)
	}
	return data.With(table.NumberColumn(name, values))
}

// Near fails the test unless got is within the tolerance of want.
func Near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %v, want %v ± %v", what, got, want, tolerance)
	}
}

// Refused fails the test unless err mentions each of the wants.
func Refused(t *testing.T, err error, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
