package main

import (
	"context"
	"fmt"
	"hash/fnv"
	"io"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/causalflow/causalflow/examples/internal/study"
	"github.com/causalflow/causalflow/scm/simulate"
)

var (
	sizes = []int{50, 100, 200, 500, 1000, 2000}
	forms = []simulate.Form{
		simulate.LinearNonGaussian, simulate.Additive, simulate.LocationScale, simulate.PostNonlinear, simulate.Entangled,
	}
)

// A scenario is a way to simulate pairs.
type scenario struct {
	name string
	draw func(rng *rand.Rand, rows int) (x, y []float64)
}

func anyForm(rng *rand.Rand) simulate.Form { return forms[rng.IntN(len(forms))] }

// directed are the scenarios in which x causes y.
func directed() (all []scenario) {
	for _, form := range forms {
		all = append(all, scenario{string(form), func(rng *rand.Rand, rows int) (x, y []float64) {
			return simulate.RandomPair(rng, form, rows, 0)
		}})
	}
	return append(all,
		scenario{"any, with a hidden confounder", func(rng *rand.Rand, rows int) (x, y []float64) {
			return simulate.RandomPair(rng, anyForm(rng), rows, 1)
		}},
		scenario{"any, mixing two hidden groups", func(rng *rand.Rand, rows int) (x, y []float64) {
			x, y = simulate.RandomPair(rng, anyForm(rng), rows, 0)
			u, v := simulate.RandomPair(rng, anyForm(rng), rows/4, 0)
			across, up := 1.5*rng.NormFloat64(), 1.5*rng.NormFloat64()
			for i := range u {
				x[i], y[i] = u[i]+across, v[i]+up
			}
			return x, y
		}},
		scenario{"any, measured with error and rounded", func(rng *rand.Rand, rows int) (x, y []float64) {
			x, y = simulate.RandomPair(rng, anyForm(rng), rows, 0)
			for i := range x {
				x[i], y[i] = math.Round(10*x[i]+2*rng.NormFloat64()), math.Round(10*y[i]+2*rng.NormFloat64())
			}
			return x, y
		}})
}

// undirected are the scenarios that hold no direction to be found.
func undirected() []scenario {
	gaussian := func(name string, change func(v float64) float64, both bool) scenario {
		return scenario{name, func(rng *rand.Rand, rows int) (x, y []float64) {
			x, y = simulate.RandomPair(rng, simulate.LinearGaussian, rows, 0)
			for i := range x {
				y[i] = change(y[i])
				if both {
					x[i] = change(x[i])
				}
			}
			return x, y
		}}
	}
	thirds := func(v float64) float64 { return math.Round(3 * v) }
	return []scenario{
		gaussian("linear-Gaussian", func(v float64) float64 { return v }, true),
		gaussian("the same, both rounded to a third of their spread", thirds, true),
		gaussian("the same, one rounded so", thirds, false),
		gaussian("the same, one heaped on round numbers", func(v float64) float64 {
			if tenths := math.Round(10 * v); math.Mod(math.Abs(1000*v), 1) < 0.4 {
				return tenths
			}
			return 5 * math.Round(2*v)
		}, false),
		gaussian("the same, as five-point ratings", func(v float64) float64 { return min(max(math.Round(v), -2), 2) }, true),
		gaussian("the same, one with a ceiling on 7% of its rows", func(v float64) float64 { return min(v, 1.5) }, false),
		{"independent", func(rng *rand.Rand, rows int) (x, y []float64) {
			x, _ = simulate.RandomPair(rng, anyForm(rng), rows, 0)
			_, y = simulate.RandomPair(rng, anyForm(rng), rows, 0)
			return x, y
		}},
		{"two effects of a hidden cause", func(rng *rand.Rand, rows int) (x, y []float64) {
			return simulate.RandomSiblings(rng, anyForm(rng), rows)
		}},
	}
}

func (s *settings) simulate(ctx context.Context, c scenario) ([]trial, error) {
	hash := fnv.New64()
	fmt.Fprint(hash, c.name, s.seed)
	stream := hash.Sum64()
	return s.try(ctx, s.trials, func(k int) (trial, error) {
		x, y := c.draw(rand.New(rand.NewPCG(stream, uint64(k))), sizes[k%len(sizes)])
		return newTrial(x, y, 1)
	})
}

func (s *settings) simulations(ctx context.Context, out io.Writer) error {
	results := accuracyTable("Simulation")
	var all []trial
	for _, c := range directed() {
		trials, err := s.simulate(ctx, c)
		if err != nil {
			return err
		}
		addAccuracy(results, c.name, trials)
		all = append(all, trials...)
	}
	addAccuracy(results, "**All**", all)
	results.Print(out)
	calibration(all).Print(out)

	results = study.NewTable("No direction to find", "Pairs", "Given an edge", "Decided")
	for _, c := range undirected() {
		trials, err := s.simulate(ctx, c)
		if err != nil {
			return err
		}
		sum := scoreOf(trials)
		results.Add(c.name, len(trials), study.Percent(sum.related, sum.all), study.Percent(sum.decided, sum.all))
	}
	results.Print(out)
	return nil
}

// calibration sets the stated confidence against the share that was right.
func calibration(trials []trial) study.Table {
	results, limits := study.NewTable("Confidence", "Pairs", "Stated", "Right"), []float64{0, 0.6, 0.8, 0.9, 0.97, 1}
	for k, high := range limits[1:] {
		within := slices.DeleteFunc(slices.Clone(trials), func(t trial) bool {
			return t.result.Edge.Confidence <= limits[k] || t.result.Edge.Confidence > high
		})
		sum := scoreOf(within)
		results.Add(fmt.Sprint(limits[k], " to ", high), len(within), study.Percent(sum.confidence, sum.all), study.Percent(sum.right, sum.all))
	}
	return results
}
