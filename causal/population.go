package causal

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/causalflow/causalflow/internal/parallel"
	"github.com/causalflow/causalflow/scm"
)

const (
	sampleTile = 2048
	// rarest is the least share of the population that Given may describe by inequalities.
	rarest = 0.001
)

// A population draws the units that meet a query's Given. Equalities are
// evidence to abduce from; inequalities only filter.
type population struct {
	*policy
	evidence scm.Values // one row, or nil
	filters  []Condition
}

func (p *policy) population() (*population, error) {
	pop := &population{policy: p}
	for _, c := range p.Given {
		j, err := p.model.Index(c.Variable)
		if err != nil {
			return nil, err
		}
		if c.Operator != "=" {
			pop.filters = append(pop.filters, c)
			continue
		}
		n := p.model.Node(j)
		value, err := n.Parse(c.Value)
		switch {
		case err != nil:
			return nil, err
		case !n.Allows(value):
			return nil, fmt.Errorf("%s: %q takes %s", c, n.Name, n.Domain())
		case n.Summary.Far(value) && !p.Extrapolate:
			return nil, tooFar(n, value)
		case pop.evidence == nil:
			pop.evidence = p.model.Unknown(1)
		}
		if earlier := pop.evidence[j][0]; earlier < value || earlier > value {
			return nil, fmt.Errorf("%q is given two values; give it one", n.Name)
		}
		pop.evidence[j][0] = value
	}
	return pop, nil
}

// units are sampled rows before and after, and which of them the policy reached.
type units struct {
	before, after         scm.Values
	targeted, unsupported []bool
}

func (pop *population) sample(ctx context.Context, n int) (*units, error) {
	variables := len(pop.model.Nodes())
	all := &units{before: make(scm.Values, variables), after: make(scm.Values, variables)}
	for tiles := 0; len(all.targeted) < n; {
		if drawn := float64(tiles * sampleTile); drawn*rarest > 50 && float64(len(all.targeted)) < rarest*drawn {
			return nil, fmt.Errorf("fewer than one unit in %g meets %v; widen the conditions", 1/rarest, pop.filters)
		}
		round := make([]*units, min(64, max(tiles, (n-len(all.targeted)+sampleTile-1)/sampleTile)))
		err := parallel.For(ctx, len(round), func(k int) (err error) {
			round[k], err = pop.sampleTile(ctx, rand.New(rand.NewPCG(pop.Seed, uint64(tiles+k))))
			return err
		})
		if err != nil {
			return nil, err
		}
		for _, part := range round {
			all.add(part, min(len(part.targeted), n-len(all.targeted)))
		}
		tiles += len(round)
	}
	return all, nil
}

func (u *units) add(part *units, rows int) {
	for j := range u.before {
		u.before[j], u.after[j] = append(u.before[j], part.before[j][:rows]...), append(u.after[j], part.after[j][:rows]...)
	}
	u.targeted, u.unsupported = append(u.targeted, part.targeted[:rows]...), append(u.unsupported, part.unsupported[:rows]...)
}

func (pop *population) sampleTile(ctx context.Context, rng *rand.Rand) (*units, error) {
	world, err := pop.world(ctx, rng)
	if err != nil {
		return nil, err
	}
	facts := pop.model.Table(world.Values)
	pl, err := pop.plan(facts)
	if err != nil {
		return nil, err
	}
	meets := slices.Repeat([]bool{true}, sampleTile)
	for _, c := range pop.filters {
		if _, err := c.narrow(meets, pop.model, facts); err != nil {
			return nil, err
		}
	}
	var kept []int
	for i := range meets {
		if meets[i] {
			kept = append(kept, i)
		}
		for _, action := range pl.actions {
			if !meets[i] || !pl.targeted[i] {
				action.Scale[i], action.Shift[i] = 1, 0
			}
		}
	}
	after, err := pop.predict(world, pl.actions, 1)
	if err != nil {
		return nil, err
	}
	u, unsupported := &units{before: world.Values.Take(kept), after: after.Take(kept)}, pop.model.Unsupported(world.Values, after)
	for _, i := range kept {
		u.targeted, u.unsupported = append(u.targeted, pl.targeted[i]), append(u.unsupported, unsupported[i])
	}
	return u, nil
}

func (pop *population) world(ctx context.Context, rng *rand.Rand) (*scm.World, error) {
	if pop.evidence == nil {
		return pop.model.Sample(sampleTile, rng), nil
	}
	return pop.model.Abduct(ctx, pop.evidence, sampleTile, rng)
}
