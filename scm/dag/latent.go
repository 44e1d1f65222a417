package dag

import (
	"math/big"
	"slices"
)

// Latent returns the variables that are nodes of the graph but have no column
// in the data, such as the factors of a lavaan model, sorted by name.
func (g *Graph) Latent() []string { return g.named(g.latent.members()) }

// WithLatent returns the graph with the named variables marked as latent.
func (g *Graph) WithLatent(names ...string) (*Graph, error) {
	latent, err := g.require(names...)
	if err != nil {
		return nil, err
	}
	marked := *g
	marked.latent = g.latent.union(latent)
	return &marked, nil
}

// Observed returns the graph without its latent variables. A chain through
// them becomes a directed edge, and a common cause among them a bidirected one.
func (g *Graph) Observed() (*Graph, error) {
	if !slices.Contains(g.latent, true) {
		return g, nil
	}
	carriers := g.carriers()
	confounded := g.confounded(carriers)
	guessed := map[Edge]bool{}
	for _, e := range g.Undecided() {
		guessed[Edge{From: e.From, To: e.To}] = true
	}
	observed := g.latent.complement().members()
	var edges []Edge
	for _, a := range observed {
		var affected [Undecided + 1]big.Int // by the kind of the first edge
		for _, child := range g.children[a] {
			kind := kindOf(!guessed[Edge{From: g.names[a], To: g.names[child]}], false)
			affected[kind].Or(&affected[kind], &carriers[child])
		}
		affected[Bidirected].Set(&confounded[a])
		for _, b := range observed {
			for kind := range Undecided + 1 {
				if affected[kind].Bit(b) == 1 && (kind != Bidirected || a < b) {
					edges = append(edges, Edge{g.names[a], g.names[b], kind})
				}
			}
		}
		if len(edges) > MaxEdges {
			return nil, errTooManyEdges
		}
	}
	return New(g.named(observed), edges)
}

// carriers returns, for each node, a bit for each observed node that its value reaches first.
func (g *Graph) carriers() []big.Int {
	carriers := make([]big.Int, len(g.names))
	for _, v := range slices.Backward(g.order) {
		if !g.latent[v] {
			carriers[v].SetBit(&carriers[v], v, 1)
			continue
		}
		for _, child := range g.children[v] {
			carriers[v].Or(&carriers[v], &carriers[child])
		}
	}
	return carriers
}

// confounded returns, for each node, a bit for each observed node with which it shares a hidden cause.
func (g *Graph) confounded(carriers []big.Int) []big.Int {
	confounded := make([]big.Int, len(g.names))
	for _, v := range g.order {
		shared := &confounded[v]
		for _, spouse := range g.spouses[v] {
			shared.Or(shared, &carriers[spouse])
		}
		for _, parent := range g.parents[v] {
			if g.latent[parent] {
				shared.Or(shared, &carriers[parent]).Or(shared, &confounded[parent])
			}
		}
	}
	return confounded
}
