// Gallery fits every kind of flow, with its defaults, to three densities in the
// plane. It compares each with the truth on new rows, and draws them all.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/causalflow/causalflow/examples/internal/study"
	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/catalog"
	"github.com/causalflow/causalflow/internal/chart"
)

type settings struct {
	kinds      []string
	rows, side int
	seed       uint64
	plot       string
}

func main() {
	var s settings
	var all []string
	for _, kind := range catalog.Kinds() {
		all = append(all, kind.Name)
	}
	kinds := flag.String("kinds", strings.Join(all, ","), "the `kinds` to fit")
	flag.IntVar(&s.rows, "rows", 3000, "the rows to train on, and to test on")
	flag.IntVar(&s.side, "side", 56, "the cells along each side of a picture")
	flag.Uint64Var(&s.seed, "seed", 1, "the random seed")
	flag.StringVar(&s.plot, "plot", "", "draw the densities in `file`, .svg or .png")
	study.Main(func(ctx context.Context, out io.Writer) error {
		s.kinds = strings.Split(*kinds, ",")
		return s.run(ctx, out)
	})
}

// A problem holds the rows that every kind gets for one target.
type problem struct{ train, test, grid [][]float64 }

// A result is a density's mean logarithm on the test rows, and its logarithm on the grid.
type result struct {
	heldOut, seconds float64
	grid             []float64
	bound            bool
}

func (s settings) run(ctx context.Context, out io.Writer) error {
	rng := rand.New(rand.NewPCG(s.seed, 0))
	var problems []problem
	var truths []result
	header, first := []any{"kind"}, []any{"truth"}
	for _, t := range targets {
		p := problem{t.sample(s.rows, rng), t.sample(s.rows, rng), grid(s.side)}
		truth := result{heldOut: stat.Mean(t.score(p.test), nil), grid: t.score(p.grid)}
		problems, truths = append(problems, p), append(truths, truth)
		header, first = append(header, t.name, "gap", "CPU s"), append(first, fmt.Sprintf("%.3f", truth.heldOut), "", "")
	}
	table, panels := study.NewTable(header...), []chart.Panel{s.picture("truth", truths, truths)}
	table.Add(first...)
	for _, kind := range s.kinds {
		var results []result
		var cells []any
		for i, p := range problems {
			r, err := s.fit(ctx, kind, p)
			if err != nil {
				return fmt.Errorf("%s on %s: %w", kind, targets[i].name, err)
			}
			results = append(results, r)
			cells = append(cells, fmt.Sprintf("%.3f", r.heldOut), fmt.Sprintf("%.3f", truths[i].heldOut-r.heldOut), fmt.Sprintf("%.1f", r.seconds))
		}
		if results[0].bound {
			kind += " (lower bound)"
		}
		table.Add(append([]any{kind}, cells...)...)
		panels = append(panels, s.picture(kind, results, truths))
	}
	table.Print(out)
	if s.plot == "" {
		return nil
	}
	return chart.Grid(4, panels...).WriteFile(s.plot)
}

func (s settings) fit(ctx context.Context, kind string, p problem) (result, error) {
	model, err := catalog.New(catalog.Spec{Kind: kind, Dim: 2, Seed: s.seed})
	if err != nil {
		return result{}, err
	}
	start := study.CPUTime()
	if _, err := model.Fit(ctx, p.train, nil, flows.Options{Seed: s.seed}); err != nil {
		return result{}, err
	}
	r := result{seconds: (study.CPUTime() - start).Seconds(), bound: model.Padding > 0}
	scores, err := model.LogDensity(ctx, p.test, nil)
	if err != nil {
		return result{}, err
	}
	r.heldOut = stat.Mean(scores, nil)
	r.grid, err = model.LogDensity(ctx, p.grid, nil)
	return r, err
}

// grid lists the centres of the cells of a square, in reading order.
func grid(side int) [][]float64 {
	x, y := make([]float64, side*side), make([]float64, side*side)
	at := func(i int) float64 { return reach * (float64(2*i+1)/float64(side) - 1) }
	for i := range x {
		x[i], y[i] = at(i%side), -at(i/side)
	}
	return [][]float64{x, y}
}

// picture sets the targets side by side. Its shade is the square root of the
// density, which shows the faint parts, on the scale of the truth's peak.
func (s settings) picture(title string, results, truths []result) chart.Panel {
	var peaks []float64
	for _, truth := range truths {
		peaks = append(peaks, slices.Max(truth.grid))
	}
	return study.Picture(title, len(results)*s.side, s.side, 1, func(col, row int) float64 {
		i := col / s.side
		return math.Exp((results[i].grid[row*s.side+col%s.side] - peaks[i]) / 2)
	})
}
