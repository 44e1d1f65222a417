package simulate

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/causalflow/causalflow/scm/dag"
	"github.com/causalflow/causalflow/scm/table"
)

// A Form is a class of random equations, with parents p and noise e.
type Form string

// The forms of equation. Each f and g is a random smooth function.
const (
	LinearGaussian    Form = "linear-gaussian" // Σ b·p + e, with Gaussian e: no direction can be told
	LinearNonGaussian Form = "linear"          // Σ b·p + e
	Additive          Form = "additive"        // Σ f(p) + e
	LocationScale     Form = "location-scale"  // Σ f(p) + exp(Σ g(p))·e
	Interacting       Form = "interacting"     // f(p₁, p₂, …) + e
	PostNonlinear     Form = "post-nonlinear"  // h(Σ f(p) + e), with h increasing
	Entangled         Form = "entangled"       // f(p₁, p₂, …, e): outside every family that is fitted
)

// RandomPair draws an equation of the given form, and then rows of its cause
// and effect. A hidden variable with the given weight, where 1 rivals the
// noise, acts on both.
func RandomPair(rng *rand.Rand, form Form, rows int, confounding float64) (cause, effect []float64) {
	hidden := form.noise(rng, rows)
	noise := func() []float64 {
		e := form.noise(rng, rows)
		floats.AddScaled(e, confounding, hidden)
		return standardise(e)
	}
	cause = noise()
	return cause, form.equation(rng, [][]float64{cause}, noise())
}

// RandomGraph draws a graph with the given numbers of variables and edges, an
// equation of the given form for each variable, and then rows. Neither the
// names, the order nor the variances of the columns betray the causal order.
func RandomGraph(rng *rand.Rand, form Form, variables, edges, rows int) (*table.Table, *dag.Graph, error) {
	var possible [][2]int
	for to := range variables {
		for from := range to {
			possible = append(possible, [2]int{from, to})
		}
	}
	if variables < 1 || edges < 0 || edges > len(possible) || rows < 2 {
		return nil, nil, fmt.Errorf("cannot simulate %d rows of %d variables with %d edges", rows, variables, edges)
	}
	rng.Shuffle(len(possible), func(i, j int) { possible[i], possible[j] = possible[j], possible[i] })
	place := rng.Perm(variables)
	name := func(v int) string { return fmt.Sprintf("x%d", place[v]+1) }

	var arrows []dag.Edge
	values, columns := make([][]float64, variables), make([]*table.Column, variables)
	for v := range variables {
		var parents [][]float64
		for _, e := range possible[:edges] {
			if e[1] == v {
				parents = append(parents, values[e[0]])
				arrows = append(arrows, dag.Edge{From: name(e[0]), To: name(v)})
			}
		}
		values[v] = form.equation(rng, parents, form.noise(rng, rows))
		columns[place[v]] = table.NumberColumn(name(v), values[v])
	}
	data, err := table.New(columns...)
	if err != nil {
		return nil, nil, err
	}
	graph, err := dag.New(data.Names(), arrows)
	return data, graph, err
}

// equation draws an equation and returns its standardised values. The noise
// has from 0.3 to 0.8 times the spread of one parent's effect.
func (f Form) equation(rng *rand.Rand, parents [][]float64, noise []float64) []float64 {
	if len(parents) == 0 {
		return noise
	}
	y, size := make([]float64, len(noise)), between(rng, 0.3, 0.8)
	switch f {
	case LinearGaussian, LinearNonGaussian:
		for _, p := range parents {
			floats.AddScaled(y, math.Copysign(between(rng, 0.5, 1.2), rng.NormFloat64()), p)
		}
	case Interacting:
		floats.AddScaled(y, math.Sqrt(float64(len(parents))), randomSurface(rng, parents))
	case Entangled:
		floats.Scale(size/2, noise)
		y = randomSurface(rng, append(slices.Clip(parents), noise))
		noise, size = LinearGaussian.noise(rng, len(y)), 0.1 // error of measurement
	default:
		for _, p := range parents {
			floats.AddScaled(y, between(rng, 0.7, 1.2), randomCurve(rng, p))
		}
	}
	if f == LocationScale {
		for _, p := range parents {
			for i, g := range randomCurve(rng, p) {
				noise[i] *= math.Exp(math.Tanh(g/2) / math.Sqrt(float64(len(parents))))
			}
		}
	}
	floats.AddScaled(y, size, noise)
	if f == PostNonlinear {
		distort(rng, standardise(y))
	}
	return standardise(y)
}

// noise draws a law, and then standardised values from it.
func (f Form) noise(rng *rand.Rand, rows int) []float64 {
	laws := []func() float64{
		rng.NormFloat64,
		rng.NormFloat64,
		rng.Float64,
		func() float64 { return rng.ExpFloat64() - rng.ExpFloat64() },
		func() float64 { return rng.ExpFloat64() + rng.ExpFloat64() },
		func() float64 { return math.Log(rng.ExpFloat64()) },
		func() float64 { return rng.NormFloat64() + 3*math.Round(0.8*rng.Float64()) },
	}
	switch f {
	case LinearGaussian:
		laws = laws[:1]
	case LinearNonGaussian:
		laws = laws[2:]
	}
	law, e := laws[rng.IntN(len(laws))], make([]float64, rows)
	for i := range e {
		e[i] = law()
	}
	return standardise(e)
}

func between(rng *rand.Rand, low, high float64) float64 { return low + (high-low)*rng.Float64() }

func standardise(x []float64) []float64 {
	mean, sd := stat.MeanStdDev(x, nil)
	floats.AddConst(-mean, x)
	floats.Scale(1/sd, x)
	return x
}

// RandomSiblings draws rows of two effects of a hidden cause, neither of which
// affects the other.
func RandomSiblings(rng *rand.Rand, form Form, rows int) (a, b []float64) {
	hidden := [][]float64{form.noise(rng, rows)}
	return form.equation(rng, hidden, form.noise(rng, rows)), form.equation(rng, hidden, form.noise(rng, rows))
}
