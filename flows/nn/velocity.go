package nn

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/causalflow/causalflow/flows/ad"
)

// A Velocity is a tanh perceptron of a position, a time from 0 to 1 and a
// context. It is smooth and bounded, so its paths exist and never cross.
type Velocity struct {
	mlp           *MLP
	time, context *ad.Param // more weights of the first layer
}

// NewVelocity returns a velocity that starts near zero.
func NewVelocity(dim, context int, hidden []int, rng *rand.Rand) *Velocity {
	mlp := NewMLP(dim, dim, Options{Hidden: hidden, Activation: Tanh}, rng)
	return &Velocity{mlp, mlp.layers[0].moreInputs(2, rng), mlp.layers[0].moreInputs(context, rng)}
}

// On fixes the network on a tape, and returns its field at any time.
func (v *Velocity) On(t *ad.Tape, context *ad.Tensor) func(time float64) Field {
	f := Field{curve: tanh}
	for _, layer := range v.mlp.layers {
		f.layers = append(f.layers, newAffine(t.Param(layer.weights), t.Param(layer.bias)))
	}
	if context != nil {
		f.offset = t.Param(v.context).MatMul(context)
	}
	if l := f.layers; len(l) == 3 {
		f.loops = l[1].weights.Mul(l[2].transposed.MatMul(l[0].transposed))
	}
	return func(time float64) Field {
		sin, cos := math.Sincos(math.Pi * time)
		now := f
		now.layers = slices.Clone(f.layers)
		now.layers[0].bias = ad.Dense(t.Param(v.time), f.layers[0].bias, t.New(2, 1, []float64{cos, sin}), ad.Layer{})
		return now
	}
}

// Params lists the first layer's weights for the time (cos πt and sin πt) and
// for the context, and then the weights and biases layer by layer.
func (v *Velocity) Params() []*ad.Param {
	return append([]*ad.Param{v.time, v.context}, v.mlp.Params()...)
}

// moreInputs returns random weights from further inputs to the layer's units.
func (d *dense) moreInputs(inputs int, rng *rand.Rand) *ad.Param {
	return newDense(inputs, d.weights.Rows(), nil, Options{}, rng).weights
}

func tanh(x *ad.Tensor, withSlope bool) (y, slope *ad.Tensor) {
	y = x.Tanh()
	if withSlope {
		slope = y.Square().ScaleShift(-1, 1)
	}
	return y, slope
}
