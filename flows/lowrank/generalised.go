package lowrank

import (
	"math/rand/v2"

	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/ad"
	"github.com/causalflow/causalflow/flows/autoregressive"
	"github.com/causalflow/causalflow/flows/elementwise"
	"github.com/causalflow/causalflow/flows/linear"
	"github.com/causalflow/causalflow/flows/nn"
)

// A Generalised Sylvester layer is y = x + V⁻¹f(Vx), where V is invertible and
// element i of f depends on none after i (Hoogeboom and others, 2020). That is
// an autoregressive layer in the basis V, which adds nothing to the determinant.
type Generalised struct {
	flows.Chain
	params []*ad.Param // V's only once
}

func inBasis(v, layer flows.Bijector) *Generalised {
	return &Generalised{flows.Chain{v, layer, flows.Invert(v)}, flows.Chain{v, layer}.Params()}
}

// Params implements flows.Bijector.
func (g *Generalised) Params() []*ad.Param { return g.params }

// NewGeneralised returns a layer with an orthogonal V and a masked perceptron in f.
func NewGeneralised(dim, context int, network nn.Options, rng *rand.Rand) *Generalised {
	return inBasis(linear.NewOrthogonal(dim, rng), autoregressive.New(autoregressive.Natural(dim), context, displacement, network, rng))
}

// NewConvolutional returns a layer on images. Its V mixes the channels and then
// applies a convolution exponential through the window, and its f convolves through the masked stencil.
func NewConvolutional(window, masked *nn.Stencil, channels, context int, network nn.Options, rng *rand.Rand) (*Generalised, error) {
	layer, err := autoregressive.NewConvolutional(masked, channels, context, displacement, network, rng)
	if err != nil {
		return nil, err
	}
	return inBasis(flows.Chain{linear.NewOrthogonal(channels, rng), linear.NewExponential(window, channels)}, layer), nil
}

// displacement is u + f(u) for one element.
var displacement = flows.Stack{bending{}, elementwise.Shift{}}

// bending makes a flows.Transformer of a bend.
type bending struct{}

func (bending) Size() int { return 3 }

func (bending) Forward(u, theta *ad.Tensor) (v, logSlope *ad.Tensor, err error) {
	b := newBend(theta)
	step := b.step(u)
	return u.Add(b.shift(step)), b.slope(step).Log(), nil
}

func (bending) Inverse(v, theta *ad.Tensor) (u, logSlope *ad.Tensor, err error) {
	b := newBend(theta)
	if u, err = b.solve(v); err != nil {
		return nil, nil, err
	}
	return u, b.slope(b.step(u)).Log().Neg(), nil
}
