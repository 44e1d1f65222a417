package scm

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/internal/suggest"
	"github.com/causalflow/causalflow/scm/dag"
	"github.com/causalflow/causalflow/scm/mechanism"
)

// tie gives the model the graph's hidden causes, and sets aside the variables
// that plain regression would get wrong.
func (f *fitter) tie(graph *dag.Graph) (err error) {
	m := f.model
	links := slices.DeleteFunc(graph.Edges(), func(e dag.Edge) bool {
		return e.Kind != dag.Bidirected || !m.graph.Has(e.From) || !m.graph.Has(e.To)
	})
	if m.graph, err = m.graph.With(links...); err != nil {
		return err
	}
	for _, members := range m.graph.Blocks() {
		if len(members) > MaxBlockNoises {
			return fmt.Errorf("<-> joins %d variables with %q, and the limit is %d", len(members), members[0], MaxBlockNoises)
		}
		for _, name := range members {
			if err := f.tieOne(m.index[name]); err != nil {
				return err
			}
		}
	}
	slices.SortFunc(f.tied, func(a, b *ties) int { return m.index[a.child] - m.index[b.child] })
	return nil
}

func (f *fitter) tieOne(j int) error {
	n := &f.model.nodes[j]
	if n.Mechanism != nil && n.Mechanism.Noises() == 0 {
		return fmt.Errorf("%q is defined by a formula, so it has no noise to share; put the <-> on one of its inputs", n.Name)
	}
	t, err := tiesOf(f.model.graph, n.Name)
	if t == nil || n.Mechanism != nil {
		return err
	}
	if err := t.checkDefinitions(f.model); err != nil {
		return err
	}
	f.tied, f.learned = append(f.tied, t), slices.DeleteFunc(f.learned, func(other int) bool { return other == j })
	return t.identify(func(parent string) Experiment { return f.experimentOn(f.model.index[parent], j) })
}

// experimentOn describes the rows in which a parent of j was set.
func (f *fitter) experimentOn(parent, j int) Experiment {
	var doses []float64
	for _, row := range f.completeRows([]int{j}, []int{j}) {
		if f.set != nil && f.set[row] == parent {
			doses = append(doses, f.values[parent][row])
		}
	}
	tried := summarise(doses)
	return Experiment{tried.Observed, tried.Min, tried.Max}
}

// completeRows returns the rows that have the read variables and their
// parents, and in which the mechanisms of the shown ones were at work.
func (f *fitter) completeRows(read, shown []int) (rows []int) {
	for i := range f.values.Rows() {
		lacks := func(j int) bool { return math.IsNaN(f.values[j][i]) || f.model.nodes[j].lacksParent(f.values, i) }
		if !slices.ContainsFunc(read, lacks) && !slices.ContainsFunc(shown, func(j int) bool { return !f.shows(j, i) }) {
			rows = append(rows, i)
		}
	}
	return rows
}

// takeFamilies copies some variables and their parents in the given rows.
func (f *fitter) takeFamilies(variables, rows []int) Values {
	values := make(Values, len(f.values))
	for _, j := range variables {
		for _, member := range f.family(j) {
			if values[member] == nil {
				values[member] = array.Pick(f.values[member], rows)
			}
		}
	}
	return values
}

// fitTied fits the confounded variables, each after those whose noises it reads.
func (f *fitter) fitTied(ctx context.Context) error {
	for _, t := range f.tied {
		c, err := f.tiedCasesOf(t)
		if err != nil {
			return err
		}
		if err := c.fit(ctx); err != nil {
			return err
		}
		f.step()
	}
	return nil
}

// tiedCases are the rows from which a confounded variable's mechanism learns.
type tiedCases struct {
	*ties
	fitter *fitter
	rows   []int
	values Values
	opts   mechanism.Options
}

func (f *fitter) tiedCasesOf(t *ties) (*tiedCases, error) {
	names := append([]string{t.child}, t.Tied...)
	for _, cause := range t.Causes {
		names = slices.Concat(names, cause.Instruments, cause.given)
	}
	read := make([]int, len(names))
	for k, name := range names {
		read[k] = f.model.index[name]
	}
	j := read[0]
	c := &tiedCases{ties: t, fitter: f, rows: f.completeRows(read, read[:1]), opts: f.optionsOf(j)}
	if needed := 16 + len(t.parents) + 2*len(t.Tied); len(c.rows) < needed {
		return nil, fmt.Errorf("too few rows to fit %q: %d show it together with %s and their parents, and it needs at least %d", t.child, len(c.rows), suggest.List(t.Tied), needed)
	}
	if observed, _ := f.observedRows(j); len(observed) > len(c.rows) {
		f.model.warnf("%q has a hidden cause, so it is fitted to the %d of its %d rows that also show all that bears on it", t.child, len(c.rows), len(observed))
	}
	if c.opts.Family == mechanism.MAF || c.opts.Family == mechanism.NSF {
		f.model.warnf("%q has a hidden cause, so its mechanism is smooth and not %s", t.child, c.opts.Family)
	}
	c.values = f.takeFamilies(read, c.rows)
	if f.weights != nil {
		c.opts.Weights = array.Pick(f.weights, c.rows)
	}
	return c, nil
}

func (c *tiedCases) columns(names ...string) []mechanism.Column {
	columns := make([]mechanism.Column, len(names))
	for k, name := range names {
		columns[k] = c.fitter.column(c.fitter.model.index[name], c.values)
	}
	return columns
}

func (c *tiedCases) fit(ctx context.Context) error {
	instruments, err := c.fitInstruments(ctx)
	if err != nil {
		return err
	}
	m := c.fitter.model
	n := &m.nodes[m.index[c.child]]
	n.Confounding = &c.Confounding
	child, parents := c.columns(c.child)[0], c.columns(n.Parents...)
	names, indirect := c.sources()
	if !slices.Contains(indirect, false) {
		n.Mechanism, err = mechanism.Fit(ctx, child, parents, c.opts)
		return err
	}
	sources := make([]mechanism.Source, len(names))
	for k, name := range names {
		sources[k] = c.source(m.index[name])
		sources[k].Indirect, sources[k].Instrument = indirect[k], instruments[name]
	}
	fitted, err := mechanism.FitConfounded(ctx, child, parents, sources, c.opts)
	if err != nil {
		return err
	}
	n.Mechanism = fitted.Mechanism
	if fitted.Contradicted {
		c.giveUp(mechanism.NoIndependentNoise)
	}
	for k := range c.Causes {
		if cause := &c.Causes[k]; cause.Route != Unidentified {
			cause.Limit = fitted.Limits[cause.Parent]
		}
	}
	return nil
}

func (c *tiedCases) source(j int) mechanism.Source {
	n := &c.fitter.model.nodes[j]
	s := mechanism.Source{Column: c.fitter.column(j, c.values), Mechanism: n.Mechanism, Parents: array.Pick(c.values, n.parents)}
	if c.fitter.set != nil {
		for _, row := range c.rows {
			s.Set = append(s.Set, c.fitter.set[row] == j)
		}
	}
	return s
}

// fitInstruments measures each cause's instruments, and gives up if any will not serve.
func (c *tiedCases) fitInstruments(ctx context.Context) (map[string]*mechanism.Instrument, error) {
	instruments := map[string]*mechanism.Instrument{}
	for k := range c.Causes {
		cause := &c.Causes[k]
		if cause.Route != dag.Instrumental {
			continue
		}
		study := mechanism.InstrumentStudy{
			Outcome: c.columns(c.child)[0], Treatment: c.columns(cause.Parent)[0],
			Instruments: c.columns(cause.Instruments...), Covariates: c.columns(cause.given...),
		}
		in, err := mechanism.FitInstrument(ctx, study, c.opts)
		if errors.Is(err, mechanism.ErrUnordered) {
			c.giveUp(mechanism.ErrUnordered.Error())
			return nil, nil
		}
		if err != nil {
			return nil, err
		}
		if in.Local {
			c.giveUp(in.Limit)
			return nil, nil
		}
		// A mere proxy of the parent's causes is not in its equation, and so cannot free its noise.
		causes := c.graph.Ancestors(cause.Parent)
		if in.Limit == "" && !slices.ContainsFunc(cause.Instruments, func(z string) bool { return slices.Contains(causes, z) }) {
			in.Limit = "the instrument is no cause of it"
		}
		in.Direct = c.direct(cause)
		if in.Limit != "" && !in.Direct {
			c.giveUp(fmt.Sprintf("%s, and a linear effect would mix with those of the other parents of %q", in.Limit, c.child))
			return nil, nil
		}
		cause.Strength, instruments[cause.Parent] = in.Slope.Strength, in
	}
	return instruments, nil
}
