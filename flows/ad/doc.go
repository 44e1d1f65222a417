// Package ad differentiates computations on small matrices in reverse mode.
//
// A [Tensor] has a row for each feature and a column for each observation, so
// that every operation is a vector operation along the batch. Methods compute
// at once and record themselves on the tensor's [Tape], which then runs
// backwards to the gradient of each [Param]. Precision belongs to the tape:
// the same code trains in float32 and answers in float64.
//
// A tape recycles its memory, so a step that repeats allocates nothing, and a
// tensor is valid only until its tape is reset. A tape serves one goroutine;
// any number of tapes may read the same parameters. Shapes that do not agree
// are a mistake in the program, and panic.
//
// To add an operation, write a [Kernel] and pass it to [Define]. For a
// gradient that is a computation of its own, such as an adjoint or the
// derivative of a solved equation, see [Tape.Custom] and [Tape.Nested].
// Forward-mode tangents need nothing special: compute them with the same
// operations, and they can be differentiated in turn.
package ad
