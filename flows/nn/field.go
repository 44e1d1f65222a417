package nn

import "github.com/causalflow/causalflow/flows/ad"

// A Field is a network from a space to itself, with its weights and its context
// fixed on one tape, ready to be evaluated many times. It can give its own
// Jacobian in operations of the tape, which can be differentiated in turn.
type Field struct {
	layers []affine
	curve  curve
	dense  bool       // a hidden layer passes on its inputs before its outputs
	offset *ad.Tensor // the context's part of the first layer, or nil
	loops  *ad.Tensor // see Jacobian.Trace; may be nil
}

type affine struct{ weights, transposed, bias *ad.Tensor }

func newAffine(weights, bias *ad.Tensor) affine { return affine{weights, weights.Transpose(), bias} }

// A curve is an element-wise function. Its slope is nil unless asked for.
type curve func(x *ad.Tensor, withSlope bool) (y, slope *ad.Tensor)

// Tracked reports whether Backward finds a gradient for the field's weights or its context.
func (f Field) Tracked() bool {
	return f.layers[0].weights.Tracked() || f.offset != nil && f.offset.Tracked()
}

// Apply returns the field's value at x.
func (f Field) Apply(x *ad.Tensor) *ad.Tensor { return f.run(x, nil) }

// Linearize returns the field's value and its Jacobian at x.
func (f Field) Linearize(x *ad.Tensor) (*ad.Tensor, Jacobian) {
	slopes := make([]*ad.Tensor, len(f.layers)-1)
	return f.run(x, slopes), Jacobian{f, x, slopes}
}

// run fills in the slopes of the hidden units, unless that list is nil.
func (f Field) run(x *ad.Tensor, slopes []*ad.Tensor) *ad.Tensor {
	y := ad.Dense(f.layers[0].weights, f.layers[0].bias, x, ad.Layer{})
	if f.offset != nil {
		y = y.Add(f.offset)
	}
	for i, layer := range f.layers[1:] {
		units, slope := f.curve(y, slopes != nil)
		if slopes != nil {
			slopes[i] = slope
		}
		if f.dense {
			units = ad.Concat(x, units)
		}
		x, y = units, ad.Dense(layer.weights, layer.bias, units, ad.Layer{})
	}
	return y
}

// A Jacobian is a field's square matrix of derivatives, J, at each observation.
type Jacobian struct {
	field  Field
	at     *ad.Tensor
	slopes []*ad.Tensor
}

// Dim is the size of the matrix.
func (j Jacobian) Dim() int { return j.at.Rows() }

// Pull returns vᵀJ as a column, at about the cost of one evaluation of the field.
func (j Jacobian) Pull(v *ad.Tensor) *ad.Tensor {
	t, layers := v.Tape(), j.field.layers
	mark := t.Mark()
	v = layers[len(layers)-1].transposed.MatMul(v)
	for i := len(j.slopes) - 1; i >= 0; i-- {
		passed := v.Rows() - j.slopes[i].Rows()
		pulled := layers[i].transposed.MatMul(v.Slice(passed, v.Rows()).Mul(j.slopes[i]))
		if j.field.dense {
			pulled = pulled.Add(v.Slice(0, passed))
		}
		v = pulled
	}
	t.Release(mark, v)
	return v
}

// Row returns row i of J as a column.
func (j Jacobian) Row(i int) *ad.Tensor {
	t := j.at.Tape()
	unit := t.Full(j.Dim(), j.at.Cols(), 0)
	unit.Row(i).Assign(t.Full(1, j.at.Cols(), 1))
	return j.Pull(unit)
}

// Trace returns the exact trace of J, as one row.
//
// With two hidden layers it is a sum over each loop from a unit of the first
// through one of the second and back by way of the outputs. Only the two slopes
// differ between observations, so one product serves for any dimension.
func (j Jacobian) Trace() *ad.Tensor {
	if loops := j.field.loops; loops != nil {
		return loops.MatMul(j.slopes[0]).Mul(j.slopes[1]).SumRows()
	}
	t := j.at.Tape()
	mark, trace := t.Mark(), j.Row(0).Row(0)
	for i := 1; i < j.Dim(); i++ {
		trace = trace.Add(j.Row(i).Row(i))
		t.Release(mark, trace)
	}
	return trace
}

// A Probe estimates traces without bias (Hutchinson, 1989). It is a random
// vector v for each observation, such that the mean of vᵀAv is the trace of A.
type Probe struct{ *ad.Tensor }

// NewProbe draws random signs in the shape of x.
func NewProbe(x *ad.Tensor) Probe {
	t := x.Tape()
	return Probe{t.Generate(x.Rows(), x.Cols(), func() float64 { return float64(2*t.Rand.IntN(2) - 1) })}
}

// Trace estimates the trace of A from vᵀA.
func (v Probe) Trace(pulled *ad.Tensor) *ad.Tensor { return pulled.Mul(v.Tensor).SumRows() }
