// Package discovery finds which columns of a table cause which.
//
// An unrestricted flow fits x -> y and y -> x equally well. A restricted one,
// such as y = f(x) + g(x)·e with e independent of x, fits as a rule in the causal
// direction only. So each direction is scored by the evidence, or marginal
// likelihood, of log p(cause) + log p(effect | cause), with the densities of the
// cause and of the noise learned from the data.
//
// [Pair] compares the two directions of one pair, and [Graph] searches over all
// the columns on the same score. Both leave an edge undecided where the data
// hold no answer, as with a linear equation and Gaussian noise. Both assume
// that there are no cycles and no hidden common causes. Neither depends on the
// order, the names or the units of the columns, or on the order of the rows.
package discovery
