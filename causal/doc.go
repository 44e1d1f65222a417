// Package causal asks questions of a structural causal model.
//
// [Counterfactual] says what would have happened to each row of a table, and
// [Intervene] what would happen to the population. A [Query] asks either with
// further options, and streams files too large for memory.
//
// An answer that the data cannot support is refused with the reason, and rows
// that rest on extrapolation are marked.
package causal
