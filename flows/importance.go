package flows

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/causalflow/causalflow/flows/ad"
	"github.com/causalflow/causalflow/internal/parallel"
)

// Diagnostics judge a flow as an approximation of a target, by the importance
// weights of its draws: the target's density over the flow's.
type Diagnostics struct {
	// ELBO is the mean log weight, a lower bound on the log of the target's constant.
	ELBO float64
	// LogEvidence is the log of the mean weight, which estimates that constant itself.
	// Its excess over ELBO is the divergence of the flow from the target.
	LogEvidence float64
	// Efficiency is the effective share of the draws, 1 for a perfect fit.
	Efficiency float64
	// ParetoK is the shape of the weights' tail. Above 0.7 the flow misses too
	// much of the target for the other figures to be trusted.
	ParetoK float64
}

// Diagnose weighs draws from the flow against the target.
func (f *Flow) Diagnose(ctx context.Context, target Target, seed uint64) (Diagnostics, error) {
	const tile = 256
	logWeights := make([]float64, drawsPerPass)
	err := parallel.Tiles(ctx, len(logWeights), tile, func(from, to int) error {
		t := ad.NewTape(ad.Float64)
		t.Seed(^seed, uint64(from))
		x, logDensity, err := f.Draw(t, to-from, nil)
		if err == nil {
			target(x).Sub(logDensity).Read(logWeights[from:to])
		}
		return err
	})
	if err != nil {
		return Diagnostics{}, err
	}
	slices.Sort(logWeights)
	n, total := float64(len(logWeights)), floats.LogSumExp(logWeights)
	weights := make([]float64, len(logWeights))
	for i, logWeight := range logWeights {
		weights[i] = math.Exp(logWeight - total)
	}
	return Diagnostics{
		ELBO: stat.Mean(logWeights, nil), LogEvidence: total - math.Log(n),
		Efficiency: 1 / (n * floats.Dot(weights, weights)), ParetoK: paretoShape(weights),
	}, nil
}

// paretoShape fits a generalised Pareto distribution to the largest of some
// sorted values, by the profile likelihood average of Zhang and Stephens (2009).
func paretoShape(sorted []float64) float64 {
	const candidates = 50
	n := int(3 * math.Sqrt(float64(len(sorted))))
	tail := slices.Clone(sorted[len(sorted)-n:])
	floats.AddConst(-sorted[len(sorted)-n-1], tail)
	if tail[n/4] == 0 { // The weights are equal, or one has it all.
		return math.Copysign(1, sorted[len(sorted)-1]-0.5)
	}
	shapeAt := func(rate float64) (shape float64) {
		for _, x := range tail {
			shape += math.Log1p(-rate*x) / float64(n)
		}
		return shape
	}
	rates, fits := make([]float64, candidates), make([]float64, candidates)
	for j := range rates {
		rates[j] = 1/tail[n-1] + (1-math.Sqrt(candidates/(float64(j)+0.5)))/(3*tail[n/4])
		shape := shapeAt(rates[j])
		fits[j] = float64(n) * (math.Log(-rates[j]/shape) - shape - 1)
	}
	total, rate := floats.LogSumExp(fits), 0.0
	for j, fit := range fits {
		rate += math.Exp(fit-total) * rates[j]
	}
	return shapeAt(rate)
}
