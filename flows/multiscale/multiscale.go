// Package multiscale has the flows for images that work from fine detail to
// coarse. Each level squeezes the image to half its height and width, and
// passes only half of the resulting channels to the next.
//
// There is a level for each time that the sides can be halved and stay two
// pixels or more: two for 8×8 or 28×28, four for 32×32. An image that cannot be
// squeezed at all gets one level as it is.
package multiscale

import (
	"math/rand/v2"

	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/ad"
	"github.com/causalflow/causalflow/flows/coupling"
	"github.com/causalflow/causalflow/flows/elementwise"
	"github.com/causalflow/causalflow/flows/nn"
	"github.com/causalflow/causalflow/flows/rearrange"
)

// Options size a flow.
type Options struct {
	// Steps is the number of couplings in a level.
	Steps int

	// Context counts the variables that the flow is conditional on.
	Context int

	// Network shapes the conditioners, whose convolutions are 3×3.
	Network nn.Options
}

// A Level is an image's shape before and after one level's squeeze.
type Level struct {
	Fine, Coarse nn.Shape
	squeeze      flows.Chain // empty if the shapes are the same
}

// Levels lists the levels for a shape, from the finest.
func Levels(shape nn.Shape) (levels []Level) {
	for {
		squeeze, coarse, err := rearrange.Squeeze(shape)
		switch {
		case err == nil && min(coarse.Height, coarse.Width) >= 2:
			levels = append(levels, Level{shape, coarse, flows.Chain{squeeze}})
		case levels == nil:
			return []Level{{Fine: shape, Coarse: shape}}
		default:
			return levels
		}
		shape = coarse
		shape.Channels /= 2
	}
}

func nest(levels []Level, layers func(Level) flows.Chain) flows.Chain {
	chain := layers(levels[0])
	if rest := levels[1:]; len(rest) > 0 {
		chain = append(chain, rearrange.Split{Keep: rest[0].Fine.Len(), Layers: nest(rest, layers)})
	}
	return chain
}

// couple returns an affine coupling between channels or, if there is only one, between pixels.
func (o Options) couple(window *nn.Stencil, shape nn.Shape, step int, rng *rand.Rand) flows.Bijector {
	if shape.Channels == 1 {
		return coupling.Checkerboard(window, shape, step, o.Context, elementwise.Affine{}, o.Network, rng)
	}
	return coupling.Channelwise(window, shape.Channels, step, o.Context, elementwise.Affine{}, o.Network, rng)
}

// startOnly adapts a chain of ActNorms once, to a few images. Each pass over a large sample costs much memory.
type startOnly struct{ flows.Chain }

func (s startOnly) Adapt(phase flows.Phase, x, context *ad.Tensor) error {
	if phase != flows.Start {
		return nil
	}
	return s.Chain.Adapt(phase, firstFew(x), firstFew(context))
}

func firstFew(x *ad.Tensor) *ad.Tensor {
	const few = 128
	if x == nil {
		return nil
	}
	return x.Transpose().Slice(0, min(few, x.Cols())).Transpose()
}
