package dag

import (
	"cmp"
	"slices"
	"strings"
)

// EdgeKind says what an edge claims.
type EdgeKind int

const (
	// Directed is From -> To: From is a direct cause of To.
	Directed EdgeKind = iota
	// Bidirected is From <-> To: the two share a hidden cause.
	Bidirected
	// Undecided is From -- To: one causes the other, and From -> To is the best guess.
	Undecided
)

// String returns the kind's arrow.
func (k EdgeKind) String() string {
	switch k {
	case Bidirected:
		return "<->"
	case Undecided:
		return "--"
	default:
		return "->"
	}
}

// An Edge joins two variables by name.
type Edge struct {
	From, To string
	Kind     EdgeKind
}

// String returns the edge in arrow syntax.
func (e Edge) String() string {
	return quote(e.From) + " " + e.Kind.String() + " " + quote(e.To)
}

// canonical gives every way of writing an edge one form.
func (e Edge) canonical() Edge {
	e.From, e.To = strings.TrimSpace(e.From), strings.TrimSpace(e.To)
	if e.Kind == Bidirected && e.To < e.From {
		e.From, e.To = e.To, e.From
	}
	return e
}

// canonicalEdges returns the distinct edges, sorted.
func canonicalEdges(edges []Edge) []Edge {
	sorted := make([]Edge, len(edges))
	for i, e := range edges {
		sorted[i] = e.canonical()
	}
	slices.SortFunc(sorted, func(a, b Edge) int {
		return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To), cmp.Compare(a.Kind, b.Kind))
	})
	return slices.Compact(sorted)
}

// dropSettled removes each undecided edge that a directed edge orients.
func dropSettled(edges []Edge) []Edge {
	directed := map[Edge]bool{}
	for _, e := range edges {
		directed[e] = e.Kind == Directed
	}
	return slices.DeleteFunc(edges, func(e Edge) bool {
		return e.Kind == Undecided && (directed[Edge{From: e.From, To: e.To}] || directed[Edge{From: e.To, To: e.From}])
	})
}
