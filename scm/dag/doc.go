// Package dag holds causal graphs: it reads and writes them, and says which
// questions they can answer.
//
// A graph names its variables. "x -> y" makes x a direct cause of y, "x <-> y"
// gives them a hidden common cause, and "x -- y" is a link of undecided
// direction whose best guess is x -> y. No result depends on the order in which
// a graph was written.
//
// [Parse] and [Load] recognise arrow syntax, DOT, dagitty, Mermaid, lavaan
// syntax, an edge CSV and JSON. [WriteFile] writes a graph so that it reads back.
//
// [Graph.Identify] finds the route from observed data to an effect, or shows
// the path that bars it. [Graph.Separated] and [Graph.Independencies] give what
// a graph implies about the data, and [SHD] and [SID] compare two graphs.
package dag
