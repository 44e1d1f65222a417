package discovery_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/causalflow/causalflow/discovery"
	"github.com/causalflow/causalflow/scm/dag"
	"github.com/causalflow/causalflow/scm/simulate"
	"github.com/causalflow/causalflow/scm/table"
)

func TestRandomGraphsAreRecovered(t *testing.T) {
	mistakes := 0
	for _, form := range []simulate.Form{
		simulate.Additive, simulate.LocationScale, simulate.Interacting, simulate.LinearNonGaussian, simulate.PostNonlinear,
	} {
		data, truth, _ := simulate.RandomGraph(source(1), form, 6, 8, 500)
		mistakes += dag.SHD(truth, graph(t, data, discovery.Options{}).Graph)
	}
	if mistakes > 4 {
		t.Errorf("%d mistakes in 40 edges", mistakes)
	}
}

func TestALinearGaussianChainIsUndecidedThroughout(t *testing.T) {
	rng := source(2)
	r := graph(t, simulated("a b c d e", 1000, func() []float64 {
		row := []float64{rng.NormFloat64()}
		for k := range 4 {
			row = append(row, row[k]+rng.NormFloat64())
		}
		return row
	}), discovery.Options{})
	if len(r.Edges) != 4 || slices.ContainsFunc(r.Edges, func(e discovery.Edge) bool { return e.Confidence > 0.7 }) {
		t.Errorf("got %+v", r.Edges)
	}
}

// mixed is x -> g -> y -> t with a category g and a binary t, and an unrelated rating.
func mixed(levels ...string) *table.Table {
	rng := source(3)
	data := simulated("x g y t rating", 600, func() []float64 {
		x := rng.NormFloat64()
		g := min(max(math.Round(x+rng.NormFloat64()/2), -1), 1) + 1
		y := []float64{0, 3, 1}[int(g)] + rng.NormFloat64()
		return []float64{x, g, y, math.Copysign(1, y-1.5+rng.NormFloat64()), float64(rng.IntN(5))}
	})
	return data.With(table.CategoryColumn("g", must(must(data.Column("g")).Numbers()), levels))
}

func TestMixedTypes(t *testing.T) {
	data := mixed("low", "mid", "high")
	r := graph(t, data, discovery.Options{})
	if got := r.Graph.Undecided(); len(got) != 3 || len(r.Edges) != 3 {
		t.Errorf("got %+v", r.Edges)
	}
	if renamed := graph(t, mixed("c", "a", "b"), discovery.Options{}); renamed.Graph.String() != r.Graph.String() {
		t.Errorf("renaming the levels turned %v into %v", r.Graph, renamed.Graph)
	}
	wantGraph(t, graph(t, data, discovery.Options{Tiers: [][]string{{"x"}, {"g"}, {"y"}, {"t"}}}), "x -> g; g -> y; y -> t; rating")
}

func TestAMissingMediatorAddsNoEdge(t *testing.T) {
	rng, data := source(4), chain(800)
	for _, name := range data.Names() {
		data = changed(data, name, func(v float64) float64 { return []float64{math.NaN(), v, v, v}[rng.IntN(4)] })
	}
	r := graph(t, data, discovery.Options{})
	wantGraph(t, r, "a -> b; b -> c")
	if len(r.Warnings) != 1 || !strings.Contains(r.Warnings[0], `"b" lacks`) {
		t.Errorf("got the warnings %q", r.Warnings)
	}
}

func TestUselessColumnsAreLeftOut(t *testing.T) {
	const rows = 200
	var number, note []string
	for i := range rows {
		number, note = append(number, fmt.Sprint(1001+i)), append(note, fmt.Sprint("seen on day ", i))
	}
	data := chain(rows).With(table.TextColumn("number", number), table.TextColumn("note", note), table.NumberColumn("unit", make([]float64, rows)))
	r := graph(t, data, discovery.Options{})
	wantGraph(t, r, "a -> b; b -> c")
	for _, name := range []string{`"number"`, `"note"`, `"unit"`} {
		if !strings.Contains(strings.Join(r.Warnings, " "), name) {
			t.Errorf("no warning names %s: %q", name, r.Warnings)
		}
	}
	wantGraph(t, graph(t, data, discovery.Options{Columns: []string{"a", "number"}}), "a; number")
	wantRefusal(t, data, discovery.Options{Columns: []string{"a", "unit"}}, "two usable columns", `"unit"`)
}

func TestBadInputIsRefused(t *testing.T) {
	rng := source(5)
	data := simulated("a b sum twice", 100, func() []float64 {
		a, b := rng.NormFloat64(), rng.NormFloat64()
		return []float64{a, b, a + b, 2 * a}
	})
	wantRefusal(t, data, discovery.Options{Exclude: []string{"twice"}}, `"a"`, `"b"`, `"sum"`)
	wantRefusal(t, data, discovery.Options{Exclude: []string{"sum"}}, `"a"`, `"twice"`)
	wantRefusal(t, data, discovery.Options{Columns: []string{"a", "twise"}}, `"twice"`)
	wantRefusal(t, chain(15), discovery.Options{}, "too few rows")
	wantRefusal(t, chain(50), discovery.Options{Family: "linaer"}, `"linear"`)
	wantRefusal(t, chain(50), discovery.Options{Require: edges("a -> b"), Forbid: edges("a -- b")}, "also forbidden")
	wantRefusal(t, chain(50), discovery.Options{Require: edges("a -> b; b -> c; c -> a")}, "cycle")
	wantRefusal(t, chain(50), discovery.Options{Require: edges("b -> a"), Tiers: [][]string{{"a"}, {"b"}}}, "tiers")
	wantRefusal(t, chain(50), discovery.Options{Tiers: [][]string{{"a"}, {"a"}}}, "two tiers")
	wantRefusal(t, chain(50), discovery.Options{Forbid: edges("a -> z")}, `"z"`)
}

func TestConstraintsHoldAgainstTheData(t *testing.T) {
	data := chain(300)
	for _, columns := range [][]string{{"a", "b"}, {"a", "b", "c"}} {
		for name, c := range map[string]struct {
			opts  discovery.Options
			holds func(g *dag.Graph) bool
		}{
			"forbid":  {discovery.Options{Forbid: edges("a -> b")}, func(g *dag.Graph) bool { return !slices.Contains(g.Parents("b"), "a") }},
			"require": {discovery.Options{Require: edges("b -> a")}, func(g *dag.Graph) bool { return slices.Contains(g.Edges(), edges("b -> a")[0]) }},
			"tiers":   {discovery.Options{Tiers: [][]string{{"b"}, {"a"}}}, func(g *dag.Graph) bool { return !slices.Contains(g.Ancestors("b"), "a") }},
			"hidden": {discovery.Options{Require: edges("a <-> b")}, func(g *dag.Graph) bool {
				return len(g.Blocks()) == 1 && !slices.Contains(g.Parents("b"), "a") && !slices.Contains(g.Parents("a"), "b")
			}},
		} {
			c.opts.Columns = columns
			if !c.holds(graph(t, data, c.opts).Graph) {
				t.Errorf("%s on %v: got %v", name, columns, graph(t, data, c.opts).Graph)
			}
		}
	}
}

func TestOrderNamesUnitsAndThreadsDoNotMatter(t *testing.T) {
	for _, form := range []simulate.Form{simulate.Entangled, simulate.LinearGaussian} {
		data, _, _ := simulate.RandomGraph(source(6), form, 5, 6, 300)
		data = changed(changed(data, "x1", math.Round), "x2", func(v float64) float64 { return math.Round(5 * v) })
		want := graph(t, data, discovery.Options{})

		threads := runtime.GOMAXPROCS(7)
		if again := graph(t, data, discovery.Options{}); !reflect.DeepEqual(again.Edges, want.Edges) {
			t.Errorf("%s: more threads turned %+v into %+v", form, want.Edges, again.Edges)
		}
		runtime.GOMAXPROCS(threads)

		var columns []*table.Column
		for _, name := range slices.Backward(data.Names()) {
			scaled := must(changed(data, name, func(v float64) float64 { return 1e6*v + 1e9 }).Column(name))
			columns = append(columns, table.NumberColumn(fmt.Sprint(len(columns), name), must(scaled.Numbers())))
		}
		got := graph(t, must(table.New(columns...)).Take(source(7).Perm(300)), discovery.Options{})
		for _, e := range got.Edges {
			same := func(w discovery.Edge) bool {
				return w.From == e.From[1:] && w.To == e.To[1:] && math.Abs(w.LogLikelihoodRatio-e.LogLikelihoodRatio) < 0.01
			}
			if len(got.Edges) != len(want.Edges) || !slices.ContainsFunc(want.Edges, same) {
				t.Errorf("%s: %+v is not among %+v", form, e, want.Edges)
			}
		}
	}
}

func TestBootstrapAndSaving(t *testing.T) {
	r := graph(t, chain(2000), discovery.Options{Bootstrap: 5, MaxRows: 400})
	if r.Rows != 400 || len(r.Warnings) != 1 || len(r.Resampled) < 2 || *r.Edges[0].Frequency != 1 {
		t.Errorf("got %+v", r)
	}
	r = graph(t, mixed("p", "q", "r"), discovery.Options{Require: edges("y -> t")})
	for _, extension := range []string{".dot", ".mmd", ".csv", ".json"} {
		path := filepath.Join(t.TempDir(), "graph"+extension)
		if err := r.WriteFile(path); err != nil {
			t.Fatal(err)
		}
		if loaded := must(dag.Load(path)); !slices.Equal(loaded.Edges(), r.Graph.Edges()) {
			t.Errorf("%s: saved %v, loaded %v", extension, r.Graph, loaded)
		}
	}
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := discovery.Graph(ctx, chain(100), discovery.Options{Progress: func(int, int) { cancel() }}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if _, err := discovery.Pair(ctx, chain(100), "a", "b", discovery.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
