// Carefl repeats the direction experiment of Khemakhem, Monti, Leech and
// Hyvärinen, "Causal Autoregressive Flows" (2021): four equations, 25 to 500 rows.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/causalflow/causalflow/discovery"
	"github.com/causalflow/causalflow/examples/internal/study"
	"github.com/causalflow/causalflow/internal/parallel"
	"github.com/causalflow/causalflow/scm/table"
)

var sizes = []int{25, 50, 100, 250, 500}

// An equation gives the effect from the cause x and the noise e. Its weights v and w are drawn once for a pair.
type equation struct {
	name   string
	effect func(x, e, v, w float64) float64
}

var equations = []equation{
	{"linear", func(x, e, _, _ float64) float64 { return x + e }},
	{"additive", func(x, e, _, _ float64) float64 { return x + x*x*x/2 + e }},
	{"modulated noise", func(x, e, v, w float64) float64 { return sigmoid(v*x) + x*x/2 + sigmoid(w*x)*e }},
	{"nonlinear noise", func(x, e, _, w float64) float64 { return sigmoid(sigmoid(w*x) + e) }},
}

func sigmoid(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

type settings struct {
	family string
	trials int
	seed   uint64
}

func main() {
	var s settings
	flag.StringVar(&s.family, "family", "auto", "the family of equations; neural is CAREFL's own")
	flag.IntVar(&s.trials, "trials", 100, "the pairs for each cell of the table")
	flag.Uint64Var(&s.seed, "seed", 1, "the seed of the simulations")
	study.Main(s.run)
}

func (s *settings) run(ctx context.Context, out io.Writer) error {
	family, err := discovery.ParseFamily(s.family)
	if err != nil {
		return err
	}
	header := []any{"Equation"}
	for _, rows := range sizes {
		header = append(header, fmt.Sprint(rows, " rows"))
	}
	results := study.NewTable(header...)
	for k, eq := range equations {
		cells := []any{eq.name}
		for _, rows := range sizes {
			right := make([]float64, s.trials)
			err := parallel.For(ctx, s.trials, func(trial int) (err error) {
				right[trial], err = eq.try(ctx, rand.New(rand.NewPCG(s.seed, uint64(k<<48|rows<<32|trial))), rows, family)
				return err
			})
			if err != nil {
				return err
			}
			cells = append(cells, study.Percent(floats.Sum(right), float64(s.trials)))
		}
		results.Add(cells...)
	}
	results.Print(out)
	return nil
}

// try simulates a pair with Laplace cause and noise, and returns 1 if the best guess is right.
func (eq equation) try(ctx context.Context, rng *rand.Rand, rows int, family discovery.Family) (float64, error) {
	laplace := func() float64 { return (rng.ExpFloat64() - rng.ExpFloat64()) / math.Sqrt2 }
	x, y := make([]float64, rows), make([]float64, rows)
	v, w := 1+rng.NormFloat64(), 1+rng.NormFloat64()
	for i := range x {
		x[i] = laplace()
		y[i] = eq.effect(x[i], laplace(), v, w)
	}
	data, err := table.New(table.NumberColumn("x", x), table.NumberColumn("y", y))
	if err != nil {
		return 0, err
	}
	result, err := discovery.Pair(ctx, data, "x", "y", discovery.Options{Family: family})
	if err != nil || result.Edge.From != "x" {
		return 0, err
	}
	return 1, nil
}
