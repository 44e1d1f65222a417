package search

import (
	"slices"
)

// A Set is an ascending list of variables. Its methods never change it.
type Set []int

// Has reports whether v is in the set.
func (s Set) Has(v int) bool { return slices.Contains(s, v) }

// With returns the set with further members.
func (s Set) With(members ...int) Set {
	all := slices.Concat(s, members)
	slices.Sort(all)
	return slices.Compact(all)
}

// Without returns the set less v.
func (s Set) Without(v int) Set {
	return slices.DeleteFunc(slices.Clone(s), func(u int) bool { return u == v })
}

// Key returns a string that is equal only for equal sets.
func (s Set) Key() string {
	key := make([]byte, 0, 2*len(s))
	for _, v := range s {
		key = append(key, byte(v), byte(v>>8))
	}
	return string(key)
}

// An Edge points from a cause to an effect.
type Edge struct{ From, To int }

// Reversed returns the edge that points the other way.
func (e Edge) Reversed() Edge { return Edge{e.To, e.From} }

// A Graph lists each variable's parents. Its methods never change it.
type Graph []Set

// Has reports whether the graph has the edge.
func (g Graph) Has(e Edge) bool { return g[e.To].Has(e.From) }

// With returns the graph with a further edge.
func (g Graph) With(e Edge) Graph { return g.replace(e.To, g[e.To].With(e.From)) }

// Without returns the graph less an edge.
func (g Graph) Without(e Edge) Graph { return g.replace(e.To, g[e.To].Without(e.From)) }

func (g Graph) replace(child int, parents Set) Graph {
	g = slices.Clone(g)
	g[child] = parents
	return g
}

// Edges lists the edges by effect, and then by cause.
func (g Graph) Edges() (edges []Edge) {
	for child, parents := range g {
		for _, parent := range parents {
			edges = append(edges, Edge{parent, child})
		}
	}
	return edges
}

// Changed lists the variables whose parents differ in the other graph.
func (g Graph) Changed(other Graph) (changed Set) {
	for v := range g {
		if !slices.Equal(g[v], other[v]) {
			changed = append(changed, v)
		}
	}
	return changed
}

// ancestors marks v and all that affect it.
func (g Graph) ancestors(v int) []bool {
	marked := make([]bool, len(g))
	marked[v] = true
	for stack := []int{v}; len(stack) > 0; {
		v, stack = stack[len(stack)-1], stack[:len(stack)-1]
		for _, parent := range g[v] {
			if !marked[parent] {
				marked[parent], stack = true, append(stack, parent)
			}
		}
	}
	return marked
}

// descendants marks v and all that it affects.
func (g Graph) descendants(v int) []bool {
	children := make(Graph, len(g))
	for _, e := range g.Edges() {
		children[e.From] = append(children[e.From], e.To)
	}
	return children.ancestors(v)
}

func (g Graph) key() string {
	var key []byte
	for _, parents := range g {
		key = append(append(key, parents.Key()...), 0xff, 0xff)
	}
	return string(key)
}
