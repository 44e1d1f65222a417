package main

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/causalflow/causalflow/causal"
	"github.com/causalflow/causalflow/scm"
)

// A design simulates data in which the effect of t on y is known.
type design struct {
	name, graph string
	simulate    func(count int, rng *rand.Rand) rows
	options     causal.EffectOptions
	quantities  []quantity
}

type quantity struct {
	name  string
	truth float64
	read  func(r *causal.EffectResult) causal.Estimate
	// oracle estimates it knowing the true form of the equations. It may be nil.
	oracle func(rows) float64
}

func average(truth float64, oracle func(rows) float64) quantity {
	return quantity{"average", truth, func(r *causal.EffectResult) causal.Estimate { return r.Estimate }, oracle}
}

const (
	oneCause  = "x -> t; x -> y; t -> y"
	twoCauses = oneCause + "; w -> t; w -> y"
	mediated  = oneCause + "; x -> m; t -> m -> y"
)

var unitStep = causal.EffectOptions{From: "0", To: "1"}

func designs() []design {
	return []design{
		linear(), poorOverlap(), nonlinear(), onTreated(), manyCauses(), binaryOutcome(), skewed(), weighted(),
		linearDose(), curvedDose("dose, saturating", func(t float64) float64 { return 2 * math.Tanh(t) }),
		curvedDose("dose, barely curved", func(t float64) float64 { return t + 0.04*t*t }), multiplicativeDose(),
		mediation("mediation", false), mediation("mediation, dose", true), frontDoor("front door", false), frontDoor("front door, dose", true),
		clustered("clusters", false), clustered("clusters, dose", true), missing("y"), missing("x"),
	}
}

// assign draws a dose, or else a treatment of 0 or 1, that rises with the pull.
func assign(rng *rand.Rand, pull float64, dose bool) float64 {
	if dose {
		return pull + rng.NormFloat64()
	}
	return coin(rng, logistic(pull))
}

func linearRow(rng *rand.Rand, dose bool) row {
	x, w := rng.NormFloat64(), rng.NormFloat64()
	t := assign(rng, 0.8*x-0.5*w, dose)
	return row{"x": x, "w": w, "t": t, "y": 2*t + 1.5*x - w + rng.NormFloat64()}
}

func linear() design {
	simulate := independent(func(rng *rand.Rand) row { return linearRow(rng, false) })
	return design{"linear", twoCauses, simulate, causal.EffectOptions{}, []quantity{average(2, knowing("t", "x", "w"))}}
}

// poorOverlap leaves a fifth of the rows almost no chance of one treatment.
func poorOverlap() design {
	simulate := independent(func(rng *rand.Rand) row {
		x := rng.NormFloat64()
		t := assign(rng, 2.8*x, false)
		return row{"x": x, "t": t, "y": t + x + 0.2*x*x*t + rng.NormFloat64()}
	})
	return design{"poor overlap", oneCause, simulate, causal.EffectOptions{}, []quantity{average(1.2, nil)}}
}

func linearDose() design {
	simulate := independent(func(rng *rand.Rand) row { return linearRow(rng, true) })
	return design{"dose, linear", twoCauses, simulate, unitStep, []quantity{average(2, knowing("t", "x", "w"))}}
}

func nonlinear() design {
	simulate := independent(func(rng *rand.Rand) row {
		x, w := rng.NormFloat64(), coin(rng, 0.4)
		t, base := assign(rng, math.Sin(2*x)+0.3*x*x-w, false), 2*math.Sin(2*x)+x*x+w*x
		return row{"x": x, "w": w, "t": t, "base": base, "tw": t * (w - 0.4), "y": base + t*(1+w) + (0.7+0.3*math.Abs(x))*rng.NormFloat64()}
	})
	group := quantity{"group", 2, func(r *causal.EffectResult) causal.Estimate { return r.Groups[1].Estimate }, nil}
	return design{"nonlinear", twoCauses, simulate, causal.EffectOptions{By: "w"}, []quantity{average(1.4, knowing("t", "base", "w", "tw")), group}}
}

func onTreated() design {
	chance := func(x float64) float64 { return logistic(1.5*x - 2) }
	simulate := independent(func(rng *rand.Rand) row {
		x := rng.NormFloat64()
		t := coin(rng, chance(x))
		return row{"x": x, "t": t, "y": math.Exp(x/2) + t*(1+x) + rng.NormFloat64()}
	})
	truth := overNormal(func(x float64) float64 { return chance(x) * (1 + x) }) / overNormal(chance)
	return design{"on the treated", oneCause, simulate, causal.EffectOptions{OnTreated: true}, []quantity{average(truth, nil)}}
}

func manyCauses() design {
	graph, terms := "t -> y", []string{"t"}
	for j := range 20 {
		terms = append(terms, fmt.Sprint("x", j))
		graph += fmt.Sprintf("; x%d -> t; x%[1]d -> y", j)
	}
	simulate := independent(func(rng *rand.Rand) row {
		r, pull := row{}, 0.0
		for j, name := range terms[1:] {
			r[name] = rng.NormFloat64()
			pull += r[name] / float64(j+2)
		}
		r["t"] = assign(rng, pull, false)
		r["y"] = r["t"] + pull + rng.NormFloat64()
		return r
	})
	return design{"20 causes", graph, simulate, causal.EffectOptions{}, []quantity{average(1, knowing(terms...))}}
}

func binaryOutcome() design {
	risk := func(t, x float64) float64 { return logistic(t + x - 1) }
	simulate := independent(func(rng *rand.Rand) row {
		x := rng.NormFloat64()
		t := assign(rng, x, false)
		return row{"x": x, "t": t, "y": coin(rng, risk(t, x))}
	})
	gain := func(x float64) float64 { return risk(1, x) - risk(0, x) }
	necessity := overNormal(func(x float64) float64 { return logistic(x) * gain(x) }) / overNormal(func(x float64) float64 { return logistic(x) * risk(1, x) })
	return design{"binary outcome", oneCause, simulate, causal.EffectOptions{Necessity: true}, []quantity{
		average(overNormal(gain), nil),
		{"necessity", necessity, func(r *causal.EffectResult) causal.Estimate { return r.Causation.Necessity.Estimate }, nil},
	}}
}

// skewedRow has a log-normal outcome, whose logarithm has a variance of one half at a set treatment.
func skewedRow(rng *rand.Rand, dose bool) row {
	x := rng.NormFloat64()
	t := assign(rng, 0.7*x, dose)
	return row{"x": x, "t": t, "y": math.Exp(0.4*t + 0.5*x + 0.5*rng.NormFloat64())}
}

func skewedDesign(name string, dose bool) design {
	options, gain := unitStep, math.Exp(0.4)-1
	options.Quantiles = []float64{0.5, 0.9}
	quantile := func(k int) func(*causal.EffectResult) causal.Estimate {
		return func(r *causal.EffectResult) causal.Estimate { return r.Quantiles[k].Estimate }
	}
	return design{name, oneCause, independent(func(rng *rand.Rand) row { return skewedRow(rng, dose) }), options, []quantity{
		average(gain*math.Exp(0.25), nil), {"median", gain, quantile(0), nil}, {"90% quantile", gain * math.Exp(1.28155*math.Sqrt(0.5)), quantile(1), nil},
	}}
}

func skewed() design             { return skewedDesign("skewed", false) }
func multiplicativeDose() design { return skewedDesign("dose, skewed", true) }

// weighted samples one of two equal groups three times as often as the other.
func weighted() design {
	simulate := independent(func(rng *rand.Rand) row {
		x, rare := rng.NormFloat64(), coin(rng, 0.25)
		t := assign(rng, x, false)
		return row{"x": x, "t": t, "weight": 1 + 2*rare, "y": x + t*(1+2*rare) + rng.NormFloat64()}
	})
	return design{"weights", oneCause, simulate, causal.EffectOptions{Options: scm.Options{Weights: "weight"}}, []quantity{average(2, nil)}}
}

func curvedDose(name string, curve func(t float64) float64) design {
	simulate := independent(func(rng *rand.Rand) row {
		x := rng.NormFloat64()
		t := assign(rng, 0.7*x, true)
		return row{"x": x, "t": t, "y": curve(t) + x + 0.5*x*x + rng.NormFloat64()}
	})
	options := unitStep
	options.Curve = true
	// The doses depend on the data, so the truth is taken off the estimate.
	errorAt := func(k int) func(*causal.EffectResult) causal.Estimate {
		return func(r *causal.EffectResult) causal.Estimate {
			mean, truth := r.Curve[k].Mean, curve(r.Curve[k].At)+0.5
			return causal.Estimate{Value: mean.Value - truth, Low: mean.Low - truth, High: mean.High - truth}
		}
	}
	return design{name, oneCause, simulate, options, []quantity{
		average(curve(1)-curve(0), nil), {"curve, lowest dose", 0, errorAt(0), nil}, {"curve, 11th dose", 0, errorAt(10), nil},
	}}
}

func mediation(name string, dose bool) design {
	simulate := independent(func(rng *rand.Rand) row {
		x := rng.NormFloat64()
		t := assign(rng, 0.6*x, dose)
		m := 0.8*t + 0.5*x + rng.NormFloat64()
		return row{"x": x, "t": t, "m": m, "y": 0.5*t + 0.7*m + x + rng.NormFloat64()}
	})
	options := unitStep
	options.Mediators = []string{"m"}
	product := func(all rows) float64 { return all.slope("m", "t", "x") * all.slope("y", "m", "t", "x") }
	return design{name, mediated, simulate, options, []quantity{
		{"direct", 0.5, func(r *causal.EffectResult) causal.Estimate { return r.Mediation.Direct }, knowing("t", "m", "x")},
		{"indirect", 0.56, func(r *causal.EffectResult) causal.Estimate { return r.Mediation.Indirect }, product},
	}}
}

func frontDoor(name string, dose bool) design {
	simulate := independent(func(rng *rand.Rand) row {
		hidden := rng.NormFloat64()
		t := assign(rng, hidden, dose)
		m := t + rng.NormFloat64()
		return row{"t": t, "m": m, "y": 0.8*m + hidden + rng.NormFloat64()}
	})
	product := func(all rows) float64 { return all.slope("m", "t") * all.slope("y", "m", "t") }
	return design{name, "t -> m -> y; t <-> y", simulate, unitStep, []quantity{average(0.8, product)}}
}

// clustered treats whole clusters of 20 rows, which also share part of their noise.
func clustered(name string, dose bool) design {
	const size = 20
	simulate := func(count int, rng *rand.Rand) (all rows) {
		for cluster := range count / size {
			w, luck := rng.NormFloat64(), 0.6*rng.NormFloat64()
			t := assign(rng, 0.5*w, dose)
			for range size {
				x := rng.NormFloat64()
				all = append(all, row{"cluster": float64(cluster), "x": x, "w": w, "t": t, "y": t + w + x + luck + rng.NormFloat64()})
			}
		}
		return all
	}
	options := unitStep
	options.Cluster = "cluster"
	return design{name, twoCauses, simulate, options, []quantity{average(1, knowing("t", "x", "w"))}}
}

// missing hides a third of the outcomes by x, or a third of x by the outcome. Either biases the complete rows.
func missing(name string) design {
	simulate := independent(func(rng *rand.Rand) row {
		x := rng.NormFloat64()
		t := assign(rng, 0.8*x, false)
		r := row{"x": x, "t": t, "y": x + t*(1+0.5*x) + rng.NormFloat64()}
		if coin(rng, logistic(r[map[string]string{"x": "y", "y": "x"}[name]]-1)) == 1 {
			r[name] = math.NaN()
		}
		return r
	})
	return design{"missing " + name, oneCause, simulate, causal.EffectOptions{}, []quantity{average(1, nil)}}
}
