// Package coupling has layers that copy some dimensions and transform the rest
// with parameters computed from the copy. Both directions take one pass.
//
// With elementwise.Shift a layer is that of NICE (Dinh and others, 2015), with
// elementwise.Affine that of RealNVP (Dinh and others, 2017), and with a spline
// that of a neural spline flow (Durkan and others, 2019).
package coupling

import (
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/ad"
	"github.com/causalflow/causalflow/flows/nn"
)

// A Mask is true for the dimensions that a layer transforms. At least one must be.
type Mask []bool

// Alternating returns the mask for a given layer of a chain. Each odd layer
// transforms what the one before it copied, and successive pairs split the
// dimensions by successive bits of their numbers, so that any two are soon on
// opposite sides. A lone dimension is always transformed.
func Alternating(dim, layer int) Mask {
	mask := make(Mask, dim)
	bit := layer / 2 % max(bits.Len(uint(dim-1)), 1)
	for j := range mask {
		mask[j] = dim == 1 || j>>bit&1 != layer&1
	}
	return mask
}

// split lists the dimensions on each side.
func (m Mask) split() (copied, changed []int) {
	for j, transformed := range m {
		if transformed {
			changed = append(changed, j)
		} else {
			copied = append(copied, j)
		}
	}
	return copied, changed
}

// A Layer is a coupling layer.
type Layer struct {
	copied, changed []int
	rejoin          []int // puts the copied and then the changed dimensions back in order
	transformer     flows.Transformer
	conditioner     nn.Network
}

// New returns a layer whose conditioner is a perceptron.
func New(mask Mask, context int, transformer flows.Transformer, network nn.Options, rng *rand.Rand) *Layer {
	copied, changed := mask.split()
	return With(mask, transformer, nn.NewMLP(len(copied)+context, len(changed)*transformer.Size(), network, rng))
}

// With returns a layer with any conditioner. Its inputs are the copied
// dimensions and then the context; its outputs are as flows.Transform takes them.
func With(mask Mask, transformer flows.Transformer, conditioner nn.Network) *Layer {
	l := &Layer{rejoin: make([]int, len(mask)), transformer: transformer, conditioner: conditioner}
	l.copied, l.changed = mask.split()
	for position, j := range slices.Concat(l.copied, l.changed) {
		l.rejoin[j] = position
	}
	return l
}

// Forward implements flows.Bijector.
func (l *Layer) Forward(x, context *ad.Tensor) (y, logDet *ad.Tensor, err error) {
	return l.apply(l.transformer.Forward, x, context)
}

// Inverse implements flows.Bijector.
func (l *Layer) Inverse(y, context *ad.Tensor) (x, logDet *ad.Tensor, err error) {
	return l.apply(l.transformer.Inverse, y, context)
}

func (l *Layer) apply(direction flows.Direction, x, context *ad.Tensor) (y, logDet *ad.Tensor, err error) {
	copied := x.Gather(l.copied)
	changed, logDet, err := flows.Transform(direction, x.Gather(l.changed), l.conditioner.Apply(ad.Concat(copied, context)))
	if err != nil {
		return nil, nil, err
	}
	return ad.Concat(copied, changed).Gather(l.rejoin), logDet, nil
}

// Params implements flows.Bijector.
func (l *Layer) Params() []*ad.Param { return l.conditioner.Params() }
