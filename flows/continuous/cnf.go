// Package continuous has layers that carry each observation along the paths of
// a learned velocity, dz/dt = f(z, t), from the data at time 0 to the noise at
// time 1. The log-determinant is the integral of the trace of ∂f/∂z.
//
// Both directions cost the same: one solve with adaptive steps. The
// observations on a tape share their steps, and each is held to the tolerance.
// Gradients come from the adjoint of those steps, which keeps one state for
// each and none of the network's activations.
package continuous

import (
	"cmp"
	"math/rand/v2"

	"github.com/causalflow/causalflow/flows/ad"
	"github.com/causalflow/causalflow/flows/nn"
)

// Options shape a layer. Only Hidden is needed.
type Options struct {
	// Hidden lists the widths of the velocity's hidden layers. With two, the
	// exact trace costs less than a pass through the network; otherwise it takes
	// a pass for each dimension.
	Hidden []int

	// Tolerance bounds the error of a step, relative to 1 + |z|: 1e-7 unless set,
	// and never less than 1e-5 in float32. TrainingTolerance replaces it in
	// training: 1e-3 unless set.
	Tolerance, TrainingTolerance float64

	// Estimate makes training use a random estimate of the trace, at one pass for
	// any dimension, as FFJORD does (Grathwohl and others, 2019).
	Estimate bool

	// Kinetic and Frobenius weigh RNODE's penalties (Finlay and others, 2020) on
	// the integrals of ‖f‖² and ‖∂f/∂z‖². They straighten the paths, which saves
	// steps, and are no part of any reported density.
	Kinetic, Frobenius float64
}

// A Layer is a continuous normalising flow (Chen and others, 2018).
type Layer struct {
	velocity *nn.Velocity
	options  Options
}

// New returns a layer that starts near the identity.
func New(dim, context int, options Options, rng *rand.Rand) *Layer {
	return &Layer{nn.NewVelocity(dim, context, options.Hidden, rng), options}
}

// Forward implements flows.Bijector.
func (l *Layer) Forward(x, context *ad.Tensor) (y, logDet *ad.Tensor, err error) {
	return l.carry(x, context, 0, 1)
}

// Inverse implements flows.Bijector.
func (l *Layer) Inverse(y, context *ad.Tensor) (x, logDet *ad.Tensor, err error) {
	return l.carry(y, context, 1, 0)
}

// Params implements flows.Bijector.
func (l *Layer) Params() []*ad.Param { return l.velocity.Params() }

// carry solves for a state made of the position, the log-determinant and any penalty.
func (l *Layer) carry(x, context *ad.Tensor, from, to float64) (y, logDet *ad.Tensor, err error) {
	t, dim := x.Tape(), x.Rows()
	d := l.dynamics(x)
	end, err := integrate(d.on, ad.Concat(x, t.Full(d.integrals(), x.Cols(), 0)), context, from, to, l.tolerance(t))
	if err != nil {
		return nil, nil, err
	}
	if d.penalised() {
		t.Penalize(end.Row(dim + 1).Scale(to - from))
	}
	return end.Slice(0, dim), end.Row(dim), nil
}

func (l *Layer) tolerance(t *ad.Tape) float64 {
	tolerance := cmp.Or(l.options.Tolerance, 1e-7)
	if t.Training {
		tolerance = cmp.Or(l.options.TrainingTolerance, 1e-3)
	}
	if t.Precision() == ad.Float32 {
		return max(tolerance, 1e-5)
	}
	return tolerance
}
