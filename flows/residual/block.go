package residual

import (
	"math/rand/v2"

	"github.com/causalflow/causalflow/flows/ad"
)

// A Block is y = x + g(x): the layer of an i-ResNet (Behrmann and others,
// 2019), a Residual Flow (Chen and others, 2019) and an i-DenseNet
// (Perugachi-Diaz and others, 2021). Only its Inverse needs the solver.
type Block struct{ contraction }

// NewBlock returns a block that starts near the identity.
func NewBlock(dim, context int, options Options, rng *rand.Rand) *Block {
	return &Block{newContraction(dim, context, options, rng)}
}

// Forward implements flows.Bijector.
func (b *Block) Forward(x, context *ad.Tensor) (y, logDet *ad.Tensor, err error) {
	shift, jacobian := b.network.On(x.Tape(), context).Linearize(x)
	return x.Add(shift), b.estimator.logDet(x, jacobian)(1), nil
}

// Inverse implements flows.Bijector.
func (b *Block) Inverse(y, context *ad.Tensor) (x, logDet *ad.Tensor, err error) {
	g := b.network.On(y.Tape(), context)
	if x, err = solve(g, 1, y); err != nil {
		return nil, nil, err
	}
	_, jacobian := g.Linearize(x)
	return x, b.estimator.logDet(x, jacobian)(1).Neg(), nil
}
