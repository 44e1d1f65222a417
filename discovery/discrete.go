package discovery

import (
	"fmt"
	"math/rand/v2"

	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/internal/normal"
	"github.com/causalflow/causalflow/scm/mechanism"
)

// fitDiscrete fits the threshold or softmax mechanism of a variable with few values.
func (f *fitter) fitDiscrete(e equation, rows []int) (*fit, error) {
	opts := mechanism.Options{Family: mechanism.Smooth}
	if f.family == Linear {
		opts.Family = mechanism.Linear
	}
	child, parents := f.columns(e, rows)
	m, err := mechanism.Fit(f.ctx, child, parents, opts)
	if err != nil {
		return nil, err
	}
	scored, ok := m.(interface{ Evidence() float64 })
	if !ok {
		return nil, fmt.Errorf("the equation of %q has no evidence", child.Name)
	}
	return &fit{evidence: scored.Evidence(), family: Discrete, replay: func(rows []int) ([][]float64, []float64) {
		y, given := array.Pick(f.variables[e.child].graded.Data, rows), m.Given(f.values(e.parents, rows), len(rows))
		// A value fixes only a range of noise, within which these draws choose.
		noise, rng := make([][]float64, m.Noises()), rand.New(rand.NewPCG(f.seed, mix(uint64(e.child))))
		for k := range noise {
			noise[k] = normal.Draw(len(rows), rng)
		}
		given.Abduct(noise, y)
		logDensity := make([]float64, len(rows))
		given.LogDensity(logDensity, y)
		return noise, logDensity
	}}, nil
}
