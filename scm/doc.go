// Package scm fits, samples, inverts and saves structural causal models.
//
// A [Model] is a causal graph with one mechanism for each variable: a flow
// x = f(noise; parents) from standard normal noise. [Fit] learns the mechanisms
// from a table, and [New] takes equations written in Go. Package causal asks a
// model the usual questions in terms of tables; this package holds the three
// steps that they are made of:
//
//	facts, err := model.Read(data)
//	world, err := model.Abduct(ctx, facts, draws, rng) // find each row's noise
//	after := world.Predict(actions...)                 // act, and run forward
//
// A Model never changes once made, so it is safe for concurrent use.
package scm
