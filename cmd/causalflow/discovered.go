package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/causalflow/causalflow/discovery"
	"github.com/causalflow/causalflow/scm/dag"
)

var basisWords = map[discovery.Basis]string{
	discovery.ByLikelihood: "decided",
	discovery.ByKnowledge:  "decided by what you declared",
	discovery.TooClose:     "undecided: both directions fit about as well",
	discovery.Tied:         "undecided: tied or discrete values hide the direction",
	discovery.Misfit:       "undecided: neither direction fits",
	discovery.Faint:        "undecided: the link may be chance",
}

// discovered describes a graph that discovery found.
func (p *page) discovered(r *discovery.Result) {
	switch {
	case len(r.Edges) == 0:
		p.linef("Found no edge among %s in %s.", count(len(r.Nodes), "variable"), count(r.Rows, "row"))
	case len(r.Nodes) == 2:
		p.discoveredPair(r.Edges[0], r.Rows)
	default:
		p.discoveredEdges(r)
	}
	p.gap()
	var missed []string
	for _, f := range r.Resampled {
		if e := (dag.Edge{From: f.From, To: f.To}); f.Frequency >= 0.25 && !slices.Contains(r.Graph.Parents(f.To), f.From) {
			missed = append(missed, fmt.Sprintf("%v (%s)", e, percent(f.Frequency)))
		}
	}
	if len(missed) > 0 {
		p.linef("Often found by the bootstrap, but not in the graph: %s.", strings.Join(missed, ", "))
	}
	if len(r.Graph.Undecided()) > 0 {
		p.linef("An undecided edge, a -- b, has its likelier cause first. Settle it with --require or --tiers.")
	}
}

func (p *page) discoveredPair(e discovery.Edge, rows int) {
	if e.Decided {
		p.linef("%s causes %s.", e.From, e.To)
	} else {
		p.linef("%s and %s are related. The best guess is that %s causes %s.", e.From, e.To, e.From, e.To)
	}
	p.gap()
	facts := [][]string{
		{"edge", e.InGraph().String()},
		{"verdict", basisWords[e.Basis]},
		{"confidence", percent(e.Confidence)},
		{"log-likelihood ratio", fmt.Sprintf("%.1f ± %.1f from %s", e.LogLikelihoodRatio, e.StandardError, count(rows, "row"))},
		{"family", string(e.Family)},
		{"noise independent of cause", fmt.Sprintf("p = %.2g", e.IndependenceP)},
	}
	if e.Frequency != nil {
		facts = append(facts, []string{"bootstrap frequency", percent(*e.Frequency)})
	}
	p.table(nil, facts)
}

func (p *page) discoveredEdges(r *discovery.Result) {
	p.linef("Found %s among %s in %s, and decided the direction of %d.",
		count(len(r.Edges), "edge"), count(len(r.Nodes), "variable"), count(r.Rows, "row"), len(r.Edges)-len(r.Graph.Undecided()))
	p.gap()
	header := []string{"edge", "confidence", "log-likelihood ratio"}
	if r.Edges[0].Frequency != nil {
		header = append(header, "frequency")
	}
	var rows [][]string
	for _, e := range r.Edges {
		row := []string{e.InGraph().String(), percent(e.Confidence), fmt.Sprintf("%.1f", e.LogLikelihoodRatio)}
		if e.Frequency != nil {
			row = append(row, percent(*e.Frequency))
		}
		rows = append(rows, append(row, basisWords[e.Basis]))
	}
	p.table(append(header, "verdict"), rows)
	alone := slices.DeleteFunc(slices.Clone(r.Nodes), func(name string) bool {
		return len(r.Graph.Parents(name))+len(r.Graph.Children(name)) > 0
	})
	if len(alone) > 0 {
		p.gap()
		p.linef("No cause or effect found: %s.", strings.Join(alone, ", "))
	}
}
