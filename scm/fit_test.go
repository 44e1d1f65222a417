package scm_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/causalflow/causalflow/scm"
	"github.com/causalflow/causalflow/scm/dag"
	"github.com/causalflow/causalflow/scm/mechanism"
	"github.com/causalflow/causalflow/scm/simulate"
	"github.com/causalflow/causalflow/scm/table"
)

func TestGapsThatDependOnTheOutcomeDoNotBiasTheFit(t *testing.T) {
	data := simulate.Rows(chain(), 2000, 1)
	m, y := numbers(data, "m"), numbers(data, "y")
	rng := rand.New(rand.NewPCG(1, 1))
	data = derived(data, "m", func(i int) float64 {
		if math.Abs(y[i]) > 1.5 && rng.Float64() < 0.8 {
			return gap
		}
		return m[i]
	})
	var complete []int
	for i, value := range numbers(data, "m") {
		if !math.IsNaN(value) {
			complete = append(complete, i)
		}
	}
	if dropped := slope(fit(t, data.Take(complete), "a -> m -> y", scm.Options{}), "y"); dropped > 0.9 {
		t.Fatalf("dropping rows gives %v: the test has no bias to remove", dropped)
	}
	model := fit(t, data, "a -> m -> y", scm.Options{})
	near(t, "the slope of y", slope(model, "y"), 1, 0.06)
	near(t, "the slope of m", slope(model, "m"), 2, 0.12)
	if warnings := strings.Join(model.Warnings(), ""); !strings.Contains(warnings, strconv.Itoa(2000-len(complete))+` in "m"`) {
		t.Errorf("the warnings %q do not count the gaps", warnings)
	}
}

func TestExperimentsDoNotTeachTheVariableThatTheySet(t *testing.T) {
	data := simulate.Rows(chain(), 1000, 2)
	m, y := numbers(data, "m"), numbers(data, "y")
	set := make([]string, len(m))
	for i := range 500 {
		set[i], m[i], y[i] = "m", 1, y[i]-m[i]+1
	}
	data = data.With(table.NumberColumn("m", m), table.NumberColumn("y", y), table.TextColumn("set", set))
	near(t, "the slope of m", slope(fit(t, data, "a -> m -> y", scm.Options{Intervened: "set"}), "m"), 2, 0.15)
}

func TestWeightsStandForThePopulation(t *testing.T) {
	data := simulate.Rows(chain(), 3000, 3)
	a := numbers(data, "a")
	data = derived(data, "w", func(i int) float64 { return math.Exp(a[i] / 2) })
	sample := fit(t, data, "a", scm.Options{Weights: "w"}).Sample(20000, rand.New(rand.NewPCG(1, 1)))
	near(t, "the tilted mean", stat.Mean(sample.Values[0], nil), 0.5, 0.07)
}

func TestAConstantIsLeftOutAndCannotBeSet(t *testing.T) {
	data := derived(simulate.Rows(chain(), 100, 4), "k", func(int) float64 { return 7 })
	model := fit(t, data, "k -> m; a -> m; y", scm.Options{})
	if got := model.Graph().Nodes(); !slices.Equal(got, []string{"a", "m", "y"}) || !strings.Contains(model.Warnings()[0], `"k"`) {
		t.Errorf("got %v and %q", got, model.Warnings())
	}
	_, err := model.Index("k")
	refused(t, err, "constant")
}

func TestRefusals(t *testing.T) {
	data := simulate.Rows(chain(), 100, 5)
	a, m := numbers(data, "a"), numbers(data, "m")
	data = derived(data, "twice", func(i int) float64 { return 2 * a[i] })
	data = derived(data, "sum", func(i int) float64 { return a[i] + m[i] })
	var ids []string
	for i := range data.Rows() {
		ids = append(ids, "no. "+strconv.Itoa(i))
	}
	data = data.With(table.TextColumn("id", ids))
	defining := func(formula string) scm.Options {
		return scm.Options{Known: []scm.Node{must(scm.Define("sum", formula))}}
	}
	for _, c := range []struct {
		graph string
		opts  scm.Options
		want  string
	}{
		{"a -> y; twice -> y", scm.Options{}, `"a", "twice" of "y" are exactly dependent`},
		{"a -> y; m -> y; sum -> y", scm.Options{}, `"a", "m", "sum" of "y"`},
		{"a -> sum; m -> sum", scm.Options{}, "--define"},
		{"a -> m", defining("a - m"), "its formula, a - m, gives"},
		{"y -> sum", defining("a + m"), `does not use "y"`},
		{"id -> y", scm.Options{}, "looks like an id"},
		{"twise -> y", scm.Options{}, `did you mean "twice"`},
		{"a -- y", scm.Options{}, "--best-guess"},
		{"a -> y", scm.Options{Types: map[string]mechanism.Type{"m": "count"}}, "not in the graph"},
		{"a -> y", scm.Options{Weights: "a"}, "a weight must be zero or more"},
		{"a -> y", scm.Options{Intervened: "id"}, "must name a variable"},
	} {
		_, err := scm.Fit(t.Context(), data, must(dag.Parse(c.graph)), c.opts)
		refused(t, err, c.want)
	}
	_, err := scm.Fit(t.Context(), data.Take([]int{0, 1, 2}), must(dag.Parse("a -> y")), scm.Options{})
	refused(t, err, "too few rows")
}

func TestFitStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	opts := scm.Options{Progress: func(int, int) { cancel() }}
	if _, err := scm.Fit(ctx, simulate.Rows(chain(), 100, 6), chain().Graph(), opts); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
