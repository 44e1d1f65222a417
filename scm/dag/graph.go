package dag

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/causalflow/causalflow/internal/suggest"
)

// The limits past which a graph is refused.
const (
	MaxNodes = 5_000
	MaxEdges = 250_000
)

var errTooManyEdges = fmt.Errorf("the graph has more than the limit of %d edges", MaxEdges)

// A Graph is an immutable acyclic causal graph. Its methods follow an
// undecided edge along its best guess, and find nothing for an unknown name.
type Graph struct {
	names  []string // sorted; a node is its position here
	index  map[string]int
	edges  []Edge
	order  []int
	latent set

	parents, children, spouses [][]int // spouses are joined by <->
}

// New returns the graph of the edges and any further, isolated nodes. Names
// lose their surrounding spaces, a repeated edge counts once, and a directed
// edge replaces an undecided one between the same pair. A cycle is an error.
func New(nodes []string, edges []Edge) (*Graph, error) {
	if len(edges) > MaxEdges {
		return nil, errTooManyEdges
	}
	g := &Graph{edges: dropSettled(canonicalEdges(edges))}
	if err := g.addNodes(nodes); err != nil {
		return nil, err
	}
	if err := g.link(); err != nil {
		return nil, err
	}
	if err := g.sortCausally(); err != nil {
		return nil, err
	}
	return g, nil
}

func (g *Graph) addNodes(nodes []string) error {
	for _, name := range nodes {
		g.names = append(g.names, strings.TrimSpace(name))
	}
	for _, e := range g.edges {
		g.names = append(g.names, e.From, e.To)
	}
	slices.Sort(g.names)
	g.names = slices.Clone(slices.Compact(g.names))
	if len(g.names) > MaxNodes {
		return fmt.Errorf("the graph has %d variables; the limit is %d", len(g.names), MaxNodes)
	}
	g.index = make(map[string]int, len(g.names))
	for v, name := range g.names {
		if name == "" {
			return errors.New("a variable in the graph has an empty name")
		}
		if !utf8.ValidString(name) {
			return fmt.Errorf("the name %q is not UTF-8; save the graph in that encoding", name)
		}
		g.index[name] = v
	}
	g.latent = g.newSet()
	return nil
}

func (g *Graph) link() error {
	n := len(g.names)
	g.parents, g.children, g.spouses = make([][]int, n), make([][]int, n), make([][]int, n)
	for _, e := range g.edges {
		from, to := g.index[e.From], g.index[e.To]
		switch {
		case e.Kind == Directed || e.Kind == Undecided:
			g.parents[to] = append(g.parents[to], from)
			g.children[from] = append(g.children[from], to)
		case e.Kind != Bidirected:
			return fmt.Errorf("the edge from %q to %q has the unknown kind %d", e.From, e.To, e.Kind)
		case from == to:
			return fmt.Errorf("%s joins a variable to itself; remove it", e)
		default:
			g.spouses[from] = append(g.spouses[from], to)
			g.spouses[to] = append(g.spouses[to], from)
		}
	}
	return nil
}

// Nodes returns every variable, sorted by name.
func (g *Graph) Nodes() []string { return slices.Clone(g.names) }

// Edges returns every edge, sorted by name. A bidirected edge has its lesser name first.
func (g *Graph) Edges() []Edge { return slices.Clone(g.edges) }

// Has reports whether the graph has the variable.
func (g *Graph) Has(name string) bool {
	_, ok := g.index[strings.TrimSpace(name)]
	return ok
}

// Parents returns the direct causes of a variable, sorted by name.
func (g *Graph) Parents(name string) []string { return g.neighbours(name, g.parents) }

// Children returns the direct effects of a variable, sorted by name.
func (g *Graph) Children(name string) []string { return g.neighbours(name, g.children) }

func (g *Graph) neighbours(name string, links [][]int) []string {
	v, ok := g.index[strings.TrimSpace(name)]
	if !ok {
		return nil
	}
	return g.named(links[v])
}

// Order returns every variable, causes before effects and ties by name.
func (g *Graph) Order() []string { return g.named(g.order) }

// Descendants returns the named variables and all that they affect, in causal order.
func (g *Graph) Descendants(names ...string) []string {
	return g.inOrder(reach(g.setOf(names), g.children, nil))
}

// Ancestors returns the named variables and all that affect them, in causal order.
func (g *Graph) Ancestors(names ...string) []string {
	return g.inOrder(reach(g.setOf(names), g.parents, nil))
}

// Blocks returns the sets of two or more variables that bidirected edges
// join. The blocks and their members are in causal order.
func (g *Graph) Blocks() [][]string {
	var blocks [][]string
	seen := g.newSet()
	for _, v := range g.order {
		if seen[v] || len(g.spouses[v]) == 0 {
			continue
		}
		block := reach(g.newSet(v), g.spouses, nil)
		seen = seen.union(block)
		blocks = append(blocks, g.inOrder(block))
	}
	return blocks
}

// Undecided returns the edges whose direction is only a guess.
func (g *Graph) Undecided() []Edge {
	return slices.DeleteFunc(g.Edges(), func(e Edge) bool { return e.Kind != Undecided })
}

// BestGuess returns the graph with every undecided edge directed along its best guess.
func (g *Graph) BestGuess() *Graph {
	guess := *g
	edges := g.Edges()
	for i, e := range edges {
		if e.Kind == Undecided {
			edges[i].Kind = Directed
		}
	}
	guess.edges = canonicalEdges(edges)
	return &guess
}

// With returns the graph with further edges, under the rules of [New].
func (g *Graph) With(edges ...Edge) (*Graph, error) {
	d := draft{nodes: g.names, edges: slices.Concat(g.edges, edges), latent: g.Latent()}
	return d.graph()
}

// require is setOf for a user's names: it refuses one that the graph lacks.
func (g *Graph) require(names ...string) (set, error) {
	for _, name := range names {
		if !g.Has(name) {
			return nil, fmt.Errorf("the graph has no variable %q; %s", name, suggest.Remedy(name, g.names))
		}
	}
	return g.setOf(names), nil
}
