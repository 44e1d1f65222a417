package discovery

import (
	"math"

	"github.com/causalflow/causalflow/internal/indep"
)

// decisive is the confidence from which an edge is decided.
const decisive = 0.9

// A weighing is the evidence about one edge.
type weighing struct {
	ratio, standardError float64
	// trusted is the part of the ratio that ties cannot account for.
	trusted float64
	// support is the evidence for the edge against none, and presence the chance that it is there.
	support, presence   float64
	misfit, rivalMisfit indep.Result
	family              Family
	rows                int
	// unrivalled says that the rules allow no reversal, and required no removal either.
	unrivalled, required bool
	// discrete says that ties could account for any ratio between the two ends.
	discrete bool
}

// verdict turns the evidence into an edge.
func (w weighing) verdict(from, to string) Edge {
	e := Edge{
		From: from, To: to, LogLikelihoodRatio: w.ratio, StandardError: w.standardError,
		Support: w.support, Family: w.family, IndependenceP: w.misfit.P,
		Confidence: w.confidence(),
	}
	e.Decided = e.Confidence >= decisive || w.unrivalled
	e.Basis = w.basis()
	return e
}

func (w weighing) confidence() float64 {
	switch {
	case w.required:
		return 1
	case w.unrivalled:
		return w.presence
	}
	return w.presence * w.direction()
}

// direction is the chance that an edge that is there points the right way. The
// ratio is not taken at its word: a wrong family biases it more as the rows
// grow, and more still when the winner's noise depends on its parents. The
// constants are a logistic regression on simulated pairs, many of them
// confounded, mixed, selected or mismeasured.
func (w weighing) direction() float64 {
	lead := max(w.trusted, 0) / (1.3 * math.Cbrt(float64(w.rows)))
	return logistic(2.7 * math.Log1p(lead) / (1 + math.Log1p(max(w.misfit.Z, 0))/2))
}

// presenceInGraph is the chance that an edge with the given support is no
// stand-in for a missed parent or a missed shape, fitted to simulated graphs.
func presenceInGraph(support float64) float64 {
	return logistic(1.3 * (math.Log1p(max(support, 0)) - 1))
}

// basis finds which part of the evidence, if it were better, would decide the edge.
func (w weighing) basis() Basis {
	untied, fitting := w, w
	untied.trusted, fitting.misfit = w.ratio, indep.Result{P: 1}
	switch {
	case w.unrivalled:
		return ByKnowledge
	case w.confidence() >= decisive:
		return ByLikelihood
	case w.direction() >= decisive && w.presence < w.direction():
		return Faint
	case w.trusted < w.ratio && untied.confidence() >= decisive || w.discrete:
		return Tied
	case w.misfit.P < 0.01 && (fitting.confidence() >= decisive || w.rivalMisfit.P < 0.01):
		return Misfit
	}
	return TooClose
}

func logistic(x float64) float64 { return 1 / (1 + math.Exp(-x)) }
