package scm

import (
	"context"
	"fmt"
	"math"
	"sync/atomic"

	"gonum.org/v1/gonum/floats"

	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/internal/parallel"
	"github.com/causalflow/causalflow/scm/dag"
	"github.com/causalflow/causalflow/scm/mechanism"
	"github.com/causalflow/causalflow/scm/table"
)

// fewestTogether rows must show both ends of an edge. Filled-in values would only echo a guess.
const fewestTogether = 5

// Options adjust [Fit]. The zero value gives the defaults.
type Options struct {
	// Family is the kind of mechanism for every variable that Families does not name.
	Family   mechanism.Family
	Families map[string]mechanism.Family
	// Types override the inferred ones; see [mechanism.Declare].
	Types map[string]mechanism.Type
	// Known are nodes to take as they are, from [Equation] or [Define].
	// Their edges join the graph.
	Known []Node

	// Vectors maps a name in the graph to the columns that make up that variable.
	Vectors map[string][]string
	// BlockFlow is the kind of flow, from package catalog, that joins the noises of
	// a vector or of variables with a hidden common cause. It may be [NoBlockFlow].
	BlockFlow string

	// Intervened names a column that holds, in each row, the name of the
	// variable that an experiment set, or nothing.
	Intervened string
	// Weights names a column of sampling weights.
	Weights string

	Seed uint64
	// Progress, if set, is called as work finishes, perhaps from several goroutines.
	Progress func(done, total int)
}

// Fit learns a mechanism for each variable of the graph from the table's column
// of the same name. It uses every row, whatever its gaps.
func Fit(ctx context.Context, data *table.Table, graph *dag.Graph, opts Options) (*Model, error) {
	data = data.Answering(graph.Nodes())
	f, err := prepare(ctx, data, graph, opts)
	if err != nil {
		return nil, err
	}
	rounds := f.imputationRounds()
	f.steps = (1+rounds)*len(f.learned) + len(f.tied) + len(f.model.graph.Blocks())
	if err := f.fitAll(ctx, f.observedCases, false); err != nil {
		return nil, err
	}
	if err := f.fitTied(ctx); err != nil {
		return nil, err
	}
	if err := f.fitBlocks(ctx); err != nil {
		return nil, err
	}
	f.model.warnOfCauses()
	if err := f.model.survey(ctx, f.values); err != nil {
		return nil, err
	}
	if err := f.fitThroughGaps(ctx, rounds); err != nil {
		return nil, err
	}
	return f.model, nil
}

// A fitter holds the data of a model that is being fitted.
type fitter struct {
	Options
	data    *table.Table
	model   *Model
	values  Values
	weights []float64 // nil for equal weights
	set     []int     // the variable that an experiment set in each row, or -1; may be nil
	learned []int     // the variables to fit, those with most parents first
	tied    []*ties   // and those to fit under confounding, in causal order

	done  atomic.Int64
	steps int
}

// cases are the rows from which one mechanism learns. No value in them is missing.
type cases struct {
	values  Values // only the variable and its parents
	weights []float64
}

// fitAll fits each mechanism to its cases, skipping any that has none. With
// keepStructure, only the coefficients of the earlier fit change.
func (f *fitter) fitAll(ctx context.Context, casesOf func(j int) (*cases, error), keepStructure bool) error {
	return parallel.For(ctx, len(f.learned), func(k int) error {
		j := f.learned[k]
		c, err := casesOf(j)
		if c != nil {
			err = f.fitOne(ctx, j, c, keepStructure)
		}
		f.step()
		return err
	})
}

func (f *fitter) step() {
	if f.Progress != nil {
		f.Progress(int(f.done.Add(1)), f.steps)
	}
}

func (f *fitter) optionsOf(j int) mechanism.Options {
	opts := mechanism.Options{Family: f.Family, Seed: f.Seed, Doubts: true}
	if family, ok := f.Families[f.model.nodes[j].Name]; ok {
		opts.Family = family
	}
	return opts
}

func (f *fitter) fitOne(ctx context.Context, j int, c *cases, keepStructure bool) (err error) {
	n := &f.model.nodes[j]
	opts := f.optionsOf(j)
	opts.Weights = c.weights
	if keepStructure {
		opts.Like = n.Mechanism
	}
	n.Mechanism, err = mechanism.Fit(ctx, f.column(j, c.values), f.parentColumns(j, c.values), opts)
	return err
}

func (f *fitter) column(j int, values Values) mechanism.Column {
	return mechanism.Column{Variable: f.model.nodes[j].Variable, Data: values[j]}
}

func (f *fitter) parentColumns(j int, values Values) []mechanism.Column {
	var columns []mechanism.Column
	for _, parent := range f.model.nodes[j].parents {
		columns = append(columns, f.column(parent, values))
	}
	return columns
}

// shows reports whether variable j's own mechanism was at work in a row that counts.
func (f *fitter) shows(j, row int) bool {
	return (f.set == nil || f.set[row] != j) && (f.weights == nil || f.weights[row] > 0)
}

// observedRows returns the rows that show variable j's value, and those of them that show its parents' too.
func (f *fitter) observedRows(j int) (observed, complete []int) {
	n := &f.model.nodes[j]
	observed, complete = make([]int, 0, len(f.values[j])), make([]int, 0, len(f.values[j]))
	for i, x := range f.values[j] {
		if f.shows(j, i) && !math.IsNaN(x) {
			observed = append(observed, i)
			if !n.lacksParent(f.values, i) {
				complete = append(complete, i)
			}
		}
	}
	return observed, complete
}

// observedCases are the complete rows or, where those are scarce, all rows that
// show the variable, with borrowed parents as a start for imputation.
func (f *fitter) observedCases(j int) (*cases, error) {
	n := &f.model.nodes[j]
	observed, complete := f.observedRows(j)
	needed := 8 + len(n.parents)
	switch {
	case len(observed) < needed:
		return nil, fmt.Errorf("too few rows to fit %q: %d show its value, and it needs at least %d", n.Name, len(observed), needed)
	case len(complete) == len(observed) || len(complete) >= 5*needed:
		return f.take(j, complete), nil
	}
	c := f.take(j, observed)
	for _, parent := range n.parents {
		if together := len(observed) - floats.Count(math.IsNaN, c.values[parent]); together < fewestTogether {
			return nil, fmt.Errorf("%q and %q are both filled in %d rows, too few to tell how one acts on the other; it takes at least %d",
				f.model.nodes[parent].Name, n.Name, together, fewestTogether)
		}
		borrow(c.values[parent], f.values[parent])
	}
	return c, nil
}

// take copies variable j's family in the given rows, which are ascending.
func (f *fitter) take(j int, rows []int) *cases {
	if len(rows) == f.values.Rows() && !f.hasGaps(j) {
		return &cases{f.values, f.weights}
	}
	c := &cases{values: make(Values, len(f.values))}
	for _, member := range f.family(j) {
		c.values[member] = array.Pick(f.values[member], rows)
	}
	if f.weights != nil {
		c.weights = array.Pick(f.weights, rows)
	}
	return c
}

func (f *fitter) family(j int) []int { return append([]int{j}, f.model.nodes[j].parents...) }
