package scm

import (
	"fmt"
	"slices"

	"github.com/causalflow/causalflow/scm/dag"
)

// The routes that only a fitted model has.
const (
	// ByExperiment uses rows in which the cause was set, together with the rest.
	ByExperiment dag.Route = "experiment"
	// ByEquations rests on equations that were stated or estimated elsewhere.
	ByEquations dag.Route = "the model's equations"
	// Unidentified marks an effect that the data could not tell from a hidden cause's.
	Unidentified dag.Route = "unidentified"
)

// fewestSetRows is the smallest experiment that can identify an effect.
const fewestSetRows = 10

// Confounding records how [Fit] told a variable's equation apart from hidden causes.
type Confounding struct {
	// Tied are the ancestors whose noises a chain of <-> joins to its own.
	Tied []string `json:"tied"`
	// Causes has the parents whose effects the graph alone does not identify.
	Causes []Cause `json:"causes,omitempty"`
}

// A Cause says how one parent's effect was identified.
type Cause struct {
	Parent string `json:"parent"`
	// Route is [dag.Instrumental], [ByExperiment] or [Unidentified].
	Route       dag.Route `json:"route"`
	Instruments []string  `json:"instruments,omitempty"`
	// Strength is the instruments' first-stage F statistic.
	Strength float64 `json:"strength,omitempty"`
	// Experiment describes the values to which an experiment set the parent.
	Experiment Experiment `json:"experiment,omitzero"`
	// Limit says why the effect is only linear or, if unidentified, why an instrument did not serve.
	Limit string `json:"limit,omitempty"`

	given []string // under which the instruments are valid
}

// An Experiment is some rows in which a variable was set, to values from Low to High.
type Experiment struct {
	Rows int     `json:"rows"`
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// ties holds the part of the graph that bears on one variable's equation.
type ties struct {
	graph   *dag.Graph
	child   string
	parents []string
	Confounding
}

// tiesOf returns nil for a variable that plain regression fits.
func tiesOf(graph *dag.Graph, child string) (*ties, error) {
	ancestors := map[string]bool{}
	for _, name := range graph.Ancestors(child) {
		ancestors[name] = true
	}
	t := &ties{graph: graph, child: child, parents: graph.Parents(child)}
	ancestral, err := t.without(func(e dag.Edge) bool { return !ancestors[e.From] || !ancestors[e.To] })
	if err != nil {
		return nil, err
	}
	for _, district := range ancestral.Blocks() {
		if slices.Contains(district, child) {
			t.Tied = slices.DeleteFunc(district, func(name string) bool { return name == child })
			return t, nil
		}
	}
	return nil, nil
}

func (t *ties) without(cut func(dag.Edge) bool) (*dag.Graph, error) {
	return dag.New(t.graph.Nodes(), slices.DeleteFunc(t.graph.Edges(), cut))
}

// joined reports whether the variable shares a hidden cause with the child itself.
func (t *ties) joined(name string) bool {
	return slices.Contains(t.graph.Edges(), dag.Edge{From: min(name, t.child), To: max(name, t.child), Kind: dag.Bidirected})
}

func (t *ties) tiedParents() []string {
	return slices.DeleteFunc(slices.Clone(t.parents), func(p string) bool { return !slices.Contains(t.Tied, p) })
}

func (t *ties) cause(parent string) *Cause {
	if at := slices.IndexFunc(t.Causes, func(c Cause) bool { return c.Parent == parent }); at >= 0 {
		return &t.Causes[at]
	}
	return nil
}

// identify finds a route for each parent that needs one: first experiments, and then instruments.
func (t *ties) identify(experimentOn func(parent string) Experiment) error {
	if done, err := t.identified(); done || err != nil {
		return err
	}
	for _, parent := range t.tiedParents() {
		if e := experimentOn(parent); e.Rows >= fewestSetRows && e.Low < e.High {
			t.Causes = append(t.Causes, Cause{Parent: parent, Route: ByExperiment, Experiment: e})
		}
	}
	for _, parent := range t.tiedParents() {
		if t.cause(parent) != nil || !t.joined(parent) {
			continue
		}
		cause, err := t.instrument(parent)
		if err != nil {
			return err
		}
		if cause.Instruments != nil {
			t.Causes = append(t.Causes, cause)
		}
	}
	done, err := t.identified()
	if !done {
		t.giveUp("")
	}
	return err
}

// identified reports whether the equation follows from the data, once the causes have had their routes.
func (t *ties) identified() (bool, error) {
	rest, err := t.without(func(e dag.Edge) bool {
		return e.Kind == dag.Bidirected && slices.ContainsFunc(t.Causes, func(c Cause) bool {
			return (e.From == c.Parent || e.To == c.Parent) && (c.Route == ByExperiment || e.From == t.child || e.To == t.child)
		})
	})
	return err == nil && rest.CheckDistribution(t.parents, t.child) == nil, err
}

// giveUp marks as unidentified each tied parent that no experiment set.
func (t *ties) giveUp(why string) {
	t.Causes = slices.DeleteFunc(t.Causes, func(c Cause) bool { return c.Route != ByExperiment || !t.last(c.Parent) })
	for _, parent := range t.tiedParents() {
		if t.cause(parent) == nil {
			t.Causes = append(t.Causes, Cause{Parent: parent, Route: Unidentified, Limit: why})
		}
	}
}

// last reports whether the parent affects no other tied parent, whose unknown effect would blur its own.
func (t *ties) last(parent string) bool {
	return !slices.ContainsFunc(t.graph.Descendants(parent), func(name string) bool {
		return name != parent && slices.Contains(t.tiedParents(), name)
	})
}

// instrument finds what moves the parent and is independent of the child's noise.
func (t *ties) instrument(parent string) (Cause, error) {
	cause := Cause{Parent: parent, Route: dag.Instrumental}
	found, err := t.graph.Instruments(parent, t.child)
	if err != nil || len(found) == 0 {
		return cause, err
	}
	// With no arrows into it, the child stands for its noise.
	bare, err := t.without(func(e dag.Edge) bool { return e.Kind == dag.Directed && e.To == t.child })
	if err != nil {
		return cause, err
	}
	affected := t.graph.Descendants(parent)
	cause.given = slices.DeleteFunc(slices.Clone(t.parents), func(p string) bool { return slices.Contains(affected, p) || t.joined(p) && t.graph.Parents(p) != nil })
	cause.given = slices.Compact(slices.Sorted(slices.Values(append(cause.given, found[0].Given...))))
	for _, z := range found {
		if slices.Contains(cause.given, z.Name) || slices.Contains(t.parents, z.Name) {
			continue
		}
		valid, err := bare.Separated([]string{z.Name}, []string{t.child}, cause.given)
		if err != nil {
			return cause, err
		}
		idle, err := t.graph.Separated([]string{z.Name}, []string{parent}, slices.Concat(cause.given, cause.Instruments))
		if err != nil {
			return cause, err
		}
		if valid && !idle {
			cause.Instruments = append(cause.Instruments, z.Name)
		}
	}
	return cause, nil
}

// direct reports whether a cause's instruments give its direct effect by themselves.
func (t *ties) direct(c *Cause) bool {
	return len(t.Causes) == 1 && !slices.ContainsFunc(t.parents, func(p string) bool { return p != c.Parent && !slices.Contains(c.given, p) })
}

// sources returns the tied variables whose noises the fit reads, and which of them
// are independent of the child's noise, so that they must stay free to vary.
func (t *ties) sources() (names []string, indirect []bool) {
	for _, name := range t.Tied {
		cause := t.cause(name)
		// Such a parent's noise would only repeat the other parents.
		if cause != nil && cause.Route == Unidentified && shielded(t.graph, name, t.child) {
			continue
		}
		varies := cause == nil && slices.Contains(t.parents, name) ||
			slices.ContainsFunc(t.Causes, func(c Cause) bool { return slices.Contains(c.Instruments, name) })
		names, indirect = append(names, name), append(indirect, varies && !t.joined(name))
	}
	return names, indirect
}

// shielded reports whether all causes of a parent are causes of its child too.
func shielded(graph *dag.Graph, parent, child string) bool {
	causes := graph.Parents(child)
	return !slices.ContainsFunc(graph.Parents(parent), func(name string) bool { return !slices.Contains(causes, name) })
}

// checkDefinitions refuses a formula that would pass for a mediator with a noise of its own.
func (t *ties) checkDefinitions(m *Model) error {
	for _, name := range t.graph.Ancestors(t.child) {
		n := m.nodes[m.index[name]]
		if n.Mechanism == nil || n.Mechanism.Noises() > 0 {
			continue
		}
		if at := slices.IndexFunc(n.Parents, func(p string) bool { return slices.Contains(t.Tied, p) }); at >= 0 {
			return fmt.Errorf("%q is defined from %q, which shares a hidden cause with their effect %q; leave out %[1]q and point %[2]q at its effects, whose equations learn any curve",
				name, n.Parents[at], t.child)
		}
	}
	return nil
}
