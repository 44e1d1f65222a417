package nn

import (
	"math/rand/v2"

	"github.com/causalflow/causalflow/flows/ad"
)

// Coefficients are a layer's numbers: free ones, which a perceptron moves with the context if there is one.
type Coefficients struct {
	free    *ad.Param
	network *MLP
}

// NewCoefficients returns numbers that start near the given values, whatever the context.
func NewCoefficients(start []float64, context int, options Options, rng *rand.Rand) *Coefficients {
	c := &Coefficients{free: ad.NewParam(len(start), 1, nil)}
	c.free.Set(start)
	if context > 0 {
		c.network = NewMLP(context, len(start), options, rng)
	}
	return c
}

// Normals draws n starting values around zero.
func Normals(n int, deviation float64, rng *rand.Rand) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = deviation * rng.NormFloat64()
	}
	return values
}

// Given returns a column for each observation or, if they were made without a context, one for all.
func (c *Coefficients) Given(t *ad.Tape, context *ad.Tensor) *ad.Tensor {
	if c.network == nil {
		return t.Param(c.free)
	}
	return c.network.Apply(context).Add(t.Param(c.free))
}

// Params lists the perceptron's parameters and then the free numbers.
func (c *Coefficients) Params() []*ad.Param {
	if c.network == nil {
		return []*ad.Param{c.free}
	}
	return append(c.network.Params(), c.free)
}
