package dag

import (
	"fmt"
	"iter"
	"slices"
	"strings"
)

// A Path is a chain of variables. Arrows[i], one of "->", "<-" and "<->",
// joins Nodes[i] to Nodes[i+1].
type Path struct {
	Nodes  []string
	Arrows []string
}

// String returns the path in arrow syntax.
func (p Path) String() string {
	var parts []string
	for i, name := range p.Nodes {
		if i > 0 {
			parts = append(parts, p.Arrows[i-1])
		}
		parts = append(parts, quote(name))
	}
	return strings.Join(parts, " ")
}

// Separated reports whether the graph makes xs independent of ys given the
// other names: whether they are m-separated, which without <-> is d-separated.
func (g *Graph) Separated(xs, ys, given []string) (bool, error) {
	path, err := g.OpenPath(xs, ys, given)
	return path == nil && err == nil, err
}

// OpenPath returns a shortest path that keeps xs and ys dependent given the
// other names, or nil if there is none.
func (g *Graph) OpenPath(xs, ys, given []string) (*Path, error) {
	sets, err := g.disjoint(xs, ys, given)
	if err != nil {
		return nil, err
	}
	return g.view().walk(sets[0], sets[2], nil).pathTo(sets[1]), nil
}

// disjoint returns the set of each list of names, and refuses a name in two lists.
func (g *Graph) disjoint(lists ...[]string) ([]set, error) {
	sets, seen := make([]set, len(lists)), g.newSet()
	for i, names := range lists {
		var err error
		if sets[i], err = g.require(names...); err != nil {
			return nil, err
		}
		if twice := sets[i].intersect(seen).members(); twice != nil {
			return nil, fmt.Errorf("%q is named in two roles; give each variable one", g.names[twice[0]])
		}
		seen = seen.union(sets[i])
	}
	return sets, nil
}

// An Independence says that A and B are independent given the other variables.
type Independence struct {
	A, B  string
	Given []string
}

func (i Independence) String() string {
	text := quote(i.A) + " and " + quote(i.B) + " are independent"
	if len(i.Given) > 0 {
		text += " given " + strings.Join(quoteAll(i.Given), ", ")
	}
	return text
}

// Independencies yields one testable statement for every pair of observed
// variables that some others separate. A precedes B in causal order, and Given
// is the separator nearest to B: its parents, if nothing hidden touches it.
func (g *Graph) Independencies() iter.Seq[Independence] {
	return func(yield func(Independence) bool) {
		observed := slices.DeleteFunc(slices.Clone(g.order), g.latent.has)
		for i, b := range observed {
			for _, a := range observed[:i] {
				given, ok := g.separator(a, b)
				if ok && !yield(Independence{g.names[a], g.names[b], g.named(given)}) {
					return
				}
			}
		}
	}
}

func (g *Graph) separator(a, b int) ([]int, bool) {
	if len(g.spouses[b]) == 0 && !slices.ContainsFunc(g.parents[b], g.latent.has) {
		return g.parents[b], !slices.Contains(g.parents[b], a)
	}
	given, open := g.view().nearestSeparator(g.newSet(b), g.newSet(a), g.latent)
	return given.members(), open == nil
}

// A view is a graph, perhaps with some directed edges cut.
type view struct {
	*Graph
	parents, children [][]int
}

func (g *Graph) view() view { return view{g, g.parents, g.children} }

// cut returns the graph without the edges that lead from tails into heads.
func (g *Graph) cut(tails, heads set) view {
	without := func(links [][]int, at, ends set) [][]int {
		links = slices.Clone(links)
		for _, v := range at.members() {
			links[v] = slices.DeleteFunc(slices.Clone(links[v]), ends.has)
		}
		return links
	}
	return view{g, without(g.parents, heads, tails), without(g.children, tails, heads)}
}

// cutOut returns the graph without the edges that leave tails.
func (g *Graph) cutOut(tails set) view { return g.cut(tails, g.newSet().complement()) }

// nearestSeparator returns the separator of two sets that lies nearest to the
// first and avoids the banned nodes or, if there is none, a path that stays open.
// If any set separates them, their ancestors do (van der Zander, Liśkiewicz and Textor 2019).
func (v view) nearestSeparator(from, to, banned set) (set, *Path) {
	ends := from.union(to)
	ancestors := reach(ends, v.parents, nil)
	given := ancestors.minus(ends).minus(banned)
	found := v.walk(from, given, ancestors)
	return given.intersect(found.reached), found.pathTo(to)
}

// A step arrives at a node, by an arrowhead or by a tail.
type step struct {
	node     int
	head     bool
	arrow    string
	previous int // among the steps, or -1
}

// A search holds a shortest open path to every node that has one.
type search struct {
	names   []string
	steps   []step
	reached set
}

// walk follows every open path out of from, breadth first. It stays within a
// set of nodes, unless that is nil.
func (v view) walk(from, given, within set) search {
	opensCollider := reach(given, v.parents, nil)
	s := search{names: v.names, reached: slices.Clone(from)}
	seen := map[bool]set{false: slices.Clone(from), true: slices.Clone(from)}
	for _, start := range from.members() {
		s.steps = append(s.steps, step{node: start, previous: -1})
	}
	follow := func(previous int, nodes []int, arrow string) {
		head := arrow != "<-"
		for _, node := range nodes {
			if seen := seen[head]; !seen[node] && (within == nil || within[node]) {
				seen[node], s.reached[node] = true, true
				s.steps = append(s.steps, step{node, head, arrow, previous})
			}
		}
	}
	for i := 0; i < len(s.steps); i++ { //nolint:intrange // the steps grow on the way
		at := s.steps[i]
		if at.head && opensCollider[at.node] || !at.head && !given[at.node] {
			follow(i, v.spouses[at.node], "<->")
			follow(i, v.parents[at.node], "<-")
		}
		if !given[at.node] {
			follow(i, v.children[at.node], "->")
		}
	}
	return s
}

func (s search) pathTo(targets set) *Path {
	i := slices.IndexFunc(s.steps, func(at step) bool { return targets[at.node] })
	if i < 0 {
		return nil
	}
	var path Path
	for ; i >= 0; i = s.steps[i].previous {
		path.Nodes = append(path.Nodes, s.names[s.steps[i].node])
		path.Arrows = append(path.Arrows, s.steps[i].arrow)
	}
	path.Arrows = path.Arrows[:len(path.Arrows)-1]
	slices.Reverse(path.Nodes)
	slices.Reverse(path.Arrows)
	return &path
}
