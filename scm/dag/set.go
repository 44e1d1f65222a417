package dag

import (
	"slices"
	"strings"
)

// A set holds one flag per node. The nil set is empty.
type set []bool

func (s set) has(v int) bool { return s != nil && s[v] }

func (s set) members() []int {
	var members []int
	for v, in := range s {
		if in {
			members = append(members, v)
		}
	}
	return members
}

func (s set) union(t set) set {
	both := slices.Clone(s)
	for v, in := range t {
		both[v] = both[v] || in
	}
	return both
}

// reach returns from and every node that links lead to without entering avoid.
func reach(from set, links [][]int, avoid set) set {
	reached := slices.Clone(from)
	for queue := from.members(); len(queue) > 0; queue = queue[1:] {
		for _, next := range links[queue[0]] {
			if !reached[next] && !avoid.has(next) {
				reached[next] = true
				queue = append(queue, next)
			}
		}
	}
	return reached
}

func (g *Graph) newSet(members ...int) set {
	s := make(set, len(g.names))
	for _, v := range members {
		s[v] = true
	}
	return s
}

func (g *Graph) setOf(names []string) set {
	s := g.newSet()
	for _, name := range names {
		if v, ok := g.index[strings.TrimSpace(name)]; ok {
			s[v] = true
		}
	}
	return s
}

func (g *Graph) named(nodes []int) []string {
	var names []string
	for _, v := range nodes {
		names = append(names, g.names[v])
	}
	return names
}

func (g *Graph) inOrder(s set) []string {
	return g.named(slices.DeleteFunc(slices.Clone(g.order), func(v int) bool { return !s[v] }))
}

func (s set) complement() set {
	others := make(set, len(s))
	for v, in := range s {
		others[v] = !in
	}
	return others
}

func (s set) minus(t set) set {
	rest := slices.Clone(s)
	for v, in := range t {
		rest[v] = rest[v] && !in
	}
	return rest
}

func (s set) intersect(t set) set { return s.minus(t.complement()) }

func (s set) empty() bool { return !slices.Contains(s, true) }

func (s set) meets(t set) bool { return !s.intersect(t).empty() }
