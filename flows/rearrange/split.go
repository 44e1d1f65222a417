package rearrange

import (
	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/ad"
)

// A Split sends the first Keep dimensions through more layers, and the rest
// straight to the output. Nested splits make a multi-scale flow (Dinh and others, 2017).
type Split struct {
	Keep   int
	Layers flows.Chain
}

// Forward implements flows.Bijector.
func (s Split) Forward(x, context *ad.Tensor) (y, logDet *ad.Tensor, err error) {
	return s.apply(s.Layers.Forward, x, context)
}

// Inverse implements flows.Bijector.
func (s Split) Inverse(y, context *ad.Tensor) (x, logDet *ad.Tensor, err error) {
	return s.apply(s.Layers.Inverse, y, context)
}

func (s Split) apply(direction flows.Direction, x, context *ad.Tensor) (y, logDet *ad.Tensor, err error) {
	if y, logDet, err = direction(x.Slice(0, s.Keep), context); err != nil {
		return nil, nil, err
	}
	return ad.Concat(y, x.Slice(s.Keep, x.Rows())), logDet, nil
}

// Params implements flows.Bijector.
func (s Split) Params() []*ad.Param { return s.Layers.Params() }

// Adapt implements flows.Adapter.
func (s Split) Adapt(phase flows.Phase, x, context *ad.Tensor) error {
	return s.Layers.Adapt(phase, x.Slice(0, s.Keep), context)
}

// AfterStep implements flows.Stepper.
func (s Split) AfterStep() { s.Layers.AfterStep() }
