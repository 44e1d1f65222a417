package flows

import (
	"slices"

	"github.com/causalflow/causalflow/flows/ad"
)

// A Bijector is an invertible layer. Its tensors have a row for each dimension
// and a column for each observation; the context is nil if there is none.
//
// Each direction returns its result and the logarithm of the absolute
// determinant of its own Jacobian, as one row (or as 1×1, if it is the same for
// all observations). An error means that a solver failed. Neither direction
// changes the layer, so both are safe for concurrent use on separate tapes.
type Bijector interface {
	// Forward maps data towards noise.
	Forward(x, context *ad.Tensor) (y, logDet *ad.Tensor, err error)

	// Inverse maps noise towards data.
	Inverse(y, context *ad.Tensor) (x, logDet *ad.Tensor, err error)

	// Params lists all that must be saved, frozen state included, in a fixed order.
	Params() []*ad.Param
}

// A Direction is a Forward or an Inverse method, of a Bijector or a Transformer.
type Direction func(in, given *ad.Tensor) (out, logDet *ad.Tensor, err error)

// A Phase is a point in training at which a layer may adapt.
type Phase int

const (
	// Start comes once in a flow's life, before its first training step.
	Start Phase = iota

	// Checkpoint comes before the parameters are judged, and so before any are kept.
	Checkpoint
)

// An Adapter is a Bijector that sets some of its state outside gradient descent.
type Adapter interface {
	// Adapt is given a sample of the layer's own inputs, on a Float64 tape.
	Adapt(phase Phase, x, context *ad.Tensor) error
}

// A Stepper is a Bijector with upkeep to do whenever its parameters have moved.
type Stepper interface {
	AfterStep()
}

// A Chain applies its layers in order, from data to noise.
type Chain []Bijector

// Forward runs the layers from first to last.
func (c Chain) Forward(x, context *ad.Tensor) (y, logDet *ad.Tensor, err error) {
	return compose(len(c), x, func(i int, x *ad.Tensor) (*ad.Tensor, *ad.Tensor, error) {
		return c[i].Forward(x, context)
	})
}

// Inverse undoes the layers from last to first.
func (c Chain) Inverse(y, context *ad.Tensor) (x, logDet *ad.Tensor, err error) {
	return compose(len(c), y, func(i int, y *ad.Tensor) (*ad.Tensor, *ad.Tensor, error) {
		return c[len(c)-1-i].Inverse(y, context)
	})
}

// compose feeds each of n steps the result of the one before, and adds up their log-determinants.
func compose(n int, x *ad.Tensor, step func(i int, x *ad.Tensor) (y, logDet *ad.Tensor, err error)) (y, total *ad.Tensor, err error) {
	t := x.Tape()
	mark := t.Mark()
	total = t.Full(1, x.Cols(), 0)
	for i := range n {
		var logDet *ad.Tensor
		if x, logDet, err = step(i, x); err != nil {
			return nil, nil, err
		}
		total = total.Add(logDet)
		t.Release(mark, x, total)
	}
	return x, total, nil
}

// Params lists the parameters of every layer.
func (c Chain) Params() []*ad.Param {
	var params []*ad.Param
	for _, layer := range c {
		params = append(params, layer.Params()...)
	}
	return params
}

// Adapt lets each Adapter see the data as the layers before it leave them.
func (c Chain) Adapt(phase Phase, x, context *ad.Tensor) error {
	reached := 0
	for i, layer := range c {
		if !adapts(layer) {
			continue
		}
		var err error
		if x, _, err = c[reached:i].Forward(x, context); err != nil {
			return err
		}
		if err = layer.(Adapter).Adapt(phase, x, context); err != nil {
			return err
		}
		reached = i
	}
	return nil
}

// adapts looks inside chains, so that no data are pushed through layers for nothing.
func adapts(layer Bijector) bool {
	if chain, ok := layer.(Chain); ok {
		return slices.ContainsFunc(chain, adapts)
	}
	_, ok := layer.(Adapter)
	return ok
}

// AfterStep passes the call on to each Stepper.
func (c Chain) AfterStep() {
	for _, layer := range c {
		if stepper, ok := layer.(Stepper); ok {
			stepper.AfterStep()
		}
	}
}

// Invert exchanges a layer's directions. The result is not an Adapter.
func Invert(layer Bijector) Bijector { return inverted{layer} }

type inverted struct{ Bijector }

func (v inverted) Forward(x, context *ad.Tensor) (y, logDet *ad.Tensor, err error) {
	return v.Bijector.Inverse(x, context)
}

func (v inverted) Inverse(y, context *ad.Tensor) (x, logDet *ad.Tensor, err error) {
	return v.Bijector.Forward(y, context)
}

func (v inverted) AfterStep() { Chain{v.Bijector}.AfterStep() }
