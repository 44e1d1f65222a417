package discovery

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"github.com/causalflow/causalflow/discovery/internal/search"
	"github.com/causalflow/causalflow/internal/parallel"
	"github.com/causalflow/causalflow/scm/dag"
	"github.com/causalflow/causalflow/scm/table"
)

// Graph finds which columns are direct causes of which. Columns may be numbers
// or categories, and may have missing cells. Constant, id and free-text columns
// are left out with a warning, and columns that determine each other are refused.
func Graph(ctx context.Context, data *table.Table, opts Options) (*Result, error) {
	p, err := newProblem(data, opts)
	if err == nil && len(p.variables) == 2 {
		err = p.requireRows()
	}
	if err != nil {
		return nil, err
	}
	edges, err := p.solve(ctx)
	if err != nil {
		return nil, err
	}
	result, err := p.report(data, edges)
	if err == nil && opts.Bootstrap > 0 {
		err = p.bootstrap(ctx, result)
	}
	if err != nil {
		return nil, err
	}
	return result, nil
}

// A problem is data that are ready for a search, with what is known about them.
type problem struct {
	*dataset
	known *knowledge
	opts  Options
}

func newProblem(data *table.Table, opts Options) (*problem, error) {
	if err := opts.validate(); err != nil {
		return nil, err
	}
	d, err := load(data, opts)
	if err != nil {
		return nil, err
	}
	known, err := d.learn(data, opts)
	if err != nil {
		return nil, err
	}
	d.settleTies(rand.New(rand.NewPCG(opts.Seed, 0)))
	if opts.Family.options().Warp {
		for _, v := range d.variables {
			v.tame()
		}
	}
	return &problem{d, known, opts}, nil
}

// solve finds the graph and weighs its edges.
func (p *problem) solve(ctx context.Context) ([]Edge, error) {
	if len(p.variables) == 2 {
		d, err := p.duel(ctx, claim{search.Set{0}, search.Set{1}})
		if err != nil || !d.related {
			return nil, err
		}
		return []Edge{d.verdict}, nil
	}
	j := &judge{newScreen(p.fitter(ctx))}
	s := search.Search{Judge: j, Rules: p.known.Rules}
	if p.opts.Progress != nil {
		s.Progress = func(moves int) { p.opts.Progress(moves, 0) }
	}
	g, err := s.Climb(ctx, p.known.start)
	if err != nil {
		return nil, err
	}
	found := g.Edges()
	weighings := make([]weighing, len(found))
	err = parallel.For(ctx, len(found), func(k int) error {
		weighings[k] = j.weigh(s, g, found[k])
		return nil
	})
	edges := make([]Edge, len(found))
	for k, e := range found {
		edges[k] = weighings[k].verdict(p.variables[e.From].Name, p.variables[e.To].Name)
	}
	return edges, cmp.Or(err, ctx.Err())
}

func (p *problem) fitter(ctx context.Context) *fitter {
	return &fitter{dataset: p.dataset, ctx: ctx, family: p.opts.Family, seed: p.opts.Seed, rough: len(p.variables) > 2}
}

// report puts the edges in the table's order.
func (p *problem) report(data *table.Table, edges []Edge) (*Result, error) {
	r := &Result{Nodes: p.names(), Edges: edges, Rows: p.rows, Warnings: p.warnings}
	place := map[string]int{}
	for k, name := range data.Names() {
		place[name] = k
	}
	slices.SortFunc(r.Nodes, func(a, b string) int { return place[a] - place[b] })
	slices.SortFunc(r.Edges, func(a, b Edge) int { return cmp.Or(place[a.From]-place[b.From], place[a.To]-place[b.To]) })
	arrows := slices.Clone(p.known.confounded)
	for _, e := range edges {
		arrows = append(arrows, e.InGraph())
	}
	var err error
	r.Graph, err = dag.New(r.Nodes, arrows)
	return r, err
}
