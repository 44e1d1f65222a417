// Package elementwise has monotone maps of one number, and the layer that
// applies such a map to each dimension on its own.
//
// Every map here is a flows.Transformer, so coupling and autoregressive layers
// take it too. Package spline has more.
package elementwise

import (
	"math/rand/v2"

	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/ad"
	"github.com/causalflow/causalflow/flows/nn"
)

// A Layer transforms each dimension with parameters that are free, or that depend on the context alone.
type Layer struct {
	transformer flows.Transformer
	free        *ad.Param
	conditioner nn.Network
}

// New returns a layer that ignores any context.
func New(dim int, transformer flows.Transformer) *Layer {
	return &Layer{transformer: transformer, free: ad.NewParam(dim*transformer.Size(), 1, nil)}
}

// NewConditional returns a layer whose parameters a perceptron computes from
// the context. With a context of zero variables it is the same as New.
func NewConditional(dim, context int, transformer flows.Transformer, network nn.Options, rng *rand.Rand) *Layer {
	if context == 0 {
		return New(dim, transformer)
	}
	return &Layer{transformer: transformer, conditioner: nn.NewMLP(context, dim*transformer.Size(), network, rng)}
}

// Forward implements flows.Bijector.
func (l *Layer) Forward(x, context *ad.Tensor) (y, logDet *ad.Tensor, err error) {
	return flows.Transform(l.transformer.Forward, x, l.theta(x, context))
}

// Inverse implements flows.Bijector.
func (l *Layer) Inverse(y, context *ad.Tensor) (x, logDet *ad.Tensor, err error) {
	return flows.Transform(l.transformer.Inverse, y, l.theta(y, context))
}

func (l *Layer) theta(x, context *ad.Tensor) *ad.Tensor {
	if l.conditioner != nil {
		return l.conditioner.Apply(context)
	}
	return x.Tape().Param(l.free).Broadcast(l.free.Rows(), x.Cols())
}

// Params implements flows.Bijector.
func (l *Layer) Params() []*ad.Param {
	if l.conditioner != nil {
		return l.conditioner.Params()
	}
	return []*ad.Param{l.free}
}
