package nn

import (
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/causalflow/causalflow/flows/ad"
)

// A Convolution gives the size of a ConvNet.
type Convolution struct {
	Stencil *Stencil

	// Inputs and Outputs count channels, and Context the variables that every site sees.
	Inputs, Outputs, Context int
}

// A ConvNet is a perceptron that is shared by all the sites of an image, a
// series or a graph. Its first and last layers read through the stencil, and
// those between are 1×1, as in Glow. Its inputs are an image and then the
// context; its outputs are an image, and start near zero.
type ConvNet struct {
	size Convolution
	net  MLP
}

// NewConvNet returns a network with random weights. The options' Hidden counts
// channels, and their OneBlob is not used.
func NewConvNet(size Convolution, options Options, rng *rand.Rand) *ConvNet {
	return newConvNet(size, options, func(int, int, int) bool { return true }, rng)
}

// NewMaskedConvNet returns an autoregressive network. Output channel k belongs
// to input channel k mod Inputs, and depends only on earlier sites, on lower
// channels of its own site and on the context.
func NewMaskedConvNet(size Convolution, options Options, rng *rand.Rand) (*ConvNet, error) {
	if !size.Stencil.ordered {
		return nil, errors.New("the stencil of a masked convolution must not read later sites; use MaskedWindow or Causal")
	}
	return newConvNet(size, options, func(layer, to, from int) bool {
		return from%size.Inputs < to%size.Inputs || layer > 0 && from%size.Inputs == to%size.Inputs
	}, rng), nil
}

// newConvNet connects the channels of one site only where sameSite allows it.
func newConvNet(size Convolution, options Options, sameSite func(layer, to, from int) bool, rng *rand.Rand) *ConvNet {
	c, channels := &ConvNet{size: size}, size.Inputs
	for l, width := range append(slices.Clone(options.Hidden), size.Outputs) {
		inputs := channels
		if l == len(options.Hidden) {
			inputs, options.Activation = channels*size.Stencil.taps, none
		}
		if l == 0 {
			inputs = channels*size.Stencil.taps + size.Context
		}
		connected := func(to, from int) bool { return from >= channels || sameSite(l, to, from) }
		c.net.layers = append(c.net.layers, newDense(inputs, width, connected, options, rng))
		channels = width
	}
	return c
}

// Apply returns the outputs for x.
func (c *ConvNet) Apply(x *ad.Tensor) *ad.Tensor {
	stencil := c.size.Stencil
	length := c.size.Inputs * stencil.sites
	inputs := []*ad.Tensor{stencil.Patches(ByChannel(x.Slice(0, length), c.size.Inputs))}
	for j := range c.size.Context {
		inputs = append(inputs, ByChannel(x.Row(length+j).Broadcast(stencil.sites, x.Cols()), 1))
	}
	y := ad.Concat(inputs...)
	for l, layer := range c.net.layers {
		if l > 0 && l == len(c.net.layers)-1 {
			y = stencil.Patches(y)
		}
		y = layer.apply(y)
	}
	return y.Reshape(c.size.Outputs*stencil.sites, x.Cols())
}

// Params lists the weights and biases, layer by layer.
func (c *ConvNet) Params() []*ad.Param { return c.net.Params() }
