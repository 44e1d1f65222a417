package discovery_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/causalflow/causalflow/discovery"
	"github.com/causalflow/causalflow/scm/simulate"
	"github.com/causalflow/causalflow/scm/table"
)

func TestEachFamilyFindsItsOwnDirection(t *testing.T) {
	for _, family := range []discovery.Family{discovery.Linear, discovery.Additive, discovery.LocationScale, discovery.PostNonlinear} {
		for _, asked := range []discovery.Family{family, discovery.Auto} {
			right := 0
			for seed := range 6 {
				r := pair(t, pairOf(simulate.RandomPair(source(seed), simulate.Form(family), 500, 0)), discovery.Options{Family: asked})
				if r.LogLikelihoodRatio > 0 {
					right++
				} else if r.Verdict == discovery.Decided {
					t.Errorf("%s as %q, seed %d: decided wrongly: %+v", family, asked, seed, r.Edge)
				}
			}
			if right < 5 {
				t.Errorf("%s as %q: %d of 6 right", family, asked, right)
			}
		}
	}
}

func TestTheNeuralFamilyScoresHeldOutRows(t *testing.T) {
	r := must(discovery.Pair(t.Context(), chain(160), "b", "a", discovery.Options{Family: discovery.Neural}))
	if r.Verdict != discovery.Decided || r.Edge.From != "a" || r.Edge.Family != discovery.Neural {
		t.Errorf("got %s: %+v", r.Verdict, r.Edge)
	}
}

func TestGroups(t *testing.T) {
	rng := source(2)
	data := simulated("a b c d", 400, func() []float64 {
		a := rng.NormFloat64()
		b := a + rng.NormFloat64()
		return []float64{a, b, a*b + rng.NormFloat64(), math.Cos(b) + rng.NormFloat64()/2}
	})
	r := must(discovery.Groups(t.Context(), data, []string{"d", "c"}, []string{"a", "b"}, discovery.Options{}))
	if r.Verdict != discovery.Decided || r.Edge.From != "a, b" || r.Edge.To != "c, d" || r.LogLikelihoodRatio >= 0 {
		t.Errorf("got %s: %+v", r.Verdict, r.Edge)
	}
	if _, err := discovery.Groups(t.Context(), data, []string{"a", "b"}, []string{"b"}, discovery.Options{}); err == nil {
		t.Error("a column was on both sides")
	}
}

func TestTheRatioMatchesItsClosedForm(t *testing.T) {
	// For y = x + e with both uniform, the best linear reversal has a triangular
	// cause and a triangular noise, and so loses 1 - log 2 nats a row.
	const rows = 4000
	rng := source(3)
	r := pair(t, simulated("x y", rows, func() []float64 {
		x := rng.Float64()
		return []float64{x, x + rng.Float64()}
	}), discovery.Options{Family: discovery.Linear})
	if got := r.LogLikelihoodRatio / rows; math.Abs(got-(1-math.Ln2)) > 0.08 || r.Forward.IndependenceP < 0.01 || r.Backward.IndependenceP > 1e-6 {
		t.Errorf("got %.3f nats a row, and p = %v and %v", got, r.Forward.IndependenceP, r.Backward.IndependenceP)
	}
}

func TestCurvesAreInTheDataUnits(t *testing.T) {
	data := changed(changed(chain(500), "a", func(a float64) float64 { return 10*a + 5 }), "b", func(b float64) float64 { return 100 * b })
	d := must(discovery.Pair(t.Context(), data, "a", "b", discovery.Options{})).Forward
	if len(d.X) != 500 || len(d.Y) != 500 || len(d.Residuals) != 500 {
		t.Fatalf("got %d, %d and %d points", len(d.X), len(d.Y), len(d.Residuals))
	}
	for k, x := range d.Curve.X {
		truth, band := (x-5)*(x-5), d.Curve.High[k]-d.Curve.Low[k]
		if truth < 300 && (math.Abs(d.Curve.Median[k]-truth) > 25 || math.Abs(band-164) > 30) {
			t.Fatalf("at %v the median is %v and the band %v, want %v and 164", x, d.Curve.Median[k], band, truth)
		}
	}
}

func TestALongTailIsRestoredForDrawing(t *testing.T) {
	data := changed(chain(300), "a", func(a float64) float64 { return math.Exp(3 * a) })
	r, want := must(discovery.Pair(t.Context(), data, "a", "b", discovery.Options{})), must(must(data.Column("a")).Numbers())
	if r.Verdict != discovery.Decided || r.Edge.From != "a" {
		t.Errorf("got %+v", r.Edge)
	}
	slices.Sort(want)
	if !floats.EqualApprox(slices.Sorted(slices.Values(r.Forward.X)), want, 1e-9) {
		t.Error("the points are not the data")
	}
}

func TestTiesNeverDecideADirection(t *testing.T) {
	same := func(v float64) float64 { return v }
	rating := func(v float64) float64 { return min(max(math.Round(v), -2), 2) }
	halves := func(v float64) float64 { return math.Round(2.2 * v) }
	for name, changes := range map[string][2]func(float64) float64{
		"no ties":     {same, same},
		"ratings":     {rating, rating},
		"one rating":  {same, rating},
		"binary":      {func(v float64) float64 { return math.Copysign(1, v) }, same},
		"rounded":     {halves, halves},
		"one rounded": {halves, same},
		"60% zeros":   {same, func(v float64) float64 { return max(v-0.25, 0) }},
		"heaped": {same, func(v float64) float64 {
			return []float64{math.Round(10 * v), 5 * math.Round(2*v)}[int(math.Abs(1000*v))%2]
		}},
		"ceiling": {same, func(v float64) float64 { return min(v, 1.4) }},
	} {
		for seed := range 4 {
			data := pairOf(simulate.RandomPair(source(seed), simulate.LinearGaussian, 1000, 0))
			if r := pair(t, changed(changed(data, "x", changes[0]), "y", changes[1]), discovery.Options{}); r.Verdict != discovery.Undecided {
				t.Errorf("%s, seed %d: %s: %+v", name, seed, r.Verdict, r.Edge)
			}
		}
	}
}

func TestRoundingDoesNotHideAClearDirection(t *testing.T) {
	round := func(v float64) float64 { return math.Round(4 * v) }
	data := changed(changed(chain(500), "a", round), "b", round)
	wantGraph(t, graph(t, data, discovery.Options{Exclude: []string{"c"}}), "a -> b")
}

func TestIndependentColumnsGetNoEdge(t *testing.T) {
	related := 0
	for seed := range 40 {
		x, _ := simulate.RandomPair(source(seed), simulate.Additive, 200, 0)
		_, y := simulate.RandomPair(source(-seed-1), simulate.PostNonlinear, 200, 0)
		if pair(t, pairOf(x, y), discovery.Options{}).Verdict != discovery.Independent {
			related++
		}
	}
	if related > 2 {
		t.Errorf("%d of 40 independent pairs got an edge", related)
	}
}

func TestUniformNoiseOfVaryingScaleIsNeverReversed(t *testing.T) {
	for seed := range 8 {
		rng := source(seed)
		r := pair(t, simulated("x y", 500, func() []float64 {
			x := rng.NormFloat64()
			return []float64{x, math.Tanh(x) + (0.2+float64(seed+1)/(1+math.Exp(-2*x)))*(2*rng.Float64()-1)}
		}), discovery.Options{})
		if r.Verdict == discovery.Decided && r.Edge.From != "x" {
			t.Errorf("seed %d: %+v", seed, r.Edge)
		}
	}
}

func TestSwappingAPairNegatesItsRatio(t *testing.T) {
	for _, form := range []simulate.Form{simulate.Entangled, simulate.LinearGaussian} {
		data := changed(pairOf(simulate.RandomPair(source(5), form, 300, 0)), "x", func(v float64) float64 { return math.Round(8 * v) })
		forward, backward := pair(t, data, discovery.Options{}), must(discovery.Pair(t.Context(), data, "y", "x", discovery.Options{}))
		whole := graph(t, data, discovery.Options{})
		if forward.LogLikelihoodRatio != -backward.LogLikelihoodRatio || !slices.Equal(whole.Edges, []discovery.Edge{forward.Edge}) || forward.Edge != backward.Edge {
			t.Errorf("%s: got %+v, %+v and %+v", form, forward.Edge, backward.Edge, whole.Edges)
		}
	}
}

func TestExperimentsDecideALinearGaussianPair(t *testing.T) {
	rng := source(6)
	var set []string
	data := simulated("x y", 600, func() []float64 {
		x, target := rng.NormFloat64(), []string{"", "", "y"}[len(set)%3]
		set = append(set, target)
		if target == "y" {
			return []float64{x, 2 + rng.NormFloat64()}
		}
		return []float64{x, x + rng.NormFloat64()}
	}).With(table.TextColumn("set", set))
	wantGraph(t, graph(t, data, discovery.Options{Intervened: "set"}), "x -> y")

	set[4] = "z"
	wantRefusal(t, data.With(table.TextColumn("set", set)), discovery.Options{Intervened: "set"}, `"z"`, "row 5")
}
