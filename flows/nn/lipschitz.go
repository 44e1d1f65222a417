package nn

import (
	"math"
	"math/rand/v2"

	"github.com/causalflow/causalflow/flows/ad"
)

// Contraction bounds the Lipschitz constant of every Lipschitz network.
const Contraction = 0.98

// firstSharpness makes up for the small weights that the bound allows, which
// would otherwise leave every unit almost linear across the data.
const firstSharpness = 8

// LipschitzOptions shape a Lipschitz network.
type LipschitzOptions struct {
	// Hidden lists the numbers of units in the hidden layers.
	Hidden []int

	Activation LipschitzActivation

	// Dense lets each layer see all those before it (Perugachi-Diaz and others, 2021).
	Dense bool
}

// A Lipschitz network is a contraction of its input, whatever its parameters
// and its context. Each unit learns a sharpness β, and computes φ(βx)/β.
type Lipschitz struct {
	options LipschitzOptions
	hidden  []lipschitzLayer
	output  *dense
	context *ad.Param
}

type lipschitzLayer struct {
	*dense
	sharpness *ad.Param // logarithms, relative to firstSharpness
	balance   *ad.Param // in a dense network, the log-odds of new outputs to old
}

// NewLipschitz returns a network whose outputs start near zero.
func NewLipschitz(dim, context int, options LipschitzOptions, rng *rand.Rand) *Lipschitz {
	n, inputs := &Lipschitz{options: options}, dim
	for _, units := range options.Hidden {
		layer := lipschitzLayer{dense: newDense(inputs, units, nil, Options{}, rng), sharpness: ad.NewParam(units, 1, nil)}
		if lipschitzActivations[options.Activation].mirrored {
			units *= 2
		}
		if options.Dense {
			layer.balance = ad.NewParam(1, 1, nil)
			units += inputs
		}
		n.hidden, inputs = append(n.hidden, layer), units
	}
	n.output = newDense(inputs, dim, nil, Options{Activation: none}, rng)
	first := n.output
	if len(n.hidden) > 0 {
		first = n.hidden[0].dense
	}
	n.context = first.moreInputs(context, rng)
	return n
}

// On fixes the network on a tape. All its constant factors go into the weights.
func (n *Lipschitz) On(t *ad.Tape, context *ad.Tensor) Field {
	activation := lipschitzActivations[n.options.Activation]
	f := Field{curve: activation.curve, dense: n.options.Dense}
	if context != nil {
		f.offset = t.Param(n.context).MatMul(context)
	}
	mirror := func(x *ad.Tensor, sign float64) *ad.Tensor {
		if x == nil || !activation.mirrored {
			return x
		}
		return ad.Concat(x, x.Scale(sign))
	}
	gains := t.Full(n.output.weights.Rows(), 1, 1) // what each input of the next layer has yet to be multiplied by
	for i, layer := range n.hidden {
		sharpness := t.Param(layer.sharpness).Exp().Scale(firstSharpness)
		weights := nonExpansive(t.Param(layer.weights)).Mul(sharpness).Mul(gains.Transpose())
		f.layers = append(f.layers, newAffine(mirror(weights, -1), mirror(t.Param(layer.bias), -1).Shift(activation.shift)))
		if i == 0 {
			f.offset = mirror(f.offset, -1)
		}
		gains = layer.join(gains, mirror(t.Full(1, 1, 1/activation.bound).Div(sharpness), 1))
	}
	weights := nonExpansive(t.Param(n.output.weights)).Mul(gains.Transpose().Scale(Contraction))
	f.layers = append(f.layers, newAffine(weights, t.Param(n.output.bias)))
	return f
}

// join returns the gains of a layer's outputs. A dense layer's two parts get
// factors whose squares add up to one.
func (l lipschitzLayer) join(old, own *ad.Tensor) *ad.Tensor {
	if l.balance == nil {
		return own
	}
	odds := own.Tape().Param(l.balance)
	return ad.Concat(old.Mul(odds.Neg().Sigmoid().Sqrt()), own.Mul(odds.Sigmoid().Sqrt()))
}

// nonExpansive scales w to a spectral norm of at most one. It divides each row
// by the root of that row's absolute sum in wwᵀ, which by Gershgorin's theorem
// is enough, and is exact if the rows are orthogonal. Power iteration would need
// state, and underestimates: a layer could then cease to be invertible.
func nonExpansive(w *ad.Tensor) *ad.Tensor {
	if w.Rows() > w.Cols() {
		return nonExpansive(w.Transpose()).Transpose()
	}
	return w.Div(w.MatMul(w.Transpose()).Abs().SumCols().Clamp(1, math.Inf(1)).Sqrt())
}

// Params lists the context's weights, and then the other parameters layer by layer.
func (n *Lipschitz) Params() []*ad.Param {
	params := []*ad.Param{n.context}
	for _, layer := range n.hidden {
		params = append(params, layer.weights, layer.bias, layer.sharpness)
		if layer.balance != nil {
			params = append(params, layer.balance)
		}
	}
	return append(params, n.output.weights, n.output.bias)
}
