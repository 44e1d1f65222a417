package ad

import (
	"math/rand/v2"
	"slices"
)

// Precision is the number type that a tape computes in.
type Precision int

// The precisions.
const (
	Float64 Precision = iota
	Float32
)

func (p Precision) bytes() int { return 8 >> (p & 1) }

// A Tape holds tensors in the order of their making.
type Tape struct {
	// TrackParams makes Backward find the gradients of parameters. Without it
	// they are constants, and only what depends on a watched tensor is recorded.
	TrackParams bool

	// Training permits random estimates in place of exact values, and penalties.
	Training bool

	// SkipLogDet says that no one will read a log-determinant, so that a layer
	// may give zero for a costly one. Reset clears it.
	SkipLogDet bool

	// Rand is the source of any noise that the computation needs.
	Rand *rand.Rand

	precision   Precision
	source      rand.PCG
	memory      *arena
	live, spare []*Tensor
	scratch     []block
	paused      bool
	penalty     *Tensor
	leaves      map[*Param]*Tensor // own the gradients of parameters
	root        *Tape              // whose leaves this tape uses: itself, unless it is nested
	child       *Tape
}

// NewTape returns an empty tape.
func NewTape(precision Precision) *Tape {
	t := &Tape{precision: precision, memory: new(arena), leaves: map[*Param]*Tensor{}}
	t.root, t.Rand = t, rand.New(&t.source)
	return t
}

// Precision returns the precision of every tensor on the tape.
func (t *Tape) Precision() Precision { return t.precision }

// Epsilon is the gap between 1 and the next number in the tape's precision.
func (t *Tape) Epsilon() float64 {
	if t.precision == Float32 {
		return 0x1p-23
	}
	return 0x1p-52
}

// Seed restarts Rand.
func (t *Tape) Seed(seed, stream uint64) { t.source.Seed(seed, stream) }

// Reset ends the life of every tensor on the tape, and clears the gradients of
// parameters unless the tape is a nested one.
func (t *Tape) Reset() {
	if t.child != nil {
		t.child.Reset()
	}
	for _, x := range slices.Backward(t.live) {
		t.recycle(x)
	}
	t.live, t.penalty, t.paused, t.SkipLogDet = t.live[:0], nil, false, false
	for _, leaf := range t.leaves {
		t.memory.give(&leaf.grad)
	}
}

func (t *Tape) recycle(x *Tensor) {
	t.memory.give(&x.grad)
	t.memory.give(&x.storage)
	x.data = nil // a use after this point fails loudly
	t.spare = append(t.spare, x)
}

// Nested returns an empty tape for a side computation with a Backward of its
// own. It starts with t's settings, and adds the gradients of parameters to
// t's. Tensors cross between tapes by Const, Watch and Copy. Each call returns
// the same tape, reset; that one can nest another.
func (t *Tape) Nested() *Tape {
	if t.child == nil {
		t.child = &Tape{precision: t.precision, memory: t.memory}
	}
	t.child.NestIn(t)
	return t.child
}

// NestIn resets t and makes it serve as outer's nested tape would, but with its
// own memory. One tape that is warm in the cache can so work for several in turn.
func (t *Tape) NestIn(outer *Tape) {
	t.Reset()
	t.root, t.TrackParams, t.Training, t.Rand = outer.root, outer.TrackParams, outer.Training, outer.Rand
}

// Untracked runs f without recording, so that its results are constants.
func (t *Tape) Untracked(f func() error) error {
	defer func(before bool) { t.paused = before }(t.paused)
	t.paused = true
	return f()
}

// A Mark is a point in a tape's history.
type Mark int

// Mark returns the present point, for Release.
func (t *Tape) Mark() Mark { return Mark(len(t.live)) }

// Release recycles the tensors made since the mark, except those to keep, so
// that a long computation stays in the cache. It does nothing if Backward
// would need them.
func (t *Tape) Release(since Mark, keep ...*Tensor) {
	recent := t.live[since:]
	if slices.ContainsFunc(recent, func(x *Tensor) bool { return x.kernel != nil }) {
		return
	}
	t.live = t.live[:since]
	for _, x := range recent {
		if x.neededBy(keep) {
			t.live = append(t.live, x)
		} else {
			t.recycle(x)
		}
	}
}

func (x *Tensor) neededBy(tensors []*Tensor) bool {
	for _, y := range tensors {
		if y != nil && (y == x || y.owner == x || y.lender == x) {
			return true
		}
	}
	return false
}

// Penalize adds a term, one value or one for each column, to the loss of a training step.
func (t *Tape) Penalize(term *Tensor) {
	switch {
	case !t.Training || !term.Tracked():
	case t.penalty == nil:
		t.penalty = term
	default:
		t.penalty = t.penalty.Add(term)
	}
}

// Penalty is the sum of the terms given to Penalize, or nil.
func (t *Tape) Penalty() *Tensor { return t.penalty }

// Backward differentiates the sum of all elements of the outputs; for a
// vector-Jacobian product pass y.Mul(v). Each call replaces the gradients of
// watched tensors and adds to those of parameters. Only a Custom gradient can fail.
func (t *Tape) Backward(outputs ...*Tensor) error {
	for _, x := range t.live {
		t.memory.give(&x.grad)
	}
	for _, y := range outputs {
		y.AddGrad(t.Full(y.rows, y.cols, 1))
	}
	for i := len(t.live) - 1; i >= 0; i-- {
		y := t.live[i]
		if y.kernel == nil || y.owner.grad.start == nil {
			continue
		}
		if custom, ok := y.kernel.(customGradient); ok {
			if err := custom(y.Grad()); err != nil {
				return err
			}
		} else {
			y.kernel.Backward(&y.node)
			t.dropScratch()
		}
		t.memory.give(&y.grad)
	}
	return nil
}

func (t *Tape) dropScratch() {
	for i := range t.scratch {
		t.memory.give(&t.scratch[i])
	}
	t.scratch = t.scratch[:0]
}
