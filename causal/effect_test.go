package causal_test

import (
	"context"
	"errors"
	"maps"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"github.com/causalflow/causalflow/causal"
	"github.com/causalflow/causalflow/internal/normal"
	"github.com/causalflow/causalflow/scm"
	"github.com/causalflow/causalflow/scm/dag"
	"github.com/causalflow/causalflow/scm/mechanism"
	"github.com/causalflow/causalflow/scm/table"
)

const backDoor = "x -> t; x -> y; t -> y"

type record = map[string]float64

func simulated(rows int, draw func(rng *rand.Rand) record) *table.Table {
	rng, values := rand.New(rand.NewPCG(3, uint64(rows))), map[string][]float64{}
	for range rows {
		for name, value := range draw(rng) {
			values[name] = append(values[name], value)
		}
	}
	var columns []*table.Column
	for _, name := range slices.Sorted(maps.Keys(values)) {
		columns = append(columns, table.NumberColumn(name, values[name]))
	}
	return must(table.New(columns...))
}

func one(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

// flip is 1 with the given log-odds.
func flip(rng *rand.Rand, logOdds float64) float64 {
	return one(rng.Float64()*(1+math.Exp(-logOdds)) < 1)
}

// varied has the effect 2 + x, and twice the noise under treatment.
func varied(rng *rand.Rand) record {
	x := rng.NormFloat64()
	t := flip(rng, x)
	return record{"x": x, "t": t, "y": x + t*(2+x) + (1+t)*rng.NormFloat64()/2}
}

// dosed has the mean outcome t²/2.
func dosed(rng *rand.Rand) record {
	x := rng.NormFloat64()
	t := x + rng.NormFloat64()
	return record{"x": x, "t": t, "y": t*t/2 + 2*x + rng.NormFloat64()/2}
}

func spelled(data *table.Table, name string, levels ...string) *table.Table {
	return data.With(table.CategoryColumn(name, numbers(data, name), levels))
}

func tryEffect(t *testing.T, data *table.Table, graph string, opts causal.EffectOptions) (*causal.EffectResult, error) {
	t.Helper()
	opts.Treatment, opts.Outcome = "t", "y"
	return causal.Effect(t.Context(), data, must(dag.Parse(graph)), opts)
}

func effectOf(t *testing.T, data *table.Table, graph string, opts causal.EffectOptions) *causal.EffectResult {
	t.Helper()
	result, err := tryEffect(t, data, graph, opts)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// agrees demands an interval no wider than given, which holds the truth once it is widened by three quarters.
func agrees(t *testing.T, what string, e causal.Estimate, truth, width float64) {
	t.Helper()
	if !(e.High-e.Low <= width && math.Abs(e.Value-truth) <= 1.75*(e.High-e.Low)/2) {
		t.Errorf("%s is %+v, want about %v in an interval under %v wide", what, e, truth, width)
	}
}

func TestEffectOverAllRowsGroupsAndQuantiles(t *testing.T) {
	data := simulated(2000, varied)
	r := effectOf(t, data, backDoor, causal.EffectOptions{By: "x", Quantiles: []float64{0.5, 0.8}})
	agrees(t, "the average", r.Estimate, 2, 0.25)
	agrees(t, "the top quarter", r.Groups[3].Estimate, 2+1.271, 0.45)
	agrees(t, "the median", r.Quantiles[0].Estimate, 2, 0.45)
	agrees(t, "the 80% quantile", r.Quantiles[1].Estimate, 2+normal.Quantile(0.8)*(math.Sqrt(5)-math.Sqrt(1.25)), 0.5)
	for i, x := range numbers(data, "x")[:20] {
		near(t, "a row's effect", numbers(r.Table, "effect")[i], 2+x, 0.25)
	}
	if r.Route != dag.BackDoor || !slices.Equal(r.AdjustedFor, []string{"x"}) || r.Overlap.Poor || len(r.Warnings) > 0 {
		t.Errorf("got the route %q, for %v, with %v", r.Route, r.AdjustedFor, r.Warnings)
	}
	const meanOfTreated = 0.4132 // of x, by integration
	agrees(t, "the effect on the treated", effectOf(t, data, backDoor, causal.EffectOptions{OnTreated: true}).Estimate, 2+meanOfTreated, 0.3)
}

func TestEffectSurvivesOneWrongRegression(t *testing.T) {
	data := simulated(3000, func(rng *rand.Rand) record {
		x := 4*rng.Float64() - 2
		t := flip(rng, 0.8*x*x-1)
		return record{"x": x, "t": t, "y": t + x*x + rng.NormFloat64()/2}
	})
	for _, wrong := range []string{"t", "y"} {
		linear := scm.Options{Families: map[string]mechanism.Family{wrong: mechanism.Linear}}
		near(t, "the effect with a wrong "+wrong, effectOf(t, data, backDoor, causal.EffectOptions{Options: linear}).Value, 1, 0.1)
	}
}

func TestDoseResponse(t *testing.T) {
	r := effectOf(t, simulated(1500, dosed), backDoor, causal.EffectOptions{From: "0", To: "2", Curve: true})
	agrees(t, "the contrast", r.Estimate, 2, 0.2)
	for _, dose := range r.Curve {
		agrees(t, "the mean at "+dose.Label, dose.Mean, dose.At*dose.At/2, 0.4)
	}
}

func TestEffectOfTextOnText(t *testing.T) {
	data := simulated(1500, func(rng *rand.Rand) record {
		x := rng.NormFloat64()
		t := flip(rng, x) + flip(rng, x)
		latent := t/2 + 0.6*x + 0.8*rng.NormFloat64()
		return record{"x": x, "t": t, "y": one(latent > 0) + one(latent > 1)}
	})
	data = spelled(spelled(data, "t", "none", "pill", "surgery"), "y", "bad", "fair", "good")
	r := effectOf(t, data, backDoor, causal.EffectOptions{From: "none", To: "surgery"})
	for k, truth := range []float64{normal.CDF(-1) - 0.5, 0, 0.5 - normal.CDF(-1)} {
		agrees(t, r.Shares[k].Level, r.Shares[k].Estimate, truth, 0.3)
	}
	if r.OutcomeLevel != "good" || r.Estimate != r.Shares[2].Estimate {
		t.Errorf("the headline is for %q: %+v", r.OutcomeLevel, r.Estimate)
	}
}

func TestPlaceboIsTheBaseline(t *testing.T) {
	r := effectOf(t, spelled(simulated(300, varied), "t", "placebo", "drug"), backDoor, causal.EffectOptions{})
	if r.From != "placebo" || r.Value < 1 {
		t.Errorf("from %q the effect is %v", r.From, r.Value)
	}
}

func TestMediationWithAnInteraction(t *testing.T) {
	for _, dose := range []bool{false, true} {
		data := simulated(2000, func(rng *rand.Rand) record {
			x := rng.NormFloat64()
			t := flip(rng, x)
			if dose {
				t = x/2 + rng.NormFloat64()
			}
			m := 1 + t + x/2 + rng.NormFloat64()
			return record{"x": x, "t": t, "m": m, "y": t + m + t*m/2 + x + rng.NormFloat64()/2}
		})
		r := effectOf(t, data, backDoor+"; x -> m; t -> m -> y", causal.EffectOptions{From: "0", To: "1", Mediators: []string{"m"}})
		agrees(t, "the direct effect", r.Mediation.Direct, 1.5, 0.3)
		agrees(t, "the indirect effect", r.Mediation.Indirect, 1.5, 0.4)
		near(t, "their sum", r.Mediation.Direct.Value+r.Mediation.Indirect.Value, r.Value, 1e-9)
	}
}

func TestProbabilitiesOfCausation(t *testing.T) {
	data := simulated(4000, func(rng *rand.Rand) record {
		t := flip(rng, 0)
		return record{"t": t, "y": one(rng.Float64() < 0.3+0.5*t)}
	})
	c := effectOf(t, data, "t -> y", causal.EffectOptions{Necessity: true}).Causation
	for name, test := range map[string]struct {
		causal.Probability
		eligible float64
	}{"necessity": {c.Necessity, 0.8}, "sufficiency": {c.Sufficiency, 0.7}, "both": {c.Both, 1}} {
		agrees(t, name, test.Estimate, 0.5/test.eligible, 0.08)
		near(t, name+"'s lower bound", test.Bounds.Low, 0.5/test.eligible, 0.04)
		near(t, name+"'s upper bound", test.Bounds.High, 0.7/test.eligible, 0.04)
	}
}

func TestSensitivityFindsTheTrueCorrelation(t *testing.T) {
	const rho = 0.4
	for _, dose := range []bool{false, true} {
		data := simulated(4000, func(rng *rand.Rand) record {
			x, noise := rng.NormFloat64(), rng.NormFloat64()
			t := x/2 + noise
			if !dose {
				t = one(t > 0)
			}
			return record{"x": x, "t": t, "y": x + rho*noise + math.Sqrt(1-rho*rho)*rng.NormFloat64()}
		})
		s := effectOf(t, data, backDoor, causal.EffectOptions{From: "0", To: "1", Sensitivity: true}).Sensitivity
		near(t, "the correlation at which a spurious effect vanishes", s.Vanishes, rho, 0.05)
		if !(0 < s.Doubtful && s.Doubtful < s.Vanishes) {
			t.Errorf("the interval reaches zero at %v, and the estimate at %v", s.Doubtful, s.Vanishes)
		}
	}
}

func TestFrontDoorAndBeyond(t *testing.T) {
	data := simulated(4000, func(rng *rand.Rand) record {
		hidden := rng.NormFloat64()
		t := flip(rng, 2*hidden)
		m := 2*t + rng.NormFloat64()
		k := m + hidden + rng.NormFloat64()
		return record{"t": t, "m": m, "k": k, "y": k/2 + rng.NormFloat64()/2}
	})
	r := effectOf(t, data, "t -> m -> y; t <-> y", causal.EffectOptions{})
	agrees(t, "the front-door effect", r.Estimate, 1, 0.2)
	near(t, "the front-door effect", r.Value, 1, 0.1)

	r = effectOf(t, data, "t -> m -> k -> y; t <-> k; t -> y", causal.EffectOptions{})
	agrees(t, "the effect with a direct edge", r.Estimate, 1, 0.25)
	if r.Route != dag.DoCalculus {
		t.Errorf("the route is %q", r.Route)
	}
}

func TestGapsDoNotBiasAnEffect(t *testing.T) {
	for gappy, cause := range map[string]string{"y": "x", "x": "y", "t": "y"} {
		data := simulated(1000, func(rng *rand.Rand) record {
			r := varied(rng)
			if flip(rng, r[cause]-1.5) == 1 {
				r[gappy] = math.NaN()
			}
			return r
		})
		r := effectOf(t, data, backDoor, causal.EffectOptions{})
		agrees(t, "the effect with gaps in "+gappy, r.Estimate, 2, 0.5)
		if r.Rows != 1000 || slices.ContainsFunc(r.RowEffects, math.IsNaN) {
			t.Errorf("with gaps in %s, some rows have no effect", gappy)
		}
	}
}

func TestOutcomesThatGoMissingByAMediator(t *testing.T) {
	data := simulated(1000, func(rng *rand.Rand) record {
		t := flip(rng, 0)
		m := 2*t + rng.NormFloat64()
		y := m + rng.NormFloat64()/2
		if flip(rng, 2*m-4) == 1 {
			y = math.NaN()
		}
		return record{"t": t, "m": m, "y": y}
	})
	agrees(t, "the effect", effectOf(t, data, "t -> m -> y", causal.EffectOptions{}).Estimate, 2, 0.4)
}

func TestCopiesInAClusterAddNothing(t *testing.T) {
	data := derived(simulated(300, varied), "id", func(row int) float64 { return float64(row) })
	once := effectOf(t, data, backDoor, causal.EffectOptions{})
	copied := effectOf(t, data.Take(scm.RepeatEach(300, 4)), backDoor, causal.EffectOptions{Cluster: "id"})
	near(t, "the ratio of the errors", copied.SE/once.SE, 1, 0.1)
}

func TestFewClustersStillGetAnAnswer(t *testing.T) {
	data := derived(simulated(6, dosed), "id", func(row int) float64 { return float64(row) }).Take(scm.RepeatEach(6, 20))
	y, rng := numbers(data, "y"), rand.New(rand.NewPCG(1, 1))
	data = derived(data, "y", func(row int) float64 { return y[row] + rng.NormFloat64()/10 })
	continuous := scm.Options{Types: map[string]mechanism.Type{"t": mechanism.Continuous}}
	if r := effectOf(t, data, "t -> y", causal.EffectOptions{From: "0", To: "1", Cluster: "id", Options: continuous}); r.SE < 0.1 {
		t.Errorf("six clusters give the standard error %v", r.SE)
	}
}

func TestNoEventsIsNoCertainty(t *testing.T) {
	data := simulated(400, func(rng *rand.Rand) record {
		t := flip(rng, 0)
		return record{"t": t, "y": t * flip(rng, -3)}
	})
	r := effectOf(t, data, "t -> y", causal.EffectOptions{})
	near(t, "the upper limit after no events in 200 rows", r.MeanFrom.High, 3.0/200, 0.005)
}

func TestWeightsChangeThePopulation(t *testing.T) {
	data := simulated(2000, varied)
	x := numbers(data, "x")
	data = derived(data, "w", func(row int) float64 { return math.Exp(x[row] / 2) })
	agrees(t, "the weighted effect", effectOf(t, data, backDoor, causal.EffectOptions{Options: scm.Options{Weights: "w"}}).Estimate, 2.5, 0.35)
}

func TestRowsWhoseOutcomeWasSetAreLeftOut(t *testing.T) {
	data := simulated(800, func(rng *rand.Rand) record {
		r := varied(rng)
		r["set"] = math.NaN()
		if rng.IntN(2) == 0 {
			r["set"], r["y"] = 0, rng.NormFloat64()
		}
		return r
	})
	r := effectOf(t, spelled(data, "set", "y"), backDoor, causal.EffectOptions{Options: scm.Options{Intervened: "set"}})
	agrees(t, "the effect", r.Estimate, 2, 0.6)
}

func TestOverlap(t *testing.T) {
	steep := func(slope float64) *table.Table {
		return simulated(800, func(rng *rand.Rand) record {
			x := rng.NormFloat64()
			t := flip(rng, slope*x)
			return record{"x": x, "t": t, "y": t + x + rng.NormFloat64()}
		})
	}
	if r := effectOf(t, steep(3), backDoor, causal.EffectOptions{}); !r.Overlap.Poor || !r.Table.Has("unsupported") || len(r.Warnings) != 1 {
		t.Errorf("poor overlap went unreported: %v", r.Warnings)
	}
	_, err := tryEffect(t, steep(1e6), backDoor, causal.EffectOptions{})
	refused(t, err, "no overlap", "--extrapolate")
	effectOf(t, steep(1e6), backDoor, causal.EffectOptions{Extrapolate: true})
}

func TestEffectRefuses(t *testing.T) {
	binary, dose := simulated(100, varied), simulated(100, dosed)
	x := numbers(dose, "t")
	twice := derived(dose, "x", func(row int) float64 { return 2 * x[row] })
	more := derived(derived(binary, "m", func(row int) float64 { return x[row] }), "k", func(row int) float64 { return float64(row % 3) })
	for _, test := range []struct {
		data  *table.Table
		graph string
		opts  causal.EffectOptions
		want  string
	}{
		{binary, "t -> y; t <-> y", causal.EffectOptions{}, "t <-> y"},
		{binary, "t -- y", causal.EffectOptions{}, "--best-guess"},
		{binary, "t -> y; xx -> y", causal.EffectOptions{}, `"x"`},
		{binary, backDoor, causal.EffectOptions{To: "7"}, `"0", "1"`},
		{binary, backDoor, causal.EffectOptions{From: "1", To: "1"}, "two different values"},
		{binary, backDoor, causal.EffectOptions{Quantiles: []float64{50}}, "between 0 and 1"},
		{binary, backDoor, causal.EffectOptions{Necessity: true}, "happens or not"},
		{binary, backDoor, causal.EffectOptions{Mediators: []string{"x"}}, "no mediator"},
		{binary.Take([]int{1, 2, 3, 4}), backDoor, causal.EffectOptions{}, "too few rows"},
		{more, backDoor, causal.EffectOptions{Cluster: "k"}, "3 clusters"},
		{more, "t -> m -> y", causal.EffectOptions{By: "m"}, "before the treatment"},
		{more, "t -> k -> m -> y; k -> y", causal.EffectOptions{Mediators: []string{"m"}}, "not identified"},
		{dose, backDoor, causal.EffectOptions{}, "--from"},
		{dose, backDoor, causal.EffectOptions{From: "0", To: "1000"}, "--extrapolate"},
		{dose, backDoor, causal.EffectOptions{From: "0", To: "1", OnTreated: true}, "next to none"},
		{twice, backDoor, causal.EffectOptions{From: "0", To: "1"}, `"x", "t" are exactly dependent`},
	} {
		_, err := tryEffect(t, test.data, test.graph, test.opts)
		refused(t, err, test.want)
	}
}

func TestEffectStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := causal.Effect(ctx, simulated(100, varied), nil, causal.EffectOptions{Treatment: "t", Outcome: "y"}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestEffectIgnoresThreadsAndUnits(t *testing.T) {
	data := simulated(300, varied)
	x, y := numbers(data, "x"), numbers(data, "y")
	scaled := derived(derived(data, "x", func(row int) float64 { return 1e6 * x[row] }), "y", func(row int) float64 { return 1e3 * y[row] })
	plain := effectOf(t, data, backDoor, causal.EffectOptions{})
	near(t, "the limit in other units", effectOf(t, scaled, backDoor, causal.EffectOptions{}).Low/1e3, plain.Low, 1e-3)

	x[0] = math.NaN()
	data = data.With(table.NumberColumn("x", x))
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	alone := effectOf(t, data, backDoor, causal.EffectOptions{})
	runtime.GOMAXPROCS(8)
	if many := effectOf(t, data, backDoor, causal.EffectOptions{}); !reflect.DeepEqual(alone.Findings, many.Findings) {
		t.Errorf("one thread gives %+v, and eight %+v", alone.Estimate, many.Estimate)
	}
}

func BenchmarkEffect(b *testing.B) {
	for name, draw := range map[string]func(*rand.Rand) record{"two levels": varied, "dose": dosed} {
		data := simulated(1000, draw)
		opts := causal.EffectOptions{Treatment: "t", Outcome: "y", AdjustFor: []string{"x"}, From: "0", To: "1"}
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				must(causal.Effect(b.Context(), data, nil, opts))
			}
		})
	}
}
