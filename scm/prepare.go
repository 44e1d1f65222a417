package scm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/causalflow/causalflow/internal/parallel"
	"github.com/causalflow/causalflow/internal/suggest"
	"github.com/causalflow/causalflow/scm/dag"
	"github.com/causalflow/causalflow/scm/mechanism"
	"github.com/causalflow/causalflow/scm/table"
)

// prepare reads the graph's columns and refuses what no fit could honestly answer.
func prepare(ctx context.Context, data *table.Table, graph *dag.Graph, opts Options) (*fitter, error) {
	graph, err := completeGraph(graph, opts)
	if err != nil {
		return nil, err
	}
	f := &fitter{Options: opts, data: data}
	if err := f.readVariables(ctx, graph); err != nil {
		return nil, err
	}
	if err := f.model.applyDefinitions(f.values, data); err != nil {
		return nil, err
	}
	if f.weights, err = ReadWeights(data, opts.Weights); err != nil {
		return nil, err
	}
	if f.set, err = f.model.Experiments(data, opts.Intervened); err != nil {
		return nil, err
	}
	for j, n := range f.model.nodes {
		if n.Mechanism == nil {
			f.learned = append(f.learned, j)
		}
	}
	slices.SortStableFunc(f.learned, func(a, b int) int {
		return cmp.Compare(len(f.model.nodes[b].parents), len(f.model.nodes[a].parents))
	})
	f.warnOfGaps()
	if err := parallel.For(ctx, len(f.learned), func(k int) error { return f.checkDependence(f.learned[k]) }); err != nil {
		return nil, err
	}
	return f, f.tie(graph)
}

// completeGraph adds the known equations' edges, and checks the options against the result.
func completeGraph(graph *dag.Graph, opts Options) (*dag.Graph, error) {
	if err := graph.RequireDecided(); err != nil {
		return nil, fmt.Errorf("%w, or pass --best-guess", err)
	}
	graph, err := graph.Observed()
	if err != nil {
		return nil, err
	}
	if graph, err = ExpandVectors(graph, opts.Vectors); err != nil {
		return nil, err
	}
	if err := checkBlockFlow(opts.BlockFlow); err != nil {
		return nil, err
	}
	names, edges := graph.Nodes(), graph.Edges()
	for _, n := range opts.Known {
		for _, parent := range graph.Parents(n.Name) {
			if !slices.Contains(n.Parents, parent) {
				return nil, fmt.Errorf("the graph has %s -> %s, but the equation of %[2]q does not use %[1]q; remove the edge or change the equation", parent, n.Name)
			}
		}
		names = append(names, n.Name)
		for _, parent := range n.Parents {
			edges = append(edges, dag.Edge{From: parent, To: n.Name})
		}
	}
	if graph, err = dag.New(names, edges); err != nil {
		return nil, err
	}
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(opts.Types)), slices.Sorted(maps.Keys(opts.Families))) {
		if !graph.Has(name) {
			return nil, fmt.Errorf("a type or mechanism is given for %q, which is not in the graph: %s", name, suggest.Remedy(name, graph.Nodes()))
		}
	}
	return graph, nil
}

// readVariables builds the model's skeleton, without its constant columns, and its values.
func (f *fitter) readVariables(ctx context.Context, graph *dag.Graph) error {
	names := graph.Order()
	nodes, values, constant := make([]Node, len(names)), make(Values, len(names)), make([]bool, len(names))
	err := parallel.For(ctx, len(names), func(j int) (err error) {
		nodes[j], values[j], err = f.readVariable(names[j], graph)
		constant[j] = errors.Is(err, mechanism.ErrConstant)
		if constant[j] && !f.feedsKnown(names[j]) {
			return nil
		}
		return mechanism.WithRemedy(err, names[j])
	})
	if err != nil {
		return err
	}
	var kept []Node
	var constants []string
	for j, n := range nodes { // Causes come first, so a node's constant parents are known by now.
		if constant[j] {
			constants = append(constants, names[j])
			continue
		}
		n.Parents = slices.DeleteFunc(slices.Clone(n.Parents), func(parent string) bool { return slices.Contains(constants, parent) })
		kept = append(kept, n)
	}
	if len(kept) == 0 {
		return fmt.Errorf("nothing to fit: no variable of the graph varies in the %d rows of %s", f.data.Rows(), cmp.Or(f.data.Source(), "the table"))
	}
	if f.model, err = arrange(kept); err != nil {
		return err
	}
	f.model.constants = constants
	if constants != nil {
		f.model.warnings = append(f.model.warnings, "left out of the model because constant: "+suggest.List(constants))
	}
	f.values = make(Values, len(kept))
	for j, name := range names {
		if !constant[j] {
			f.values[f.model.index[name]] = values[j]
		}
	}
	return f.checkFormulas()
}

func (f *fitter) feedsKnown(name string) bool {
	return slices.ContainsFunc(f.Known, func(n Node) bool { return slices.Contains(n.Parents, name) })
}

func (f *fitter) readVariable(name string, graph *dag.Graph) (Node, []float64, error) {
	known := slices.IndexFunc(f.Known, func(n Node) bool { return n.Name == name })
	if known >= 0 && f.Known[known].Formula != "" && !f.data.Has(name) {
		return f.Known[known], gaps(f.data.Rows()), nil
	}
	column, err := f.data.Column(name)
	if err != nil {
		return Node{}, nil, err
	}
	if known >= 0 {
		values, err := f.Known[known].Read(column)
		return f.Known[known], values, err
	}
	typed, err := mechanism.Declare(column, f.Types[name])
	return Node{Variable: typed.Variable, Parents: graph.Parents(name)}, typed.Data, err
}

func (f *fitter) checkFormulas() error {
	for _, n := range f.model.nodes {
		for _, parent := range n.parents {
			if n.Formula != "" && f.model.nodes[parent].IsText() {
				return fmt.Errorf("the formula of %q needs numbers, but %q is text", n.Name, f.model.nodes[parent].Name)
			}
		}
	}
	return nil
}

func (f *fitter) checkDependence(j int) error {
	name := f.model.nodes[j].Name
	names := mechanism.Dependent(append(f.parentColumns(j, f.values), f.column(j, f.values)))
	switch {
	case names == nil:
		return nil
	case slices.Contains(names, name):
		return fmt.Errorf("%q follows exactly from %s, so it has no noise to model; state its formula with --define, or leave it out", name, suggest.List(names[:len(names)-1]))
	}
	return fmt.Errorf("the parents %s of %q are exactly dependent, so no data can tell their effects apart; remove one of them", suggest.List(names), name)
}

func (f *fitter) warnOfGaps() {
	var counts []string
	for j, n := range f.model.nodes {
		if missing := floats.Count(math.IsNaN, f.values[j]); missing > 0 {
			counts = append(counts, fmt.Sprintf("%d in %q", missing, n.Name))
		}
	}
	if counts != nil {
		f.model.warnings = append(f.model.warnings, "missing values, inferred from the rest of each row: "+strings.Join(counts, ", "))
	}
}
