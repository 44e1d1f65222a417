package catalog

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/autoregressive"
	"github.com/causalflow/causalflow/flows/elementwise"
	"github.com/causalflow/causalflow/flows/linear"
	"github.com/causalflow/causalflow/flows/lowrank"
	"github.com/causalflow/causalflow/flows/multiscale"
	"github.com/causalflow/causalflow/flows/nn"
	"github.com/causalflow/causalflow/flows/rearrange"
)

// imageRecipes are the forms that some kinds take when a spec has a shape.
var imageRecipes = map[string]recipe{
	glow.Name:    multiscaled(multiscale.Glow, true),
	realNVP.Name: multiscaled(multiscale.RealNVP, false),
	maf.Name: masked(false, func(s Spec, _, masked *nn.Stencil, rng *rand.Rand) (flows.Bijector, error) {
		return autoregressive.NewConvolutional(masked, s.image().Channels, s.Context, elementwise.Affine{}, s.network(), rng)
	}),
	sylvesterGeneral.Name: masked(true, func(s Spec, window, masked *nn.Stencil, rng *rand.Rand) (flows.Bijector, error) {
		layer, err := lowrank.NewConvolutional(window, masked, s.image().Channels, s.Context, s.network(), rng)
		return flows.Chain{layer, linear.NewActNorm(s.image().Channels)}, err
	}),
}

const (
	windowTaps = 9

	// mostUnits limits the values that one layer of a conditioner holds for one
	// image. They take the memory, and the number of weights does not bound them.
	mostUnits = 1 << 17
)

// forImages returns the convolutional form of a kind, and the spec with the number of its variables.
func forImages(kind recipe, s Spec) (recipe, Spec, error) {
	r, ok := imageRecipes[kind.Name]
	if !ok {
		return r, s, fmt.Errorf("a flow of kind %s takes no shape; leave it out, or use one of %s", kind.Name, strings.Join(slices.Sorted(maps.Keys(imageRecipes)), ", "))
	}
	if len(s.Shape) != 3 || slices.Min(s.Shape) < 1 || slices.Max(s.Shape) > mostVariables {
		return r, s, fmt.Errorf("a shape must be the channels, the height and the width of an image, each from 1 to %d", mostVariables)
	}
	image := s.image()
	r.Kind, s.Shape, s.Dim = kind.Kind, slices.Clone(s.Shape), cmp.Or(s.Dim, image.Len())
	if s.Dim != image.Len() {
		return r, s, fmt.Errorf("the shape %v has %d variables, not %d", s.Shape, image.Len(), s.Dim)
	}
	if widest := slices.Max(append(s.withDefaults(r.Defaults).Hidden, s.Context/windowTaps)); widest > mostUnits/image.Sites() {
		return r, s, fmt.Errorf("an image of %d pixels allows hidden layers of %d channels, and %d times as many context variables; use fewer",
			image.Sites(), mostUnits/image.Sites(), windowTaps)
	}
	return r, s, nil
}

func (s Spec) image() nn.Shape {
	return nn.Shape{Channels: s.Shape[0], Height: s.Shape[1], Width: s.Shape[2]}
}

// multiscaled makes a recipe whose Layers are the steps of each level.
func multiscaled(layers func(nn.Shape, multiscale.Options, *rand.Rand) flows.Bijector, mixes bool) recipe {
	return recipe{
		build: func(s Spec, rng *rand.Rand) (*flows.Flow, error) {
			return s.flow(layers(s.image(), multiscale.Options{Steps: s.Layers, Context: s.Context, Network: s.network()}, rng))
		},
		weights: func(s Spec) (count float64) {
			for _, level := range multiscale.Levels(s.image()) {
				count += s.convolutions(level.Coarse.Channels, mixes)
			}
			return count
		},
	}
}

// masked makes a recipe of layers that read an image from opposite corners in turn.
func masked(mixes bool, layer func(s Spec, window, masked *nn.Stencil, rng *rand.Rand) (flows.Bijector, error)) recipe {
	return recipe{
		build: func(s Spec, rng *rand.Rand) (*flows.Flow, error) {
			window, masked, reversal := nn.Window(s.image(), 1), nn.MaskedWindow(s.image(), 1), rearrange.Reversal(s.Dim)
			var chain flows.Chain
			for range s.Layers {
				next, err := layer(s, window, masked, rng)
				if err != nil {
					return nil, err
				}
				chain = append(chain, next, reversal)
			}
			return s.flow(chain)
		},
		weights: func(s Spec) float64 { return s.convolutions(s.image().Channels, mixes) },
	}
}

// convolutions estimates the weights of a convolutional conditioner in each layer, and of any mixing of the channels.
func (s Spec) convolutions(channels int, mixes bool) float64 {
	s.Dim = windowTaps * channels / 2
	count := s.perceptrons(s.Dim+s.Context, 1)
	if s.Dim = channels; mixes {
		count += s.squares()
	}
	return count
}
