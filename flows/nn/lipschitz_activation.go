package nn

import (
	"math"

	"github.com/causalflow/causalflow/flows/ad"
)

// A LipschitzActivation is a smooth function that never stretches a distance.
type LipschitzActivation int

// The activations of a Lipschitz network. Those that start with C give each
// unit two outputs, for x and for -x, so that its slope is never near zero.
const (
	LipSwish  LipschitzActivation = iota // x·sigmoid(x)/1.1 (Chen and others, 2019)
	CLipSwish                            // Perugachi-Diaz and others, 2021
	Pila                                 // the identity above zero, fading out below (Ahn and others, 2022)
	CPila                                // the same paper
)

// An activation is curve(x+shift)/bound and, if mirrored, curve(-x+shift)/bound.
var lipschitzActivations = [...]struct {
	curve        curve
	shift, bound float64
	mirrored     bool
}{
	LipSwish:  {swish, 0, 1.1, false},
	CLipSwish: {swish, 0, 1.1 * 1.004, true},
	Pila:      {pila, 0, 1, false},
	CPila:     {pila, -0.2, 1.06, true},
}

func swish(x *ad.Tensor, withSlope bool) (y, slope *ad.Tensor) {
	gate := x.Sigmoid()
	y = x.Mul(gate)
	if withSlope {
		slope = gate.ScaleShift(-1, 1).Mul(y).Add(gate)
	}
	return y, slope
}

func pila(x *ad.Tensor, withSlope bool) (y, slope *ad.Tensor) {
	const (
		k     = 5   // CPila's bound holds for no smaller value
		faded = -40 // below this the exponential would slow to subnormal numbers
	)
	m := x.Scale(k).Clamp(faded, 0)
	fade := m.Exp()
	y = m.ScaleShift(0.5/k, -1.0/k).Mul(m).Shift(1.0 / k).Mul(m).Mul(fade).Add(x.Clamp(0, math.Inf(1)))
	if withSlope {
		slope = m.ScaleShift(0.5, 0.5).Mul(m).Shift(-1).Mul(m).Shift(1).Mul(fade)
	}
	return y, slope
}
