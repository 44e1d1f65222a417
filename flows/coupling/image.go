package coupling

import (
	"math/rand/v2"

	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/ad"
	"github.com/causalflow/causalflow/flows/nn"
)

// Channelwise returns a layer on images of two channels or more, whose
// conditioner is convolutional. An even layer of a chain transforms the later
// half of the channels, and an odd one the earlier.
func Channelwise(stencil *nn.Stencil, channels, layer, context int, transformer flows.Transformer, network nn.Options, rng *rand.Rand) *Layer {
	mask := make(Mask, channels*stencil.Sites())
	for j := range mask {
		mask[j] = (j/stencil.Sites() < channels/2) == (layer%2 == 1)
	}
	_, changed := mask.split()
	outputs := len(changed) / stencil.Sites()
	size := nn.Convolution{Stencil: stencil, Inputs: channels - outputs, Outputs: outputs * transformer.Size(), Context: context}
	return With(mask, transformer, nn.NewConvNet(size, network, rng))
}

// Checkerboard returns a layer on images that transforms the pixels of one
// colour of a checkerboard, and whose conditioner is convolutional. The colour
// alternates along a chain. A lone pixel is always transformed.
func Checkerboard(stencil *nn.Stencil, shape nn.Shape, layer, context int, transformer flows.Transformer, network nn.Options, rng *rand.Rand) *Layer {
	mask := make(Mask, shape.Len())
	for j := range mask {
		site := j % shape.Sites()
		mask[j] = shape.Sites() == 1 || (site/shape.Width+site%shape.Width+layer)%2 == 1
	}
	size := nn.Convolution{Stencil: stencil, Inputs: shape.Channels, Outputs: shape.Channels * transformer.Size(), Context: context}
	return With(mask, transformer, newBlanked(mask, context, transformer.Size(), nn.NewConvNet(size, network, rng)))
}

// blanked makes a conditioner of a network on whole images, which sees zeros in place of the changed pixels.
type blanked struct {
	nn.Network
	inputs, outputs []int
}

func newBlanked(mask Mask, context, parameters int, network nn.Network) blanked {
	b, seen := blanked{Network: network}, 0
	for j := range len(mask) + context {
		if j < len(mask) && mask[j] {
			b.inputs = append(b.inputs, -1)
		} else {
			b.inputs, seen = append(b.inputs, seen), seen+1
		}
	}
	for j := range parameters * len(mask) {
		if mask[j%len(mask)] {
			b.outputs = append(b.outputs, j)
		}
	}
	return b
}

func (b blanked) Apply(x *ad.Tensor) *ad.Tensor {
	return b.Network.Apply(x.Gather(b.inputs)).Gather(b.outputs)
}
