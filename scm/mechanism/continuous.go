package mechanism

import (
	"context"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/internal/indep"
	"github.com/causalflow/causalflow/internal/smooth"
)

// fitContinuous fits a variable that has a density: continuous, positive, or
// bounded with no mass at its limits.
func fitContinuous(ctx context.Context, child Column, parents []Column, opts Options) (Mechanism, error) {
	switch like := opts.Like.(type) {
	case *neural:
		return like.refit(ctx, child, parents, opts)
	case *locationScale:
		return fitLocationScale(ctx, child, parents, opts)
	}
	switch opts.Family {
	case Linear, Smooth:
		return fitLocationScale(ctx, child, parents, opts)
	case Auto:
		return fitBest(ctx, child, parents, opts)
	}
	base, err := smooth.Fit(ctx, child.Data, inputsOf(parents), smooth.Options{Links: linksOf(child), Weights: opts.Weights})
	if err != nil {
		return nil, err
	}
	m, err := trainNeural(ctx, base.Model, child, parents, opts)
	if err != nil {
		return nil, err
	}
	return m, m.resample(ctx, child, parents, opts)
}

const (
	// A network is tried on no fewer rows than this, and on no more than that.
	fewestNeuralRows, mostNeuralRows = 500, 20_000
	// misfitChance is the P-value at which the noise is taken to depend on the parents.
	misfitChance = 0.005
	// leastGain is what a network must add to a held-out row's log-density, on average.
	leastGain = 0.01
)

// fitBest fits a smooth equation. Only if its noise still depends on the
// parents does it try a network, which must then win on held-out rows.
func fitBest(ctx context.Context, child Column, parents []Column, opts Options) (Mechanism, error) {
	m, err := fitLocationScale(ctx, child, parents, opts)
	if err != nil || len(parents) == 0 {
		return m, err
	}
	return orNetwork(ctx, m, child, parents, opts)
}

func orNetwork(ctx context.Context, m *locationScale, child Column, parents []Column, opts Options) (Mechanism, error) {
	rows := evenSample(len(child.Data), opts)
	if len(rows) < fewestNeuralRows || !misfits(m, rowsOf(rows[:min(len(rows), 4000)], child, parents)) {
		return m, nil
	}
	rival, err := challenge(ctx, m, rowsOf(rows[len(rows)/4:], child, parents), rowsOf(rows[:len(rows)/4], child, parents), opts.Seed)
	if rival == nil {
		return m, err
	}
	all := rowsOf(rows, child, parents)
	return rival, rival.resample(ctx, all.child, all.parents, Options{Seed: opts.Seed})
}

// evenSample returns some rows in random order, each with a chance in proportion to its weight.
func evenSample(count int, opts Options) (rows []int) {
	rng := rand.New(rand.NewPCG(opts.Seed, 1))
	total, heaviest := float64(count), 1.0
	if opts.Weights != nil {
		total, heaviest = floats.Sum(opts.Weights), floats.Max(opts.Weights)
	}
	chance := min(1/heaviest, mostNeuralRows/total)
	for i := range count {
		if opts.Weights == nil && rng.Float64() < chance || opts.Weights != nil && rng.Float64() < chance*opts.Weights[i] {
			rows = append(rows, i)
		}
	}
	rng.Shuffle(len(rows), func(a, b int) { rows[a], rows[b] = rows[b], rows[a] })
	return rows
}

// A subset is some rows of a child and its parents.
type subset struct {
	child   Column
	parents []Column
}

func rowsOf(rows []int, child Column, parents []Column) subset {
	columns := append([]Column{child}, parents...)
	for j, column := range columns {
		columns[j].Data = array.Pick(column.Data, rows)
	}
	return subset{columns[0], columns[1:]}
}

func (s subset) logDensities(m Mechanism) []float64 {
	out := make([]float64, len(s.child.Data))
	m.Given(dataOf(s.parents), len(out)).LogDensity(out, s.child.Data)
	return out
}

// misfits reports whether the noise depends on any parent.
func misfits(m *locationScale, s subset) bool {
	z := make([]float64, len(s.child.Data))
	m.model.Given(dataOf(s.parents), len(z)).ToNormal(z, s.child.Data)
	noise := indep.Numbers(z)
	return slices.ContainsFunc(s.parents, func(parent Column) bool {
		side := indep.NewSide(indep.Column{Values: parent.Data, Unordered: levelsOf(parent.Variable) > 0})
		return indep.Test(noise, side).P < misfitChance/float64(len(s.parents))
	})
}

// challenge trains networks on some rows, and returns the best if it beats m on others.
func challenge(ctx context.Context, m *locationScale, train, test subset, seed uint64) (best *neural, err error) {
	champion, err := fitLocationScale(ctx, train.child, train.parents, Options{Like: m})
	if err != nil {
		return nil, err
	}
	// A warp or a varying scale in the base would only imitate what the network
	// learns, and so may curves: the plainer base goes first, and keeps a tie.
	links, inputs, bar := linksOf(train.child), inputsOf(train.parents), test.logDensities(champion)
	for _, options := range []smooth.Options{{Links: links}, {Links: links, Curves: true, Interactions: true, Noise: smooth.Learned}} {
		base, err := smooth.Fit(ctx, train.child.Data, inputs, options)
		if err != nil {
			return nil, err
		}
		rival, err := trainNeural(ctx, base.Model, train.child, train.parents, Options{Family: NSF, Seed: seed})
		if err != nil {
			return nil, err
		}
		scores, gain := test.logDensities(rival), 0.0
		for i, score := range scores {
			gain += min(max(score-bar[i], -5), 5) / float64(len(scores)) // so that one row cannot decide
		}
		if gain > leastGain {
			best, bar = rival, scores
		}
	}
	return best, nil
}
