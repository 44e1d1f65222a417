// Package report draws causal models and their answers, as one self-contained
// HTML page or as single pictures.
//
// [New] goes from a table to a [Report]. Functions such as [GraphFigure] and
// [EffectFigure] return the same pictures one at a time, to save as SVG or PNG.
//
// Importing this package loads Graphviz, which adds about 30 ms to a program's start.
package report
