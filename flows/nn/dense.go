package nn

import (
	"math"
	"math/rand/v2"

	"github.com/causalflow/causalflow/flows/ad"
	"github.com/causalflow/causalflow/internal/simd"
)

// outputGain scales the first weights of an output layer.
const outputGain = 0.01

type dense struct {
	weights, bias *ad.Param
	length        *ad.Param // of each row of weights, under weight normalisation
	zeros         *ad.Staircase
	activation    Activation
}

// newDense makes a layer that has only the connected weights, or all if connected is nil.
func newDense(inputs, outputs int, connected func(to, from int) bool, options Options, rng *rand.Rand) *dense {
	uniform := func() float64 { return (2*rng.Float64() - 1) / math.Sqrt(float64(max(inputs, 1))) }
	d := &dense{weights: ad.NewParam(outputs, inputs, uniform), bias: ad.NewParam(outputs, 1, uniform), activation: options.Activation}
	if connected != nil {
		d.zeros = d.weights.Mask(connected).Staircase()
	}
	scaled := d.weights
	if options.WeightNorm && inputs > 0 {
		d.length = ad.NewParam(outputs, 1, func() float64 { return 1 })
		scaled = d.length
	}
	if d.activation == none {
		values := make([]float64, scaled.Len())
		simd.ScaleShift(values, scaled.Values(), outputGain, 0)
		scaled.Set(values)
		d.bias.Set(make([]float64, outputs))
	}
	return d
}

func (d *dense) apply(x *ad.Tensor) *ad.Tensor { return d.units(x, 0, d.weights.Rows(), d.zeros) }

// units computes outputs [from, to) from the leading inputs, which x holds.
func (d *dense) units(x *ad.Tensor, from, to int, zeros *ad.Staircase) *ad.Tensor {
	t := x.Tape()
	weights := t.Param(d.weights).Slice(from, to)
	if d.length != nil {
		norm := weights.Square().SumCols().Shift(1e-8).Sqrt() // a masked row may be all zeros
		weights = weights.Mul(t.Param(d.length).Slice(from, to).Div(norm))
	}
	y := ad.Dense(weights, t.Param(d.bias).Slice(from, to), x, ad.Layer{ReLU: d.activation == ReLU, Zeros: zeros})
	switch d.activation {
	case Tanh:
		return y.Tanh()
	case SiLU:
		return y.Mul(y.Sigmoid())
	default:
		return y
	}
}
