package ad

import (
	"fmt"
	"unsafe"

	"github.com/causalflow/causalflow/internal/simd"
)

// A Tensor is a matrix on a tape, stored row by row.
type Tensor struct {
	tape       *Tape
	rows, cols int
	data       unsafe.Pointer
	storage    block   // behind data, unless that is borrowed
	lender     *Tensor // whose storage is behind data

	owner   *Tensor // holds the gradient: the tensor itself, or what it is a view of
	offset  int     // of the first element within the owner
	grad    block
	tracked bool

	kernel Kernel // nil unless Backward has work to do here
	node   Node
}

// Rows is the number of features.
func (x *Tensor) Rows() int { return x.rows }

// Cols is the number of observations.
func (x *Tensor) Cols() int { return x.cols }

// Len is the number of elements.
func (x *Tensor) Len() int { return x.rows * x.cols }

// Tape returns the tape that x is on.
func (x *Tensor) Tape() *Tape { return x.tape }

// Tracked reports whether Backward finds a gradient for x.
func (x *Tensor) Tracked() bool { return x.owner.tracked }

// header makes a constant tensor over the given data.
func (t *Tape) header(rows, cols int, data unsafe.Pointer) *Tensor {
	var x *Tensor
	if last := len(t.spare) - 1; last >= 0 {
		x, t.spare = t.spare[last], t.spare[:last]
	} else {
		x = new(Tensor)
	}
	x.tape, x.rows, x.cols, x.data = t, rows, cols, data
	x.lender, x.owner, x.offset, x.tracked, x.kernel = x, x, 0, false, nil
	t.live = append(t.live, x)
	return x
}

// Empty returns a constant with arbitrary contents, for Write or Assign to fill.
func (t *Tape) Empty(rows, cols int) *Tensor {
	storage := t.memory.take(rows * cols * t.precision.bytes())
	x := t.header(rows, cols, storage.start)
	x.storage = storage
	return x
}

// Full returns a constant with one value throughout.
func (t *Tape) Full(rows, cols int, value float64) *Tensor {
	x := t.Empty(rows, cols)
	if t.precision == Float32 {
		simd.Fill(Value[float32](x), float32(value))
	} else {
		simd.Fill(Value[float64](x), value)
	}
	return x
}

// New returns a constant that holds a copy of the values, given row by row.
func (t *Tape) New(rows, cols int, values []float64) *Tensor {
	x := t.Empty(rows, cols)
	x.Write(values)
	return x
}

// Generate returns a constant filled by calls to next, such as t.Rand.NormFloat64.
func (t *Tape) Generate(rows, cols int, next func() float64) *Tensor {
	values := t.Floats(rows * cols)
	for i := range values {
		values[i] = next()
	}
	return t.New(rows, cols, values)
}

// Load returns observations [from, to) of a table's columns, a column to a row.
func (t *Tape) Load(columns [][]float64, from, to int) *Tensor {
	x := t.Empty(len(columns), to-from)
	for i, column := range columns {
		x.Row(i).Write(column[from:to])
	}
	return x
}

// Store is the reverse of Load: it copies x into the columns, starting at observation from.
func (x *Tensor) Store(columns [][]float64, from int) {
	for i, column := range columns {
		x.Row(i).Read(column[from:])
	}
}

// Floats returns working space with arbitrary contents that lives as long as a tensor would.
func (t *Tape) Floats(n int) []float64 {
	return unsafe.Slice((*float64)(t.Empty(8/t.precision.bytes(), n).data), n)
}

// Write overwrites x. Nothing that Backward will visit may have used x yet.
func (x *Tensor) Write(values []float64) {
	if x.tape.precision == Float32 {
		simd.Convert(Value[float32](x), values)
	} else {
		copy(Value[float64](x), values[:x.Len()])
	}
}

// Read copies x to the start of dst, row by row.
func (x *Tensor) Read(dst []float64) {
	if x.tape.precision == Float32 {
		simd.Convert(dst[:x.Len()], Value[float32](x))
	} else {
		copy(dst[:x.Len()], Value[float64](x))
	}
}

// Values returns a copy of x, row by row, that lives as long as a tensor would.
func (x *Tensor) Values() []float64 {
	values := x.tape.Floats(x.Len())
	x.Read(values)
	return values
}

// Const returns x, from this tape or a related one, as a constant that shares its memory.
func (t *Tape) Const(x *Tensor) *Tensor {
	if x.tape.precision != t.precision {
		panic("ad: the tapes differ in precision")
	}
	c := t.header(x.rows, x.cols, x.data)
	c.lender = x.lender
	return c
}

// Detach returns x as a constant.
func (x *Tensor) Detach() *Tensor { return x.tape.Const(x) }

// Watch is like Const, but Backward finds the gradient of the result.
func (t *Tape) Watch(x *Tensor) *Tensor {
	watched := t.Const(x)
	watched.tracked = true
	return watched
}

// Copy is like Const, but the result outlives a reset of x's tape.
func (t *Tape) Copy(x *Tensor) *Tensor {
	out := t.Empty(x.rows, x.cols)
	out.Assign(t.Const(x))
	return out
}

// Grad returns the gradient of a watched tensor, as a constant that is valid
// until the next Backward.
func (x *Tensor) Grad() *Tensor { return x.tape.header(x.rows, x.cols, x.gradient()) }

// AddGrad adds g, from any related tape, to the gradient of x if x is tracked.
func (x *Tensor) AddGrad(g *Tensor) {
	x.mustBe(g.rows, g.cols)
	switch {
	case !x.Tracked():
	case x.tape.precision == Float32:
		addTo(Grad[float32](x), Value[float32](g))
	default:
		addTo(Grad[float64](x), Value[float64](g))
	}
}

// gradient starts at zero when first asked for.
func (x *Tensor) gradient() unsafe.Pointer {
	owner, size := x.owner, x.tape.precision.bytes()
	if owner.overwriteGrad() {
		clear(unsafe.Slice((*byte)(owner.grad.start), owner.Len()*size))
	}
	return unsafe.Add(owner.grad.start, x.offset*size)
}

// overwriteGrad reports whether the caller is the first to touch the gradient
// and covers all of it. If so it must set every element, which saves clearing them.
func (x *Tensor) overwriteGrad() bool {
	owner := x.owner
	if owner.grad.start != nil || x.Len() != owner.Len() {
		return false
	}
	owner.grad = owner.tape.memory.take(owner.Len() * owner.tape.precision.bytes())
	return true
}

func (x *Tensor) mustBe(rows, cols int) {
	if x.rows != rows || x.cols != cols {
		panic(fmt.Sprintf("ad: a tensor is %d×%d, not %d×%d", x.rows, x.cols, rows, cols))
	}
}
