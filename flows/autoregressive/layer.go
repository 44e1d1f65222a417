// Package autoregressive has layers that transform each dimension with
// parameters computed from the dimensions before it.
//
// With elementwise.Affine a layer is that of the masked autoregressive flow
// (Papamakarios and others, 2017). Passed to flows.Invert, it is that of the
// inverse autoregressive flow (Kingma and others, 2016), which samples in one pass.
package autoregressive

import (
	"math/rand/v2"

	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/ad"
	"github.com/causalflow/causalflow/flows/nn"
)

// A Layer is an autoregressive layer. Its inverse must find the dimensions one
// after another, but computes each unit of the network only once.
type Layer struct {
	order       Order
	regroup     []int // the network's outputs, from dimension by dimension to parameter by parameter
	transformer flows.Transformer
	network     *nn.MADE
}

// New returns a layer whose conditioner is a masked perceptron.
func New(order Order, context int, transformer flows.Transformer, network nn.Options, rng *rand.Rand) *Layer {
	size := transformer.Size()
	masking := nn.Masking{Variables: len(order.sequence), Context: context, Outputs: size, Parents: order.parents}
	l := &Layer{order: order, transformer: transformer, network: nn.NewMADE(masking, network, rng)}
	for parameter := range size {
		for _, position := range order.position {
			l.regroup = append(l.regroup, position*size+parameter)
		}
	}
	return l
}

// Forward implements flows.Bijector.
func (l *Layer) Forward(x, context *ad.Tensor) (y, logDet *ad.Tensor, err error) {
	theta := l.network.Apply(ad.Concat(context, x.Gather(l.order.sequence)))
	return flows.Transform(l.transformer.Forward, x, theta.Gather(l.regroup))
}

// Inverse implements flows.Bijector.
func (l *Layer) Inverse(y, context *ad.Tensor) (x, logDet *ad.Tensor, err error) {
	t := y.Tape()
	x, logSlopes := t.Empty(y.Rows(), y.Cols()), t.Empty(y.Rows(), y.Cols())
	err = l.network.Unroll(t, y.Cols(), context, func(position int, theta *ad.Tensor) (*ad.Tensor, error) {
		j := l.order.sequence[position]
		value, logSlope, err := l.transformer.Inverse(y.Row(j), theta)
		if err != nil {
			return nil, err
		}
		x.Row(j).Assign(value)
		logSlopes.Row(j).Assign(logSlope)
		return value, nil
	})
	if err != nil {
		return nil, nil, err
	}
	return x, logSlopes.SumRows(), nil
}

// Params implements flows.Bijector.
func (l *Layer) Params() []*ad.Param { return l.network.Params() }
