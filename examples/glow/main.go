// Glow trains a small multi-scale Glow on generated 8×8 images, and compares it
// with simpler models and with the images' true density.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat"

	"github.com/causalflow/causalflow/examples/internal/study"
	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/ad"
	"github.com/causalflow/causalflow/flows/catalog"
	"github.com/causalflow/causalflow/flows/linear"
	"github.com/causalflow/causalflow/internal/chart"
)

type settings struct {
	images, epochs int
	seed           uint64
	plot           string
}

func main() {
	var s settings
	flag.IntVar(&s.images, "images", 10_000, "the images to train on; a fifth as many new ones are the test")
	flag.IntVar(&s.epochs, "epochs", 20, "the passes over them")
	flag.Uint64Var(&s.seed, "seed", 1, "the random seed")
	flag.StringVar(&s.plot, "plot", "", "draw each model's images in `file`, .svg or .png")
	study.Main(func(ctx context.Context, out io.Writer) error {
		results, err := s.compare(ctx)
		if err != nil {
			return err
		}
		return s.report(out, results)
	})
}

// A result tells of one model, or of the truth.
type result struct {
	name             string
	parameters       int
	heldOut, seconds float64
	drawn            [][]float64
}

// compare returns the truth's result first, and that of the multi-scale Glow last.
func (s settings) compare(ctx context.Context) ([]result, error) {
	flat, err := catalog.New(catalog.Spec{Kind: "glow", Dim: pixels, Seed: s.seed})
	if err != nil {
		return nil, err
	}
	glow, err := catalog.New(catalog.Spec{Kind: "glow", Shape: []int{1, side, side}, Seed: s.seed})
	if err != nil {
		return nil, err
	}
	rng := rand.New(rand.NewPCG(s.seed, 0))
	train, test := generate(s.images, rng), generate(s.images/5, rng)
	results := []result{{name: "truth", heldOut: stat.Mean(trueLogDensity(test), nil), drawn: generate(shown, rng)}}
	for _, model := range []struct {
		name string
		flow *flows.Flow
	}{
		{"normal, any covariance", flows.New(pixels, 0, linear.NewDense(pixels))},
		{"Glow on 64 columns", flat.Flow},
		{"multi-scale Glow", glow.Flow},
	} {
		r, err := s.train(ctx, model.flow, train, test)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", model.name, err)
		}
		r.name = model.name
		results = append(results, r)
	}
	return results, nil
}

func (s settings) train(ctx context.Context, flow *flows.Flow, train, test [][]float64) (result, error) {
	start := study.CPUTime()
	if _, err := flow.Fit(ctx, train, nil, flows.Options{Epochs: s.epochs, Seed: s.seed, Tuning: flows.Tuning{Batch: 64}}); err != nil {
		return result{}, err
	}
	r := result{parameters: ad.Count(flow.Layers.Params()), seconds: (study.CPUTime() - start).Seconds()}
	scores, err := flow.LogDensity(ctx, test, nil)
	if err != nil {
		return result{}, err
	}
	r.heldOut = stat.Mean(scores, nil)
	r.drawn, err = flow.Sample(ctx, shown, nil, rand.New(rand.NewPCG(s.seed, 1)))
	return r, err
}

func (s settings) report(out io.Writer, results []result) error {
	table := study.NewTable("model", "parameters", "log-density of a new image", "gap", "CPU s")
	var panels []chart.Panel
	for _, r := range results {
		table.Add(r.name, r.parameters, fmt.Sprintf("%.1f", r.heldOut), fmt.Sprintf("%.1f", results[0].heldOut-r.heldOut), fmt.Sprintf("%.0f", r.seconds))
		panels = append(panels, strip(r.name, r.drawn))
	}
	table.Print(out)
	if s.plot == "" {
		return nil
	}
	return chart.Grid(1, panels...).WriteFile(s.plot)
}
