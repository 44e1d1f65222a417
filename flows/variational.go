package flows

import (
	"context"
	"errors"
	"math"

	"github.com/causalflow/causalflow/flows/ad"
)

// A Target is a log-density up to a constant, such as a prior times a
// likelihood. It returns one row, with a value for each column of x, and is
// called from several goroutines at once.
type Target func(x *ad.Tensor) *ad.Tensor

// TargetFunc makes a Target of a plain function, which returns the log-density
// at x and fills in its gradient.
func TargetFunc(logDensity func(x, gradient []float64) float64) Target {
	return func(x *ad.Tensor) *ad.Tensor {
		t, dim, n := x.Tape(), x.Rows(), x.Cols()
		points, gradients, values := x.Transpose().Values(), t.Floats(dim*n), t.Floats(n)
		for i := range values {
			values[i] = logDensity(points[i*dim:][:dim], gradients[i*dim:][:dim])
		}
		// The second term is zero, and has the gradient.
		return t.New(1, n, values).Add(x.Sub(x.Detach()).Mul(t.New(n, dim, gradients).Transpose()).SumRows())
	}
}

// drawsPerPass stands in for the rows of a table, so that an epoch has a size.
const drawsPerPass = 16_384

// Approximate fits the flow to a target by variational inference: it maximises
// the evidence lower bound over its own draws. Like any such fit it may settle
// on one of several separate modes, which no diagnostic can see.
func (f *Flow) Approximate(ctx context.Context, target Target, options Options) (Diagnostics, error) {
	if f.Context() > 0 || f.Padding > 0 {
		return Diagnostics{}, errors.New("variational inference needs an unconditional flow with an exact density")
	}
	params := f.Params()
	before := ad.Flatten(params)
	err := f.maximiseBound(ctx, target, options)
	if err != nil {
		ad.Restore(params, before)
		return Diagnostics{}, err
	}
	return f.Diagnose(ctx, target, options.Seed)
}

func (f *Flow) maximiseBound(ctx context.Context, target Target, options Options) error {
	first, layers := f.fitted.Values()[0] == 0, Chain{f.Layers}
	if first && !options.RawUnits {
		if err := f.locate(ctx, target, options.Seed); err != nil {
			return err
		}
	}
	f.fitted.Set([]float64{1})
	options.Tuning = options.or(f.Tuning)
	_, err := Minimize(ctx, Objective{
		Params: layers.Params(), Rows: drawsPerPass, AfterStep: layers.AfterStep,
		Loss: func(rows *ad.Tensor) (*ad.Tensor, error) {
			x, logDensity, err := f.Draw(rows.Tape(), rows.Cols(), nil)
			if err != nil {
				return nil, err
			}
			return logDensity.Sub(target(x)), nil
		},
		Adapt: func(phase Phase, rows *ad.Tensor) (err error) {
			// The layers' data are the flow's own draws; at the start, that is noise.
			t := rows.Tape()
			x := t.Generate(f.Dim(), rows.Cols(), func() float64 { return f.Base.Draw(t.Rand) })
			if phase == Checkpoint {
				x, _, err = layers.Inverse(x, nil)
			}
			if err != nil || phase == Start && !first {
				return err
			}
			return layers.Adapt(phase, x, nil)
		},
	}, options)
	return err
}

// locate takes the flow's units from an independent normal fit, which can
// afford long steps and so finds a target that lies far from the origin.
func (f *Flow) locate(ctx context.Context, target Target, seed uint64) error {
	centre, logScale := ad.NewParam(f.Dim(), 1, nil), ad.NewParam(f.Dim(), 1, nil)
	objective := Objective{Params: []*ad.Param{centre, logScale}, Rows: drawsPerPass, Loss: func(rows *ad.Tensor) (*ad.Tensor, error) {
		t := rows.Tape()
		noise := t.Generate(f.Dim(), rows.Cols(), t.Rand.NormFloat64)
		return target(noise.Mul(t.Param(logScale).Exp()).Add(t.Param(centre))).Add(t.Param(logScale).Sum()).Neg(), nil
	}}
	if _, err := Minimize(ctx, objective, Options{Seed: seed, Tuning: Tuning{LearningRate: 0.2, Batch: 32, MaxSteps: 10_000}}); err != nil {
		return err
	}
	// That fit hugs one mode, so the standard units stay wherever they will do.
	const nearby, alike = 4, 2
	for j, c := range centre.Values() {
		if math.Abs(c) > nearby || math.Abs(logScale.Values()[j]) > alike {
			f.data.centre.Set(centre.Values())
			f.data.logScale.Set(logScale.Values())
		}
	}
	return nil
}
