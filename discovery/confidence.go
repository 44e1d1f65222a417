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
	trusted             float64
	support             float64
	misfit, rivalMisfit indep.Result
	family              Family
	rows                int
	// unrivalled says that the rules allow no reversal, and required no removal either.
	unrivalled, required bool
}

// verdict turns the evidence into an edge.
func (w weighing) verdict(from, to string) Edge {
	trace(w)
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
		return w.presence()
	}
	return w.presence() * w.direction()
}

// presence is the chance that the two variables are directly related.
func (w weighing) presence() float64 { return logistic(1.5 * math.Log1p(max(w.support, 0))) }

// direction is the chance that an edge that is there points the right way.
func (w weighing) direction() float64 {
	return logistic(max(w.trusted, 0) / (w.standardError + 2) * 1.5 / (1 + math.Log1p(max(w.misfit.Z, 0))/2))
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
	case w.direction() >= decisive:
		return Faint
	case untied.direction() >= decisive || math.IsInf(w.trusted, -1):
		return Tied
	case fitting.direction() >= decisive || max(w.misfit.P, w.rivalMisfit.P) < 1e-3:
		return Misfit
	}
	return TooClose
}

func logistic(x float64) float64 { return 1 / (1 + math.Exp(-x)) }
