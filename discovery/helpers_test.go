package discovery_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/causalflow/causalflow/discovery"
	"github.com/causalflow/causalflow/scm/dag"
	"github.com/causalflow/causalflow/scm/table"
)

// must unwraps a result that no test here expects to fail.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func source(seed int) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), 4)) }

// simulated makes a table whose space-separated columns hold what row returns.
func simulated(names string, rows int, row func() []float64) *table.Table {
	values := make([][]float64, len(strings.Fields(names)))
	for range rows {
		for j, value := range row() {
			values[j] = append(values[j], value)
		}
	}
	var columns []*table.Column
	for j, name := range strings.Fields(names) {
		columns = append(columns, table.NumberColumn(name, values[j]))
	}
	return must(table.New(columns...))
}

func pairOf(x, y []float64) *table.Table {
	return must(table.New(table.NumberColumn("x", x), table.NumberColumn("y", y)))
}

// changed returns the table with a function applied to one column.
func changed(data *table.Table, name string, change func(float64) float64) *table.Table {
	values := must(must(data.Column(name)).Numbers())
	for i, value := range values {
		values[i] = change(value)
	}
	return data.With(table.NumberColumn(name, values))
}

// chain is a -> b -> c, with equations that show their direction.
func chain(rows int) *table.Table {
	rng := source(1)
	return simulated("a b c", rows, func() []float64 {
		a := rng.NormFloat64()
		b := a*a + rng.NormFloat64()/2
		return []float64{a, b, math.Sin(2*b) + rng.NormFloat64()/3}
	})
}

func graph(t *testing.T, data *table.Table, opts discovery.Options) *discovery.Result {
	t.Helper()
	return must(discovery.Graph(t.Context(), data, opts))
}

func pair(t *testing.T, data *table.Table, opts discovery.Options) *discovery.PairResult {
	t.Helper()
	return must(discovery.Pair(t.Context(), data, "x", "y", opts))
}

func wantGraph(t *testing.T, got *discovery.Result, want string) {
	t.Helper()
	if got.Graph.String() != must(dag.Parse(want)).String() {
		t.Errorf("got %v, want %s\n%+v", got.Graph, want, got.Edges)
	}
}

func wantRefusal(t *testing.T, data *table.Table, opts discovery.Options, words ...string) {
	t.Helper()
	_, err := discovery.Graph(t.Context(), data, opts)
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("got the error %v, want one with %q", err, word)
		}
	}
}

func edges(text string) []dag.Edge { return must(dag.ParseEdges(text)) }
