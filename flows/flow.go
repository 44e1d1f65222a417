package flows

import "github.com/causalflow/causalflow/flows/ad"

// A Flow is a density: a bijector from data to noise, and the noise's distribution.
// While nothing trains or changes it, it is safe for concurrent use.
type Flow struct {
	// Layers maps standardised data to noise.
	Layers Bijector

	// Base is the distribution of the noise. New sets it to Normal.
	Base Base

	// Padding counts the random dimensions that Layers.Forward adds to the data
	// and Layers.Inverse drops. With any, the flow is not a bijection of the
	// data, and its log-density is a random lower bound.
	Padding int

	// Precision is that of LogDensity, Sample, ToNoise and FromNoise: float64 unless set.
	Precision ad.Precision

	// Tuning holds the settings that Fit uses where its options give none.
	Tuning Tuning

	data, given units
	fitted      *ad.Param // 1 once Fit has seen data
}

// New returns a flow on dim variables, conditional on the given number of others.
func New(dim, context int, layers Bijector) *Flow {
	return &Flow{
		Layers: layers, Base: Normal{},
		data: newUnits(dim), given: newUnits(context), fitted: ad.NewParam(1, 1, nil).Freeze(),
	}
}

// Dim is the number of variables that the flow models.
func (f *Flow) Dim() int { return f.data.centre.Len() }

// Context is the number of variables that it is conditional on.
func (f *Flow) Context() int { return f.given.centre.Len() }

// Params lists all the flow's state: whether it has been fitted, the centre
// and log-scale of the data and then of the context, and the layers' parameters.
func (f *Flow) Params() []*ad.Param {
	own := []*ad.Param{f.fitted, f.data.centre, f.data.logScale, f.given.centre, f.given.logScale}
	return append(own, f.Layers.Params()...)
}

// Forward maps data in their own units to noise, on a tape. With Inverse and
// Params it makes the flow a Bijector.
func (f *Flow) Forward(x, context *ad.Tensor) (noise, logDet *ad.Tensor, err error) {
	if noise, logDet, err = f.Layers.Forward(f.data.standardise(x), f.given.standardise(context)); err != nil {
		return nil, nil, err
	}
	return noise, logDet.Shift(-f.data.logVolume()).Broadcast(1, x.Cols()), nil
}

// Inverse maps noise to data in their own units, on a tape.
func (f *Flow) Inverse(noise, context *ad.Tensor) (x, logDet *ad.Tensor, err error) {
	if x, logDet, err = f.Layers.Inverse(noise, f.given.standardise(context)); err != nil {
		return nil, nil, err
	}
	return f.data.restore(x), logDet.Shift(f.data.logVolume()).Broadcast(1, x.Cols()), nil
}

// Score is LogDensity on a tape, and so differentiable.
func (f *Flow) Score(x, context *ad.Tensor) (*ad.Tensor, error) { return f.score(f, x, context) }

func (f *Flow) score(layers Bijector, x, context *ad.Tensor) (*ad.Tensor, error) {
	noise, logDet, err := layers.Forward(x, context)
	if err != nil {
		return nil, err
	}
	return f.Base.LogDensity(noise).SumRows().Add(logDet), nil
}

// Draw is Sample on a tape, from the tape's own Rand. It returns n draws and
// their log-densities, differentiable wherever the layers' Inverse is.
func (f *Flow) Draw(t *ad.Tape, n int, context *ad.Tensor) (x, logDensity *ad.Tensor, err error) {
	noise := t.Generate(f.Dim()+f.Padding, n, func() float64 { return f.Base.Draw(t.Rand) })
	x, logDet, err := f.Inverse(noise, context)
	if err != nil {
		return nil, nil, err
	}
	return x, f.Base.LogDensity(noise).SumRows().Sub(logDet), nil
}
