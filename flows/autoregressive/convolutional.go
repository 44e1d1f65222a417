package autoregressive

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/ad"
	"github.com/causalflow/causalflow/flows/nn"
)

// A Convolutional is an autoregressive layer on images or series, whose order
// is site by site, and channel by channel within a site.
type Convolutional struct {
	transformer flows.Transformer
	network     *nn.ConvNet
}

// NewConvolutional returns a layer whose conditioner is a masked convolution,
// given nn.MaskedWindow, or a causal one, given nn.Causal.
func NewConvolutional(stencil *nn.Stencil, channels, context int, transformer flows.Transformer, network nn.Options, rng *rand.Rand) (*Convolutional, error) {
	size := nn.Convolution{Stencil: stencil, Inputs: channels, Outputs: channels * transformer.Size(), Context: context}
	conditioner, err := nn.NewMaskedConvNet(size, network, rng)
	if err != nil {
		return nil, err
	}
	return &Convolutional{transformer, conditioner}, nil
}

// Forward implements flows.Bijector.
func (l *Convolutional) Forward(x, context *ad.Tensor) (y, logDet *ad.Tensor, err error) {
	return flows.Transform(l.transformer.Forward, x, l.theta(x, context))
}

// Inverse implements flows.Bijector. Each pass of the network revises every
// dimension and makes at least one more exact. Unless a gradient is wanted,
// it stops once nothing moves, which is usually far sooner.
func (l *Convolutional) Inverse(y, context *ad.Tensor) (x, logDet *ad.Tensor, err error) {
	t := y.Tape()
	mark := t.Mark()
	x = y
	for range y.Rows() {
		before := x
		if x, logDet, err = flows.Transform(l.transformer.Inverse, y, l.theta(x, context)); err != nil {
			return nil, nil, err
		}
		if !x.Tracked() && floats.EqualApprox(x.Values(), before.Values(), 16*t.Epsilon()) {
			break
		}
		t.Release(mark, x, logDet)
	}
	return x, logDet, nil
}

// theta bounds the network's input, lest a dimension that is not yet found overflow and spoil the rest.
func (l *Convolutional) theta(x, context *ad.Tensor) *ad.Tensor {
	const farthest = 1e6
	return l.network.Apply(ad.Concat(x.Clamp(-farthest, farthest), context))
}

// Params implements flows.Bijector.
func (l *Convolutional) Params() []*ad.Param { return l.network.Params() }
