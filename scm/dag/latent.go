package dag

import "slices"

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
	d := draft{nodes: g.named(g.latent.complement().members())}
	carriers := g.carriers()
	seen := map[Edge]bool{}
	join := func(from, to []int, kind EdgeKind) {
		for _, a := range from {
			for _, b := range to {
				e := Edge{g.names[a], g.names[b], kind}.canonical()
				if a != b && !seen[e] && len(d.edges) <= MaxEdges {
					seen[e], d.edges = true, append(d.edges, e)
				}
			}
		}
	}
	for _, v := range g.latent.members() {
		join(carriers[v], carriers[v], Bidirected)
	}
	for _, e := range g.edges {
		if from := g.index[e.From]; e.Kind == Bidirected || !g.latent[from] {
			join(carriers[from], carriers[g.index[e.To]], e.Kind)
		}
	}
	return d.graph()
}

// carriers returns, for each node, the observed nodes that its value reaches first.
func (g *Graph) carriers() [][]int {
	carriers := make([][]int, len(g.names))
	for _, v := range slices.Backward(g.order) {
		if !g.latent[v] {
			carriers[v] = []int{v}
			continue
		}
		reached := g.newSet()
		for _, child := range g.children[v] {
			for _, carrier := range carriers[child] {
				reached[carrier] = true
			}
		}
		carriers[v] = reached.members()
	}
	return carriers
}
