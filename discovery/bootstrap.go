package discovery

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"github.com/causalflow/causalflow/internal/array"
)

// bootstrap searches again on random halves of the rows. A half varies as much
// as a resample with replacement, whose repeated rows would pass for structure.
func (p *problem) bootstrap(ctx context.Context, r *Result) error {
	counts, rng := map[[2]string]int{}, rand.New(rand.NewPCG(p.opts.Seed, 1))
	half := *p
	half.opts.Progress = nil
	for done := range p.opts.Bootstrap {
		if p.opts.Progress != nil {
			p.opts.Progress(done, p.opts.Bootstrap)
		}
		half.dataset = p.take(array.Span(0, len(p.variables)), rng.Perm(p.rows)[:(p.rows+1)/2])
		edges, err := half.solve(ctx)
		if err != nil {
			return err
		}
		for _, e := range edges {
			counts[[2]string{e.From, e.To}]++
		}
	}
	share := func(from, to string) float64 { return float64(counts[[2]string{from, to}]) / float64(p.opts.Bootstrap) }
	for k, e := range r.Edges {
		r.Edges[k].Frequency = new(share(e.From, e.To))
	}
	for _, from := range r.Nodes {
		for _, to := range r.Nodes {
			if frequency := share(from, to); frequency > 0 {
				r.Resampled = append(r.Resampled, Frequency{from, to, frequency})
			}
		}
	}
	slices.SortStableFunc(r.Resampled, func(a, b Frequency) int { return cmp.Compare(b.Frequency, a.Frequency) })
	return nil
}
