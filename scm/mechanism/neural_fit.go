package mechanism

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/ad"
	"github.com/causalflow/causalflow/flows/catalog"
	"github.com/causalflow/causalflow/internal/simd"
	"github.com/causalflow/causalflow/internal/smooth"
)

func flowSpec(kind string, features int, seed uint64) catalog.Spec {
	return catalog.Spec{Kind: kind, Dim: 1, Context: features, Layers: 1, Seed: seed}
}

// trainNeural trains a flow of the family's kind on the noise that the base leaves.
func trainNeural(ctx context.Context, base *smooth.Model, child Column, parents []Column, opts Options) (*neural, error) {
	data, levels := dataOf(parents), make([]int, len(parents)+1)
	for j, parent := range parents {
		levels[j] = levelsOf(parent.Variable)
	}
	m := &neural{Base: base, Features: featuresOf(append(slices.Clip(data), base.Given(data, len(child.Data)).Location), levels)}
	var err error
	m.Flow, err = catalog.New(flowSpec(string(opts.Family), len(m.Features), opts.Seed))
	if err != nil {
		return nil, err
	}
	t := m.training(child, parents)
	tuning := flows.Tuning{LearningRate: 0.02, Patience: 12, WeightDecay: 0.5 * min(1, 2500/float64(len(child.Data)))}
	if _, err := m.Flow.Fit(ctx, t.noise, t.features, flows.Options{Tuning: tuning, Weights: opts.Weights, Seed: opts.Seed, RawUnits: true}); err != nil {
		return nil, err
	}
	if !t.rises(ctx, m.Flow) {
		return nil, fmt.Errorf("a %s flow does not rise with its noise; choose another mechanism", opts.Family)
	}
	return m, nil
}

// A training is the rows on which a flow is trained.
type training struct{ noise, features [][]float64 }

func (m *neural) training(child Column, parents []Column) training {
	c, z := m.given(dataOf(parents), len(child.Data)), make([]float64, len(child.Data))
	c.base.ToNormal(z, child.Data)
	return training{[][]float64{z}, c.features}
}

// rises reports whether the flow is a bijection, and increases.
func (t training) rises(ctx context.Context, flow *catalog.Model) bool {
	given := make([][]float64, len(t.features))
	for j, column := range t.features {
		given[j] = []float64{column[0], column[0]}
	}
	noise, _, err := flow.ToNoise(ctx, [][]float64{{-1, 1}}, given)
	return err == nil && noise[0][0] < noise[0][1]
}

// tuneUp trains a copy of the flow a little further.
func (t training) tuneUp(ctx context.Context, flow *catalog.Model, weights []float64, seed uint64) (*catalog.Model, error) {
	const steps, batch = 80, 256
	tuned, rows := flowWith(flow, ad.Flatten(flow.Params())), len(t.noise[0])
	options := flows.Options{Weights: weights, Seed: seed, Epochs: max(steps/((rows+batch-1)/batch), 1)}
	options.LearningRate, options.Batch = 0.004, batch
	_, err := tuned.Fit(ctx, t.noise, t.features, options)
	return tuned, err
}

// resample tunes the flow to several Bayesian bootstraps of all the rows. Their
// mean is a steadier fit, and their spread is its uncertainty.
func (m *neural) resample(ctx context.Context, child Column, parents []Column, opts Options) error {
	const count = 6
	t := m.training(child, parents)
	rng, weights := rand.New(rand.NewPCG(opts.Seed, 2)), make([]float64, len(t.noise[0]))
	replicates, mean := make([][]float64, count), make([]float64, ad.Count(m.Flow.Params()))
	for k := range replicates {
		for i := range weights {
			weights[i] = rng.ExpFloat64()
			if opts.Weights != nil {
				weights[i] *= opts.Weights[i]
			}
		}
		tuned, err := t.tuneUp(ctx, m.Flow, weights, rng.Uint64())
		if err != nil {
			return err
		}
		replicates[k] = ad.Flatten(tuned.Params())
		floats.AddScaled(mean, 1.0/count, replicates[k])
	}
	ad.Restore(m.Flow.Params(), mean)
	for _, params := range replicates {
		spread := make([]float32, len(mean))
		simd.Convert(spread, floats.SubTo(params, params, mean))
		m.Spread = append(m.Spread, spread)
	}
	return nil
}

// refit fits the base to other rows, and tunes the flow to the noise that it leaves.
func (m *neural) refit(ctx context.Context, child Column, parents []Column, opts Options) (*neural, error) {
	estimate, err := m.Base.Refit(ctx, child.Data, dataOf(parents), opts.Weights)
	if err != nil {
		return nil, err
	}
	refitted := &neural{estimate.Model, m.Features, m.Flow, m.Spread}
	refitted.Flow, err = refitted.training(child, parents).tuneUp(ctx, m.Flow, opts.Weights, opts.Seed)
	return refitted, err
}
