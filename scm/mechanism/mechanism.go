// Package mechanism holds structural equations: one conditional flow for each
// variable, x = f(noise; parents), increasing in standard normal noise.
//
// [Infer] or [Declare] gives a table's column a [Type], and [Fit] learns the
// [Mechanism] that suits it. [Func], [Gaussian] and [Exact] are known equations.
// Given its parents, a mechanism is a [Conditional], which turns noise into values and back.
//
// Batches are column-major: parents[j][i] is parent j in row i. No value may
// be missing; package scm fills gaps before it calls a mechanism.
package mechanism

import "math/rand/v2"

// A Mechanism is the equation of one variable. It never changes once made, so
// it is safe for concurrent use.
type Mechanism interface {
	// Noises is the number of standard normal noises behind a value: one as a
	// rule, one a level for an unordered category, none for an exact equation.
	Noises() int

	// Given fixes the parents of a batch of rows. The work that depends on
	// them alone happens here, once, however often the result is used.
	Given(parents [][]float64, rows int) Conditional

	// Redraw returns another mechanism that the training data would support as
	// well: a draw from the uncertainty of the fit. A known equation returns itself.
	Redraw(rng *rand.Rand) Mechanism

	// String describes the equation to a person in a few words.
	String() string
}

// A Conditional is a mechanism at the parents of a batch of rows. Every slice
// passed to it has one element a row, and noise[k] is the k-th noise.
type Conditional interface {
	// Generate sets x to the values that the noise produces.
	Generate(x []float64, noise [][]float64)

	// Abduct moves noise to one that produces x. A discrete value or a point
	// mass fixes only a range of noise: if noise enters as a standard normal
	// draw, it leaves as a draw from that range.
	Abduct(noise [][]float64, x []float64)

	// LogDensity sets out to the log-density of x in its own units, which at a
	// discrete value or a point mass is a log-probability.
	LogDensity(out, x []float64)

	// Mean sets out to the expected value; for text, that of the level's index.
	Mean(out []float64)
}
