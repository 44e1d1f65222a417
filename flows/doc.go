// Package flows has normalising flows: densities made by mapping data, through
// a chain of invertible layers, to noise of a known distribution.
//
// The quickest start is a named recipe from package catalog, which also saves
// and loads. To build a flow by hand, put layers from the family packages
// (coupling, autoregressive, elementwise and the rest) in a [Chain] and pass it
// to [New]. Then [Flow.Fit] trains it, and [Flow.LogDensity], [Flow.Sample],
// [Flow.ToNoise] and [Flow.FromNoise] use it.
//
// Tables are column-major: x[j][i] is variable j in row i. A conditional flow
// also takes the columns that it is given; any other takes nil there.
//
// A new kind of layer implements [Bijector] with the tensors of package ad, and
// a new monotone scalar map implements [Transformer]. Package flowtest checks either.
package flows
