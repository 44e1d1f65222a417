// Package posterior samples hidden standard normal noise given evidence, for
// many independent cases at once, by sequential Monte Carlo: the likelihood is
// turned on in steps, and after each the particles are resampled and moved.
// That copes with sharp, many-peaked and discontinuous likelihoods alike.
package posterior

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/internal/normal"
)

const (
	// MinDraws is the fewest particles that give a usable sample.
	MinDraws = 24

	maxStages     = 60
	movesPerStage = 2
)

// A Likelihood sets out[i] to the log-likelihood of case owner[i] at the point
// whose d-th coordinate is points[d][i].
type Likelihood func(out []float64, points [][]float64, owner []int)

// A Sample holds the same number of equally weighted draws for every case.
type Sample struct {
	// Points[d][c*draws+k] is coordinate d of draw k for case c.
	Points [][]float64
	// LogEvidence is each case's log-likelihood, averaged over the prior.
	LogEvidence []float64
}

// An ImplausibleError reports a case whose evidence no noise accounts for.
type ImplausibleError struct{ Case int }

func (ImplausibleError) Error() string {
	return "the model finds this row all but impossible, so it cannot infer the missing values; check for a typing error"
}

// Stratified returns draws standard normal values for each case, one from each
// equally likely slice in random order, so that their averages err far less.
func Stratified(cases, draws int, rng *rand.Rand) []float64 {
	z := make([]float64, cases*draws)
	for block := range slices.Chunk(z, draws) {
		offset := rng.Float64()
		for k := range block {
			at := rng.IntN(k + 1)
			block[k], block[at] = block[at], normal.Quantile((float64(k)+offset)/float64(draws))
		}
	}
	return z
}

// Draw samples each case's posterior over dims coordinates.
func Draw(ctx context.Context, likelihood Likelihood, cases, dims, draws int, rng *rand.Rand) (*Sample, error) {
	particles := max(draws, MinDraws)
	s := sampler{likelihood: likelihood, rng: rng, dims: dims}
	swarms := make([]*swarm, cases)
	for c := range swarms {
		swarms[c] = newSwarm(c, particles, dims, rng)
	}
	s.evaluate(swarms)
	for _, w := range swarms {
		w.points, w.proposed = w.proposed, w.points
		w.logLik, w.proposedLogLik = w.proposedLogLik, w.logLik
	}

	for stage, active := 0, slices.Clone(swarms); len(active) > 0; stage++ {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for _, w := range active {
			if stage == maxStages || !w.temper(rng) {
				return nil, ImplausibleError{w.owner}
			}
		}
		s.move(active)
		active = slices.DeleteFunc(active, func(w *swarm) bool { return w.heat == 1 })
	}
	return collect(swarms, dims, draws, rng), nil
}

// A sampler batches the likelihood over all swarms, which is where the time goes.
type sampler struct {
	likelihood Likelihood
	rng        *rand.Rand
	dims       int
}

func (s sampler) move(swarms []*swarm) {
	for range movesPerStage {
		for _, w := range swarms {
			w.propose(s.rng)
		}
		s.evaluate(swarms)
		for _, w := range swarms {
			w.accept(s.rng)
		}
	}
}

// evaluate scores every swarm's proposed points.
func (s sampler) evaluate(swarms []*swarm) {
	if len(swarms) == 0 {
		return
	}
	size := len(swarms[0].logLik)
	out, owner := make([]float64, len(swarms)*size), make([]int, len(swarms)*size)
	points := array.Zeros(s.dims, len(out))
	for c, w := range swarms {
		for k := range size {
			owner[c*size+k] = w.owner
			for d, x := range w.row(w.proposed, k) {
				points[d][c*size+k] = x
			}
		}
	}
	s.likelihood(out, points, owner)
	for c, w := range swarms {
		w.score(out[c*size:][:size])
	}
}

func collect(swarms []*swarm, dims, draws int, rng *rand.Rand) *Sample {
	sample := &Sample{Points: array.Zeros(dims, len(swarms)*draws), LogEvidence: make([]float64, len(swarms))}
	for c, w := range swarms {
		sample.LogEvidence[c] = w.logEvidence
		// Resampling leaves copies side by side, so take them in random order.
		for k, particle := range rng.Perm(len(w.logLik))[:draws] {
			for d, x := range w.row(w.points, particle) {
				sample.Points[d][c*draws+k] = x
			}
		}
	}
	return sample
}
