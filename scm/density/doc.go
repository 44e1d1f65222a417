// Package density fits one flow to the columns of a table, with no graph. The
// model scores rows, draws new ones and fills gaps; it says nothing about causes.
//
// [Fit] returns a [Model], with [Model.Score], [Model.Sample] and [Model.Impute].
// [Model.Save] and [Load] keep it in a file.
//
// A flow needs continuous data, so a level, a count or a mass at a limit is
// spread over a cell of its own, and its probability is the flow's mass there.
package density
