package main

import (
	"math"

	"github.com/causalflow/causalflow/scm"
	"github.com/causalflow/causalflow/scm/mechanism"
	"github.com/causalflow/causalflow/scm/simulate"
)

// A design is a true model in which u is hidden, and the graph that an analyst
// would draw for it. The question is the effect of x on y, from 0 to 1.
type design struct {
	name, graph string
	truth       *scm.Model
	// covariates are all that adjustment could use.
	covariates []string
}

type equation = func(p []float64, e float64) float64

func noise(_ []float64, e float64) float64  { return e }
func skewed(_ []float64, e float64) float64 { return (math.Exp(0.6*e) - 1.2) / 0.79 }

func step(x float64) float64 {
	if x > 0 {
		return 1
	}
	return 0
}

func root(name string, f equation) scm.Node { return scm.Equation(name, nil, f) }

func node(name string, f equation, parents ...string) scm.Node { return scm.Equation(name, parents, f) }

// binary is 1 where f is above zero.
func binary(name string, f equation, parents ...string) scm.Node {
	n := node(name, func(p []float64, e float64) float64 { return step(f(p, e)) }, parents...)
	n.Type, n.Values = mechanism.Binary, []float64{0, 1}
	return n
}

func instrumented(name string, z, u, x, y scm.Node) design {
	return design{name, "z -> x; x -> y; w -> x; w -> y; x <-> y", simulate.Must(z, u, root("w", noise), x, y), []string{"w"}}
}

func instruments() []design {
	z, coin, u, skewedU := root("z", noise), binary("z", noise), root("u", noise), root("u", skewed)
	dose := func(p []float64, e float64) float64 { return p[0] + 0.5*p[1] + p[2] + 0.5*e }
	x := func(f equation) scm.Node { return node("x", f, "z", "w", "u") }
	y := func(f equation) scm.Node { return node("y", f, "x", "w", "u") }
	linear := y(func(p []float64, e float64) float64 { return p[0] + 0.5*p[1] + 1.2*p[2] + 0.5*e })
	curved := y(func(p []float64, e float64) float64 {
		return math.Sin(p[0]) + 0.2*p[0]*p[0] + 0.5*p[1] + 1.2*p[2] + 0.5*e
	})
	uptake := binary("x", func(p []float64, e float64) float64 { return 2*p[0] - 1 + 0.3*p[1] + p[2] + 0.5*e }, "z", "w", "u")
	treated := y(func(p []float64, e float64) float64 { return 2*p[0] + 0.5*p[1] + p[2] + 0.5*e })
	return []design{
		instrumented("instrument, linear", z, u, x(dose), linear),
		instrumented("instrument, curved", z, u, x(dose), curved),
		instrumented("instrument, curved, skewed u", z, skewedU, x(dose), curved),
		instrumented("instrument, noise grows with x", z, u, x(dose), y(func(p []float64, e float64) float64 {
			return p[0] + 0.5*p[1] + math.Exp(0.2*p[0])*(1.2*p[2]+0.5*e)
		})),
		instrumented("instrument, u moves x unevenly", z, u, x(func(p []float64, e float64) float64 {
			return p[0] + 0.5*p[1] + (1+0.5*math.Tanh(p[1]))*p[2] + 0.5*e
		}), linear),
		instrumented("instrument, binary x", z, u, uptake, treated),
		instrumented("instrument, binary z and x", coin, skewedU, uptake, treated),
		instrumented("instrument, binary x widens noise", coin, u, uptake, y(func(p []float64, e float64) float64 {
			return 2*p[0] + 0.5*p[1] + (1+0.5*p[0])*(p[2]+0.5*e)
		})),
		instrumented("instrument, binary y", z, u, x(dose), binary("y", func(p []float64, e float64) float64 {
			return 0.7*p[0] - 0.5 + 0.3*p[1] + p[2] + 0.5*e
		}, "x", "w", "u")),
		instrumented("instrument, binary z", coin, u, x(func(p []float64, e float64) float64 { return p[0] + dose(p, e) - 1 }), linear),
		instrumented("instrument, weak", z, u, x(func(p []float64, e float64) float64 { return dose(p, e) - 0.96*p[0] }), linear),
	}
}

func frontDoors() []design {
	frontDoor := func(name string, nodes ...scm.Node) design {
		return design{name: name, graph: "x -> m; m -> y; x <-> y", truth: simulate.Must(nodes...)}
	}
	cause := func(p []float64, e float64) float64 { return p[0] + 0.6*e }
	passed := func(p []float64, e float64) float64 { return p[0] + 0.7*e }
	u, x, m := root("u", noise), node("x", cause, "u"), node("m", passed, "x")
	y := node("y", func(p []float64, e float64) float64 { return p[0] + p[1] + 0.5*e }, "m", "u")
	counted := node("y", func(p []float64, e float64) float64 { return math.Floor(math.Exp(0.5 + 0.4*p[0] + 0.4*p[1] + 0.3*e)) }, "m", "u")
	counted.Type = mechanism.Count
	return []design{
		frontDoor("front door, linear", u, x, m, y),
		frontDoor("front door, curved, skewed u", root("u", skewed), x, m, node("y", func(p []float64, e float64) float64 {
			return 2*math.Tanh(p[0]) + p[1] + 0.3*p[1]*p[1] + 0.5*e
		}, "m", "u")),
		frontDoor("front door, binary x", u, binary("x", cause, "u"), m, y),
		frontDoor("front door, count y", u, x, m, counted),
		frontDoor("front door, all binary", u, binary("x", cause, "u"),
			binary("m", func(p []float64, e float64) float64 { return 2*p[0] - 1 + e }, "x"),
			binary("y", func(p []float64, e float64) float64 { return 1.8*p[0] - 1 + 0.8*p[1] + 0.7*e }, "m", "u")),
	}
}

func experiments() []design {
	experiment := func(name string, u, x, y scm.Node) design {
		return design{name, "x -> y; w -> x; w -> y; x <-> y", simulate.Must(u, root("w", noise), x, y), []string{"w"}}
	}
	dose := func(p []float64, e float64) float64 { return p[0] + p[1] + 0.5*e }
	y := func(f equation) scm.Node { return node("y", f, "x", "w", "u") }
	u, x := root("u", noise), node("x", dose, "w", "u")
	linear := func(p []float64, e float64) float64 { return p[0] + p[1] + 1.2*p[2] + 0.5*e }
	return []design{
		experiment("experiment, linear", u, x, y(linear)),
		experiment("experiment, curved effect", u, x, y(func(p []float64, e float64) float64 {
			return 1.5*math.Sin(p[0]) + 0.3*p[1]*p[1] + 1.2*p[2] + 0.5*e
		})),
		experiment("experiment, curved confounding", root("u", skewed), x, y(func(p []float64, e float64) float64 {
			return p[0] + p[1] + 2*math.Tanh(p[2]) + 0.5*e
		})),
		experiment("experiment, effect varies with u", u, x, y(func(p []float64, e float64) float64 {
			return linear(p, e) + 0.3*p[0]*p[2]
		})),
		experiment("experiment, binary x", u, binary("x", dose, "w", "u"), y(func(p []float64, e float64) float64 {
			return p[0]*(1+0.5*p[1]) + math.Sin(2*p[1]) + 1.2*p[2] + 0.5*e
		})),
		experiment("experiment, binary y", u, x, binary("y", linear, "x", "w", "u")),
		{name: "experiment, no covariate", graph: "x -> y; x <-> y", truth: simulate.Must(u,
			node("x", func(p []float64, e float64) float64 { return p[0] + 0.5*e }, "u"),
			node("y", func(p []float64, e float64) float64 { return p[0] + 1.2*p[1] + 0.5*e }, "x", "u"))},
	}
}
