// Package nn has the networks that compute a flow's parameters: its conditioners.
package nn

import (
	"math/rand/v2"

	"github.com/causalflow/causalflow/flows/ad"
)

// A Network maps a column of inputs to a column of outputs, for each observation.
type Network interface {
	Apply(x *ad.Tensor) *ad.Tensor
	Params() []*ad.Param
}

// An Activation is the function between a network's layers.
type Activation int

// The activations.
const (
	ReLU Activation = iota // the fastest
	Tanh                   // levels off far from the data
	SiLU                   // smooth, and linear far from the data
	none
)

// Options shape a network. The zero value gives a linear one.
type Options struct {
	// Hidden lists the widths of the hidden layers.
	Hidden []int

	Activation Activation

	// WeightNorm learns the length of each unit's weights apart from their
	// direction (Salimans and Kingma, 2016).
	WeightNorm bool

	// OneBlob, if positive, encodes each input as that many overlapping bins
	// (Müller and others, 2019), which helps with fine detail.
	OneBlob int
}

// An MLP is a multilayer perceptron. Its outputs start near zero, so that a
// flow starts near the identity.
type MLP struct {
	layers []*dense
	blobs  oneBlob
}

// NewMLP returns a perceptron with random weights.
func NewMLP(inputs, outputs int, options Options, rng *rand.Rand) *MLP {
	m := &MLP{blobs: oneBlob(options.OneBlob)}
	inputs *= m.blobs.width()
	for _, width := range options.Hidden {
		m.layers = append(m.layers, newDense(inputs, width, nil, options, rng))
		inputs = width
	}
	options.Activation = none
	m.layers = append(m.layers, newDense(inputs, outputs, nil, options, rng))
	return m
}

// Apply returns the outputs for x.
func (m *MLP) Apply(x *ad.Tensor) *ad.Tensor {
	x = m.blobs.encode(x)
	for _, layer := range m.layers {
		x = layer.apply(x)
	}
	return x
}

// Params lists the weights and biases, layer by layer.
func (m *MLP) Params() []*ad.Param {
	var params []*ad.Param
	for _, layer := range m.layers {
		params = append(params, layer.weights, layer.bias)
		if layer.length != nil {
			params = append(params, layer.length)
		}
	}
	return params
}
