package continuous

import (
	"math/rand/v2"

	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/ad"
)

// NewAugmented returns an augmented neural ODE (Dupont and others, 2019): the
// data move through a space with more dimensions, where their paths can pass
// each other. Those dimensions start as normal noise (Huang and others, 2020).
//
// The result is not a bijection of the data, and its Padding says so: its
// log-density is a random lower bound, and ToNoise refuses.
func NewAugmented(dim, padding, context int, options Options, rng *rand.Rand) *flows.Flow {
	flow := flows.New(dim, context, flows.Chain{pad(padding), New(dim+padding, context, options, rng)})
	flow.Padding = padding
	return flow
}

// A pad adds that many random dimensions. In place of a log-determinant it
// takes their log-density off that of the whole.
type pad int

func (p pad) Forward(x, _ *ad.Tensor) (y, logDet *ad.Tensor, err error) {
	t := x.Tape()
	noise := t.Generate(int(p), x.Cols(), t.Rand.NormFloat64)
	return ad.Concat(x, noise), flows.Normal{}.LogDensity(noise).SumRows().Neg(), nil
}

func (p pad) Inverse(y, _ *ad.Tensor) (x, logDet *ad.Tensor, err error) {
	dim := y.Rows() - int(p)
	return y.Slice(0, dim), flows.Normal{}.LogDensity(y.Slice(dim, y.Rows())).SumRows(), nil
}

func (pad) Params() []*ad.Param { return nil }
