package ad

import (
	"unsafe"

	"github.com/causalflow/causalflow/internal/simd"
)

// Float is the element type of a kernel.
type Float = simd.Float

// A Kernel is an operation in one precision, usually an instance of an empty generic struct.
type Kernel interface {
	// Forward fills the Value of n.Out.
	Forward(n *Node)

	// Backward adds to the Grad of each tracked input, given that of n.Out,
	// which it may overwrite. It runs only if some input is tracked.
	Backward(n *Node)
}

// A Node is one use of an operation.
type Node struct {
	Out *Tensor
	In  []*Tensor
	Args
}

// Args are an operation's constants. Each operation gives them its own meaning.
type Args struct {
	Mode  int
	P, Q  float64
	Index []int
	Ref   any // a pointer, so as not to allocate
}

// An Op is an operation in both precisions.
type Op struct{ kernels [2]Kernel }

// Define makes an operation from its kernels.
func Define(single, double Kernel) *Op { return &Op{[2]Kernel{Float32: single, Float64: double}} }

// Apply runs the operation on tensors of one tape and returns its rows×cols result.
func (op *Op) Apply(rows, cols int, args Args, in ...*Tensor) *Tensor {
	out := in[0].tape.Empty(rows, cols)
	op.into(out, args, in...)
	return out
}

func (op *Op) into(out *Tensor, args Args, in ...*Tensor) {
	t := out.tape
	kernel := op.kernels[t.precision]
	out.node.Out, out.node.In, out.node.Args = out, out.node.In[:0], args
	for _, x := range in {
		if x.tape != t {
			panic("ad: the tensors are on different tapes; bring one over with Const, Watch or Copy")
		}
		out.node.In = append(out.node.In, x)
		if x.Tracked() && !t.paused {
			out.kernel, out.owner.tracked = kernel, true
		}
	}
	kernel.Forward(&out.node)
	t.dropScratch()
}

// Value is a kernel's access to the elements of x, row by row.
func Value[T Float](x *Tensor) []T { return elements[T](x, x.data) }

// Grad is a kernel's access to the gradient of x. It is nil if x is not tracked.
func Grad[T Float](x *Tensor) []T {
	if !x.Tracked() {
		return nil
	}
	return elements[T](x, x.gradient())
}

// Scratch returns space with arbitrary contents, valid until the kernel returns.
func Scratch[T Float](n *Node, length int) []T {
	t := n.Out.tape
	space := t.memory.take(length * int(unsafe.Sizeof(T(0))))
	t.scratch = append(t.scratch, space)
	return unsafe.Slice((*T)(space.start), length)
}

func elements[T Float](x *Tensor, start unsafe.Pointer) []T {
	if int(unsafe.Sizeof(T(0))) != x.tape.precision.bytes() {
		panic("ad: the element type is not the tape's")
	}
	return unsafe.Slice((*T)(start), x.Len())
}

func valueMatrix[T Float](x *Tensor) simd.Matrix[T] { return simd.Dense(Value[T](x), x.rows, x.cols) }
func gradMatrix[T Float](x *Tensor) simd.Matrix[T]  { return simd.Dense(Grad[T](x), x.rows, x.cols) }

// addTo does nothing to the nil gradient of an untracked tensor.
func addTo[T Float](sum, term []T) { simd.Add(sum, sum, term) }

// Custom returns a copy of value, from this tape or a nested one, with a
// gradient of the caller's own. Backward calls backward with the gradient of
// the result; it should call AddGrad on the inputs, and reach parameters by a
// Backward on a Nested tape.
func (t *Tape) Custom(value *Tensor, backward func(grad *Tensor) error, inputs ...*Tensor) *Tensor {
	out, needed := t.Copy(value), t.TrackParams
	for _, x := range inputs {
		needed = needed || x != nil && x.Tracked()
	}
	if needed && !t.paused {
		out.kernel, out.tracked = customGradient(backward), true
	}
	return out
}

// A customGradient stands in a kernel's place, but Tape.Backward calls it directly.
type customGradient func(grad *Tensor) error

func (customGradient) Forward(*Node)  {}
func (customGradient) Backward(*Node) {}
