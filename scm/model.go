package scm

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/internal/suggest"
	"github.com/causalflow/causalflow/scm/dag"
	"github.com/causalflow/causalflow/scm/mechanism"
)

// MaxWidth limits [Model.Width], since a query holds every noise of a batch of rows.
const MaxWidth = 20_000

// A Node is one variable of a model, with its equation.
type Node struct {
	mechanism.Variable
	// Parents are in the order in which the mechanism takes them.
	Parents   []string            `json:"parents"`
	Mechanism mechanism.Mechanism `json:"-"`
	// Latent marks a variable that no table holds. Queries infer it.
	Latent bool `json:"latent,omitempty"`
	// Formula is the arithmetic of a variable that follows exactly from its parents.
	Formula string `json:"formula,omitempty"`
	// Confounding is nil unless [Fit] had to allow for a hidden cause.
	Confounding *Confounding `json:"confounding,omitempty"`
	// Summary is zero unless the model has seen data.
	Summary Summary `json:"summary"`
}

// Equation returns the node of a continuous variable. The function receives the
// parents in the given order and standard normal noise, in which it must increase.
func Equation(name string, parents []string, f mechanism.Func) Node {
	return Node{Variable: mechanism.Variable{Name: name, Type: mechanism.Continuous}, Parents: parents, Mechanism: f}
}

// A Model is a structural causal model.
type Model struct {
	graph     *dag.Graph
	nodes     []node // in causal order
	index     map[string]int
	blocks    []*block
	constants []string // named by the graph, but left out because they never varied
	warnings  []string
}

// A node is a Node with its place in the model.
type node struct {
	Node
	parents []int
	block   *block // or nil
	support *support
}

// New joins nodes, in any order, into a model. Each node's noise is
// independent of the others' unless a block joins them.
func New(nodes []Node, blocks ...Block) (*Model, error) {
	for _, n := range nodes {
		if n.Mechanism == nil {
			return nil, fmt.Errorf("%q has no mechanism", n.Name)
		}
	}
	m, err := arrange(nodes)
	if err != nil {
		return nil, err
	}
	if err := m.join(blocks); err != nil {
		return nil, err
	}
	return m, nil
}

// arrange puts nodes in causal order and links them to their parents.
func arrange(nodes []Node) (*Model, error) {
	graph, err := graphOf(nodes)
	if err != nil {
		return nil, err
	}
	m := &Model{graph: graph, nodes: make([]node, len(nodes)), index: make(map[string]int, len(nodes))}
	for j, name := range graph.Order() {
		m.index[name] = j
	}
	for _, n := range nodes {
		placed := node{Node: n}
		for _, parent := range n.Parents {
			placed.parents = append(placed.parents, m.index[parent])
		}
		m.nodes[m.index[n.Name]] = placed
	}
	if width := m.Width(); width > MaxWidth {
		return nil, fmt.Errorf("the model has %d variables and unordered levels, and the limit is %d; merge some levels", width, MaxWidth)
	}
	return m, nil
}

// Width counts the variables, an unordered one once for each level. The memory that a unit takes follows it.
func (m *Model) Width() (width int) {
	for _, n := range m.nodes {
		width++
		if n.Type == mechanism.Unordered {
			width += len(n.Values) - 1
		}
	}
	return width
}

func graphOf(nodes []Node) (*dag.Graph, error) {
	var names, latent []string
	declared := make(map[string]bool, len(nodes))
	for _, n := range nodes {
		if declared[n.Name] || n.Name != strings.TrimSpace(n.Name) {
			return nil, fmt.Errorf("the name %q is repeated or has spaces around it", n.Name)
		}
		if err := n.Validate(); err != nil {
			return nil, err
		}
		declared[n.Name], names = true, append(names, n.Name)
		if n.Latent {
			latent = append(latent, n.Name)
		}
	}
	var edges []dag.Edge
	for _, n := range nodes {
		for _, parent := range n.Parents {
			if !declared[parent] {
				return nil, fmt.Errorf("%q has the parent %q, which has no equation: %s", n.Name, parent, suggest.Remedy(parent, names))
			}
			edges = append(edges, dag.Edge{From: parent, To: n.Name})
		}
	}
	graph, err := dag.New(names, edges)
	if err != nil {
		return nil, err
	}
	return graph.WithLatent(latent...)
}

// Graph returns the model's causal graph.
func (m *Model) Graph() *dag.Graph { return m.graph }

// Nodes returns the variables in causal order, which is how a model numbers them.
func (m *Model) Nodes() []Node {
	nodes := make([]Node, len(m.nodes))
	for j := range nodes {
		nodes[j] = m.Node(j)
	}
	return nodes
}

// Node returns the variable with the given number.
func (m *Model) Node(j int) Node { return m.nodes[j].Node }

// Index returns the number of the named variable.
func (m *Model) Index(name string) (int, error) {
	name = strings.TrimSpace(name)
	if j, ok := m.index[name]; ok {
		return j, nil
	}
	if slices.Contains(m.constants, name) {
		return 0, fmt.Errorf("%q is constant in the fitted data, which therefore say nothing about changing it", name)
	}
	return 0, fmt.Errorf("the model has no variable %q: %s", name, suggest.Remedy(name, m.graph.Nodes()))
}

// Warnings tells what [Fit] left out or filled in.
func (m *Model) Warnings() []string { return slices.Clone(m.warnings) }

func (m *Model) warnf(format string, args ...any) {
	m.warnings = append(m.warnings, fmt.Sprintf(format, args...))
}

// Redraw returns a model whose mechanisms are drawn from the uncertainty of the fit.
func (m *Model) Redraw(rng *rand.Rand) *Model {
	drawn := *m
	drawn.nodes = slices.Clone(m.nodes)
	for j, n := range m.nodes {
		drawn.nodes[j].Mechanism = n.Mechanism.Redraw(rng)
	}
	return &drawn
}

// Given returns variable j's mechanism at its parents' values, none of which may be missing.
func (m *Model) Given(j int, values Values) mechanism.Conditional {
	n := &m.nodes[j]
	return n.Mechanism.Given(array.Pick(values, n.parents), values.Rows())
}
