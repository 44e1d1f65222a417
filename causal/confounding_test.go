package causal_test

import (
	"bytes"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/causalflow/causalflow/causal"
	"github.com/causalflow/causalflow/scm"
	"github.com/causalflow/causalflow/scm/dag"
	"github.com/causalflow/causalflow/scm/table"
)

const instrumentGraph = "z -> x; x -> y; x <-> y"

var quickly = scm.Options{BlockFlow: scm.NoBlockFlow}

// hiddenRows draws the named columns, a row at a time, from standard normal draws.
func hiddenRows(rows int, names string, draw func(e func() float64) []float64) *table.Table {
	rng, drawn := rand.New(rand.NewPCG(11, 0)), make([][]float64, rows)
	for i := range drawn {
		drawn[i] = draw(rng.NormFloat64)
	}
	var columns []*table.Column
	for j, name := range strings.Fields(names) {
		values := make([]float64, rows)
		for i, row := range drawn {
			values[i] = row[j]
		}
		columns = append(columns, table.NumberColumn(name, values))
	}
	return must(table.New(columns...))
}

func above(x float64) float64 { return (1 + math.Copysign(1, x)) / 2 }

func asItIs(x float64) float64 { return x }

// instrumented has y = curve(x) + u + noise, where z moves x by the given strength.
func instrumented(strength float64, instrument, curve func(float64) float64) *table.Table {
	return hiddenRows(2000, "z x y", func(e func() float64) []float64 {
		z, u := instrument(e()), e()
		x := strength*z + u + 0.5*e()
		return []float64{z, x, curve(x) + u + 0.3*e()}
	})
}

// reloaded passes a model through its file.
func reloaded(t *testing.T, model *scm.Model) *scm.Model {
	t.Helper()
	var file bytes.Buffer
	if err := model.Encode(&file); err != nil {
		t.Fatal(err)
	}
	loaded := must(scm.Decode(&file))
	if loaded.Graph().String() != model.Graph().String() {
		t.Errorf("the file has the graph %s, want %s", loaded.Graph(), model.Graph())
	}
	return loaded
}

func lastChange(s causal.Summary) causal.Change { return s.Changes[len(s.Changes)-1] }

func lastRoute(s causal.Summary) string {
	return s.Identification.Routes[len(s.Identification.Routes)-1].String()
}

func unitEffect(t *testing.T, data *table.Table, graph string, opts scm.Options) *causal.EffectResult {
	t.Helper()
	return must(causal.Effect(t.Context(), data, must(dag.Parse(graph)), causal.EffectOptions{Treatment: "x", Outcome: "y", From: "0", To: "1", Options: opts}))
}

func holds(t *testing.T, r *causal.EffectResult, truth, widest float64) {
	t.Helper()
	if !(r.Low < truth && truth < r.High && r.High-r.Low < widest) {
		t.Errorf("the interval %v to %v should hold %v and be under %v wide", r.Low, r.High, truth, widest)
	}
}

func TestInstrumentGivesACurveAndItsRows(t *testing.T) {
	curve := func(x float64) float64 { return x + 0.3*x*x }
	data := instrumented(1.2, asItIs, curve)
	answer := must(causal.Counterfactual(t.Context(), reloaded(t, fit(t, data, instrumentGraph, quickly)), data, causal.Set("x", 1)))
	x, y := numbers(data, "x"), numbers(data, "y")
	truth := numbers(derived(data, "y", func(i int) float64 { return y[i] + curve(1) - curve(x[i]) }), "y")
	near(t, "the rows' error", floats.Distance(numbers(answer.Rows, "y"), truth, 2)/math.Sqrt(2000), 0, 0.12)
	if route := lastRoute(answer.Summary); route != "instrument (z)" {
		t.Errorf("the route is %q", route)
	}
	holds(t, unitEffect(t, data, instrumentGraph, quickly), 1.3, 0.2)
}

func TestTwoValuedInstrumentGivesOnlyTheLinearEffect(t *testing.T) {
	data := instrumented(2, above, asItIs)
	model := reloaded(t, fit(t, data, instrumentGraph, quickly))
	d := must(causal.Intervene(t.Context(), model, 500, causal.Shift("x", 1)))
	z := numbers(data, "z")
	wald := stat.Covariance(z, numbers(data, "y"), nil) / stat.Covariance(z, numbers(data, "x"), nil)
	near(t, "the effect", lastChange(d.Summary).Change, wald, 1e-6)
	if !d.Identification.Linear || d.Identification.Rows {
		t.Errorf("got %+v, want a linear effect with no rows", d.Identification)
	}
	_, err := causal.Counterfactual(t.Context(), model, data, causal.Shift("x", 1))
	refused(t, err, "x <-> y", "only 2 values", "would help")
	_, err = causal.Query{Do: []causal.Intervention{causal.Shift("x", 1)}, Given: []causal.Condition{{Variable: "y", Operator: ">", Value: "0"}}}.Intervene(t.Context(), model, 10)
	refused(t, err, "particular row")
}

func TestWeakInstrumentIsNamedAndWidensTheInterval(t *testing.T) {
	r := unitEffect(t, instrumented(0.03, asItIs, asItIs), instrumentGraph, quickly)
	holds(t, r, 1, math.Inf(1))
	if r.High-r.Low < 2 || !strings.Contains(strings.Join(r.Warnings, ""), "weak instrument") {
		t.Errorf("got %v to %v with the warnings %q", r.Low, r.High, r.Warnings)
	}
}

func TestInstrumentOfABinaryTreatment(t *testing.T) {
	data := hiddenRows(3000, "z x y event", func(e func() float64) []float64 {
		z, u := above(e()), e()
		x := above(2*z - 1 + u + 0.5*e())
		y := 2*x + u + 0.5*e()
		return []float64{z, x, y, above(y - 1)}
	})
	answer := must(causal.Counterfactual(t.Context(), fit(t, data, instrumentGraph, quickly), data, causal.Set("x", 1)))
	near(t, "the change of an untreated row", lastChange(answer.Summary).Most, 2, 0.15)

	model := fit(t, data, "z -> x; x -> event; x <-> event", quickly)
	_, err := causal.Intervene(t.Context(), model, 10, causal.Set("x", 1))
	refused(t, err, "both have levels", "effect command")
}

func TestFrontDoorThroughTheDefaultFlow(t *testing.T) {
	data := hiddenRows(1500, "x m y", func(e func() float64) []float64 {
		u := e()
		x := u + 0.5*e()
		m := x + 0.7*e()
		return []float64{x, m, m + u + 0.3*e()}
	})
	model := reloaded(t, fit(t, data, "x -> m; m -> y; x <-> y", scm.Options{}))
	if kind := model.Blocks()[0].Flow.Spec.Kind; kind != "nsf-coupling" {
		t.Errorf("the block's flow is %q", kind)
	}
	d := must(causal.Intervene(t.Context(), model, 4000, causal.Shift("x", 1)))
	near(t, "the effect", lastChange(d.Summary).Change, 1, 0.08)
	near(t, "the sampled covariance", stat.Covariance(numbers(d.Before, "x"), numbers(d.Before, "y"), nil), 2.25, 0.25)
	if route := lastRoute(d.Summary); route != "front door (m)" {
		t.Errorf("the route is %q", route)
	}
	// The true entropy: x has the variance 1.25, m 0.49 given x, and y 0.29 given both.
	entropy := (3*math.Log(2*math.Pi*math.E) + math.Log(1.25*0.49*0.29)) / 2
	near(t, "the mean log-density", stat.Mean(must(model.LogDensity(t.Context(), data)), nil), -entropy, 0.08)

	// At x = m = 2 the hidden cause is 1.6 on average, which only the block can tell y.
	facts := model.Unknown(1)
	facts[0][0], facts[1][0] = 2, 2
	near(t, "a missing y", stat.Mean(must(model.Abduct(t.Context(), facts, 500, rand.New(rand.NewPCG(1, 1)))).Values[2], nil), 3.6, 0.2)
}

func TestFrontDoorToABinaryOutcome(t *testing.T) {
	data := hiddenRows(3000, "x m y lower higher", func(e func() float64) []float64 {
		u, own, last := e(), 0.7*e(), 0.5*e()
		x := above(u + 0.5*e())
		y := func(x float64) float64 { return above(x + own + u + last - 0.5) }
		return []float64{x, x + own, y(x), y(0), y(1)}
	})
	model := reloaded(t, fit(t, data, "x -> m; m -> y; x <-> y", quickly))
	for x, name := range []string{"lower", "higher"} {
		d := must(causal.Intervene(t.Context(), model, 8000, causal.Set("x", float64(x))))
		near(t, "the chance of y", lastChange(d.Summary).After, stat.Mean(numbers(data, name), nil), 0.03)
	}
	rows := data.Take(scm.RepeatEach(150, 1))
	c := lastChange(must(causal.Query{Do: []causal.Intervention{causal.Set("x", 0)}, Interval: true}.Counterfactual(t.Context(), model, rows)).Summary)
	near(t, "the rows' chance of y", c.After, stat.Mean(numbers(rows, "lower"), nil), 0.07)
	near(t, "the middle of its interval", (c.Interval.Low+c.Interval.High)/2, c.Change, 0.03)
}

func TestUnidentifiedQueriesAreRefusedFromASavedModel(t *testing.T) {
	data := hiddenRows(1000, "w x y", func(e func() float64) []float64 {
		w, u := e(), e()
		x := w + u + e()
		return []float64{w, x, x + w + u + e()}
	})
	model := reloaded(t, fit(t, data, "w -> x; w -> y; x -> y; x <-> y", quickly))
	_, err := causal.Intervene(t.Context(), model, 10, causal.Set("x", 1))
	refused(t, err, "x <-> y", "would help")
	if !errors.As(err, new(*dag.UnidentifiedError)) {
		t.Errorf("got %T, want a dag.UnidentifiedError", err)
	}
	// Upstream of the hidden cause the population's response is known, and a row's is not.
	near(t, "the effect of w", lastChange(must(causal.Intervene(t.Context(), model, 500, causal.Shift("w", 1))).Summary).Change, 2, 0.2)
	_, err = causal.Counterfactual(t.Context(), model, data, causal.Shift("w", 1))
	refused(t, err, "particular row", "x <-> y")
}

func TestAChainOfHiddenCausesIsNotControlledAway(t *testing.T) {
	// p <-> a <-> y: the noise of a must be controlled, and that of p must not be.
	data := hiddenRows(3000, "p a m y", func(e func() float64) []float64 {
		u, v := e(), e()
		p, a := u+0.5*e(), u+v+0.5*e()
		m := a + e()
		return []float64{p, a, m, p + m + v + 0.5*e()}
	})
	model := fit(t, data, "a -> m; m -> y; p -> y; p <-> a; a <-> y", quickly)
	for _, lever := range []string{"p", "m"} {
		near(t, "the effect of "+lever, lastChange(must(causal.Intervene(t.Context(), model, 500, causal.Shift(lever, 1))).Summary).Change, 1, 0.07)
	}
}

func TestAnExperimentCorrectsObservations(t *testing.T) {
	const observed, tried = 3000, 100
	row := 0
	data := hiddenRows(observed+tried, "x y", func(e func() float64) []float64 {
		u := e()
		x := u + 0.5*e()
		row++
		if row > observed {
			x = e()
		}
		return []float64{x, x + 1.2*u + 0.5*e()}
	}).With(table.TextColumn("set", slices.Concat(make([]string, observed), slices.Repeat([]string{"x"}, tried))))
	opts := scm.Options{Intervened: "set", BlockFlow: scm.NoBlockFlow}
	// The experiment alone has a standard error of 0.13, and regression on all rows is off by 0.9.
	holds(t, unitEffect(t, data, "x -> y; x <-> y", opts), 1, 0.45)
	model := reloaded(t, fit(t, data, "x -> y; x <-> y", opts))
	answer := must(causal.Query{Do: []causal.Intervention{causal.Shift("x", 1)}, Intervened: "set"}.Counterfactual(t.Context(), model, data))
	near(t, "the effect", lastChange(answer.Summary).Change, 1, 0.2)
	if lastRoute(answer.Summary) != "experiment" {
		t.Errorf("the route is %q", lastRoute(answer.Summary))
	}
}

func TestVectorsDependenceFollowsItsCauses(t *testing.T) {
	data := hiddenRows(1500, "c a b y", func(e func() float64) []float64 {
		c, a := above(e()), e()
		b := (2*c-1)*0.8*a + 0.6*e()
		return []float64{c, a + c, b, a + b + e()}
	})
	model := reloaded(t, fit(t, data, "c -> v; v -> y; c -> y", scm.Options{Vectors: map[string][]string{"v": {"a", "b"}}}))
	for c, want := range []float64{-0.8, 0.8} {
		after := must(causal.Intervene(t.Context(), model, 2000, causal.Set("c", float64(c)))).After
		near(t, "the columns' correlation", stat.Correlation(numbers(after, "a"), numbers(after, "b"), nil), want, 0.08)
	}
	_, err := causal.Counterfactual(t.Context(), model, data, causal.Set("c", 1))
	refused(t, err, `vector "v"`, "intervene")
	near(t, "the effect of one column", lastChange(must(causal.Counterfactual(t.Context(), model, data, causal.Shift("a", 1))).Summary).Change, 1, 0.15)
}
