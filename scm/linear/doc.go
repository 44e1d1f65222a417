// Package linear fits linear structural equation models by maximum likelihood,
// with latent variables, in the syntax and with the defaults of lavaan's sem().
//
// Every variable is an intercept, plus a weighted sum of other variables, plus
// normal noise: v = a + A·v + e, with cov(e) = S. The model's means and
// covariances are then B·a and B·S·Bᵀ, where B = (I − A)⁻¹, and [Fit] chooses
// the free cells of a, A and S that make the data likeliest. A row with missing
// cells contributes the likelihood of those it has.
//
// [Result.Model] turns a fit into an ordinary model for interventions and
// counterfactuals, and [Result.Linearity] tests each equation against a flow.
package linear
