package dag

import (
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"
	"testing"
)

// These tests apply each definition literally, to every path and every subset.

func randomGraphs(count, nodes int, hidden float64) iter.Seq[*Graph] {
	return func(yield func(*Graph) bool) {
		rng := rand.New(rand.NewPCG(1, uint64(nodes)))
		for range count {
			var d draft
			for i, v := range rng.Perm(nodes) {
				d.nodes = append(d.nodes, string(rune('a'+v)))
				for _, earlier := range d.nodes[:i] {
					if rng.Float64() < 0.4 {
						d.edges = append(d.edges, Edge{earlier, d.nodes[i], Directed})
					}
					if rng.Float64() < hidden {
						d.edges = append(d.edges, Edge{earlier, d.nodes[i], Bidirected})
					}
				}
			}
			if g, _ := d.graph(); !yield(g) {
				return
			}
		}
	}
}

func subsets(names []string) [][]string {
	all := [][]string{nil}
	for _, name := range names {
		for _, s := range all {
			all = append(all, append(slices.Clone(s), name))
		}
	}
	return all
}

func except(names []string, drop ...string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(drop, name) })
}

func overlap(a, b []string) bool { return len(except(a, b...)) < len(a) }

// allPaths returns the paths from xs to y that meet xs only at their start.
func allPaths(g *Graph, xs []string, y string) []Path {
	var paths []Path
	var extend func(p Path)
	extend = func(p Path) {
		last := p.Nodes[len(p.Nodes)-1]
		if last == y {
			paths = append(paths, p)
			return
		}
		for _, e := range g.edges {
			next, arrow := e.To, e.Kind.String()
			if e.To == last {
				next, arrow = e.From, map[EdgeKind]string{Directed: "<-", Bidirected: "<->"}[e.Kind]
			}
			if (e.From == last || e.To == last) && !slices.Contains(p.Nodes, next) && !slices.Contains(xs, next) {
				extend(Path{append(slices.Clone(p.Nodes), next), append(slices.Clone(p.Arrows), arrow)})
			}
		}
	}
	for _, x := range xs {
		extend(Path{Nodes: []string{x}})
	}
	return paths
}

func isCausal(p Path) bool { return len(except(p.Arrows, "->")) == 0 }

func isBackDoor(p Path) bool { return p.Arrows[0] != "->" }

func isOpen(g *Graph, p Path, given []string) bool {
	for i := 1; i < len(p.Arrows); i++ {
		collider := p.Arrows[i-1] != "<-" && p.Arrows[i] != "->"
		if collider && !overlap(g.Descendants(p.Nodes[i]), given) || !collider && slices.Contains(given, p.Nodes[i]) {
			return false
		}
	}
	return true
}

func anyOpen(g *Graph, paths []Path, given []string, counts func(Path) bool) bool {
	return slices.ContainsFunc(paths, func(p Path) bool { return (counts == nil || counts(p)) && isOpen(g, p, given) })
}

func withoutEdges(g *Graph, drop func(Edge) bool) *Graph {
	cut, _ := New(g.names, slices.DeleteFunc(g.Edges(), func(e Edge) bool { return e.Kind == Directed && drop(e) }))
	return cut
}

func TestSeparationAgainstAllPaths(t *testing.T) {
	a, b := []string{"a"}, []string{"b"}
	for g := range randomGraphs(300, 6, 0.15) {
		paths, separable := allPaths(g, a, "b"), false
		for _, given := range subsets(g.names[2:]) {
			open, _ := g.OpenPath(a, b, given)
			if (open != nil) != anyOpen(g, paths, given, nil) {
				t.Fatalf("%s given %v: got path %v", g, given, open)
			}
			if open != nil && !anyOpen(g, paths, given, func(p Path) bool { return p.String() == open.String() }) {
				t.Fatalf("%s given %v: %v is no open path", g, given, open)
			}
			separable = separable || open == nil
		}
		listed := false
		for i := range g.Independencies() {
			listed = listed || min(i.A, i.B)+max(i.A, i.B) == "ab"
			if ok, _ := g.Separated([]string{i.A}, []string{i.B}, i.Given); !ok {
				t.Fatalf("%s does not imply that %v", g, i)
			}
		}
		if listed != separable {
			t.Fatalf("%s: a and b listed %v, separable %v", g, listed, separable)
		}
	}
}

func TestProjectionKeepsSeparation(t *testing.T) {
	for g := range randomGraphs(300, 7, 0.1) {
		marked, _ := g.WithLatent("f", "g")
		projected, _ := marked.Observed()
		for _, given := range subsets([]string{"c", "d", "e"}) {
			want, _ := g.Separated([]string{"a"}, []string{"b"}, given)
			if got, _ := projected.Separated([]string{"a"}, []string{"b"}, given); got != want {
				t.Fatalf("%s became %s, which differs given %v", marked, projected, given)
			}
		}
	}
}

func validAdjustment(g *Graph, xs []string, paths []Path, adjust []string) bool {
	cut := withoutEdges(g, func(e Edge) bool { return slices.Contains(xs, e.To) })
	for _, p := range paths {
		if isCausal(p) && overlap(cut.Descendants(p.Nodes[1:]...), adjust) || !isCausal(p) && isOpen(g, p, adjust) {
			return false
		}
	}
	return true
}

func TestAdjustmentAgainstAllSubsets(t *testing.T) {
	for g := range randomGraphs(300, 6, 0.12) {
		for _, xs := range [][]string{{"a"}, {"a", "b"}} {
			paths, exists := allPaths(g, xs, "f"), false
			for _, adjust := range subsets(g.names[len(xs):5]) {
				valid := validAdjustment(g, xs, paths, adjust)
				if err := g.CheckAdjustment(xs, "f", adjust); valid != (err == nil) {
					t.Fatalf("%s: %v adjusting for %v: %v", g, xs, adjust, err)
				}
				exists = exists || valid
			}
			adjust, err := g.AdjustmentSet(xs, "f")
			if exists != (err == nil) || exists && !validAdjustment(g, xs, paths, adjust) {
				t.Fatalf("%s: %v: got %v, %v", g, xs, adjust, err)
			}
			if err := g.CheckDistribution(xs, "f"); exists && err != nil {
				t.Fatalf("%s: %v has an adjustment set, but %v", g, xs, err)
			}
		}
	}
}

// questions yields every pair in which x affects y.
func questions(g *Graph) iter.Seq2[string, string] {
	return func(yield func(x, y string) bool) {
		for _, x := range g.names {
			for _, y := range g.Descendants(x)[1:] {
				if !yield(x, y) {
					return
				}
			}
		}
	}
}

func validFrontDoor(g *Graph, x, y string, mediators, given []string) bool {
	for _, p := range allPaths(g, []string{x}, y) {
		if isCausal(p) && !overlap(p.Nodes, mediators) {
			return false
		}
	}
	cut := withoutEdges(g, func(e Edge) bool { return slices.Contains(mediators, e.From) })
	return !anyOpen(cut, allPaths(cut, mediators, y), append([]string{x}, given...), nil) &&
		!slices.ContainsFunc(mediators, func(m string) bool { return anyOpen(g, allPaths(g, []string{x}, m), given, isBackDoor) })
}

func TestFrontDoorAgainstAllSubsets(t *testing.T) {
	found := 0
	for g := range randomGraphs(400, 6, 0.12) {
		for x, y := range questions(g) {
			mediators, given, _ := g.FrontDoor([]string{x}, y)
			valid := func(m []string) bool { return validFrontDoor(g, x, y, m, given) }
			if mediators == nil && slices.ContainsFunc(subsets(except(g.names, x, y)), valid) {
				t.Fatalf("%s: missed a front door from %s to %s", g, x, y)
			}
			if mediators == nil {
				continue
			}
			found++
			if !valid(mediators) || overlap(given, g.Descendants(x)) || g.CheckDistribution([]string{x}, y) != nil {
				t.Fatalf("%s: %v given %v is no front door from %s to %s", g, mediators, given, x, y)
			}
		}
	}
	if found < 100 {
		t.Errorf("only %d front doors were tried", found)
	}
}

func TestInstrumentsAgainstAllSubsets(t *testing.T) {
	for g := range randomGraphs(200, 6, 0.15) {
		for x, y := range questions(g) {
			cut := withoutEdges(g, func(e Edge) bool { return e.From == x })
			found, _ := g.Instruments(x, y)
			for _, z := range except(g.names, g.Descendants(x)...) {
				toX, toY := allPaths(g, []string{z}, x), allPaths(cut, []string{z}, y)
				valid := func(given []string) bool { return anyOpen(g, toX, given, nil) && !anyOpen(cut, toY, given, nil) }
				allowed := except(cut.Ancestors(y, z), append(g.Descendants(x), z)...)
				i := slices.IndexFunc(found, func(i Instrument) bool { return i.Name == z })
				if (i >= 0) != slices.ContainsFunc(subsets(allowed), valid) || i >= 0 && !valid(found[i].Given) {
					t.Fatalf("%s: wrong about %s for %s -> %s: %v", g, z, x, y, found)
				}
			}
		}
	}
}

// Tian's criterion: no path of bidirected edges joins x to one of its children.
func TestDistributionAgainstTiansCriterion(t *testing.T) {
	for g := range randomGraphs(500, 7, 0.12) {
		want := !slices.ContainsFunc(g.Blocks(), func(block []string) bool {
			relevant := g.Ancestors(g.Descendants("a")...)
			return slices.ContainsFunc(except(g.Children("a"), except(g.names, block...)...), func(child string) bool {
				return slices.ContainsFunc(allPaths(g, []string{"a"}, child), func(p Path) bool {
					return len(except(p.Arrows, "<->"))+len(except(p.Nodes, relevant...)) == 0
				})
			})
		})
		if err := g.CheckDistribution([]string{"a"}); (err == nil) != want {
			t.Fatalf("%s: got %v", g, err)
		}
	}
}

func TestDistances(t *testing.T) {
	// The example of Peters and Bühlmann.
	const fan = "x1, x2 -> y1, y2, y3;"
	truth := mustParse(t, fan+"x1 -> x2")
	for guess, want := range map[string]string{fan + "x1 -- x2": "0 0", fan + "x1 -> x2; y1 -> y2": "1 0", fan + "x2 -> x1": "1 8"} {
		g := mustParse(t, guess)
		wantText(t, fmt.Sprint(SHD(truth, g), SID(truth, g)), want)
	}
}
