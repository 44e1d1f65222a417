// Package causal asks causal questions of a table and its model.
//
// Each question is one function:
//
//   - [Counterfactual]: what would have happened to each row?
//   - [Intervene]: what would happen to the population?
//   - [Effect]: how far does a treatment move the mean outcome, and how sure is that?
//   - [Explain]: which variables made a row's outcome unusual?
//   - [Check]: do the data contradict the graph or the equations?
//
// Effect takes a table and a graph, or a list of common causes, and fits what
// it needs. The others take a model from [scm.Fit] or [scm.New].
//
// An [Intervention] comes from [Set], [SetLevel], [SetFrom], [Shift] or [Scale].
// A [Query] adds conditions, goals and intervals, and streams files too large for memory.
//
// An answer that the data cannot support is refused with the reason, and rows
// that rest on extrapolation are marked.
package causal
