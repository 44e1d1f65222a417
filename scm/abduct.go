package scm

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/causalflow/causalflow/internal/parallel"
	"github.com/causalflow/causalflow/internal/posterior"
	"github.com/causalflow/causalflow/scm/table"
)

const (
	// densityDraws is how many particles estimate the density of a row with gaps.
	densityDraws = 256
	densityTile  = 512
)

// Certain reports, for each row, whether the facts fix its outcome under the
// actions. A gap or a discrete value on the way leaves a distribution instead.
func (m *Model) Certain(facts Values, actions ...Action) []bool {
	certain, moved := make([]bool, facts.Rows()), make([]bool, len(facts))
	for i := range certain {
		certain[i] = true
	}
	for j := range m.nodes {
		n := &m.nodes[j]
		action, acted := actionOn(actions, j)
		follows := n.follows(moved) && (!acted || !action.setsAll())
		moved[j] = follows || acted
		if !moved[j] {
			continue
		}
		for i, x := range facts[j] {
			if math.IsNaN(x) || follows && (n.isAtom(x) || n.lacksParent(facts, i)) {
				certain[i] = false
			}
		}
	}
	return certain
}

// Abduct draws units that agree with the facts, filling every gap. Row i's
// draws are the units from i·draws on.
func (m *Model) Abduct(ctx context.Context, facts Values, draws int, rng *rand.Rand) (*World, error) {
	return m.AbductExperiments(ctx, facts, nil, draws, rng)
}

// AbductExperiments is [Model.Abduct] for rows in which an experiment may have
// set a variable, as [Model.Experiments] gives them.
func (m *Model) AbductExperiments(ctx context.Context, facts Values, set []int, draws int, rng *rand.Rand) (*World, error) {
	w := m.Assume(facts.Take(RepeatEach(facts.Rows(), draws)), rng)
	w.draws = draws
	// Only a block member's noise says more than its value does, so only that is kept.
	for j, n := range m.nodes {
		if n.block != nil {
			w.noise[j] = w.prior(j, false)
		}
	}
	for _, p := range m.patterns(facts, set) {
		if len(p.gaps) == 0 && len(m.blocks) == 0 {
			continue
		}
		part, _, err := p.sample(ctx, facts.Take(p.rows), draws, rng)
		if err != nil {
			return nil, err
		}
		for at, row := range p.rows {
			for _, j := range p.gaps {
				copy(w.Values[j][row*draws:], part.Values[j][at*draws:][:draws])
			}
			for j, n := range m.nodes {
				for k := 0; n.block != nil && k < len(w.noise[j]); k++ {
					copy(w.noise[j][k][row*draws:], part.noise[j][k][at*draws:][:draws])
				}
			}
		}
	}
	return w, nil
}

// RepeatEach returns 0, 0, …, 1, 1, …: the row behind each unit of [Model.Abduct].
func RepeatEach(rows, times int) []int {
	repeated := make([]int, rows*times)
	for i := range repeated {
		repeated[i] = i / times
	}
	return repeated
}

// LogDensity returns the log-density of each row in the data's own units.
// Missing values are integrated out by sampling.
func (m *Model) LogDensity(ctx context.Context, data *table.Table) ([]float64, error) {
	facts, err := m.Read(data)
	if err != nil {
		return nil, err
	}
	out := make([]float64, data.Rows())
	err = parallel.Tiles(ctx, len(out), densityTile, func(from, to int) error {
		tile, rng := facts.Slice(from, to), rand.New(rand.NewPCG(0, uint64(from)))
		for _, p := range m.patterns(tile, nil) {
			densities, err := p.logDensity(ctx, tile.Take(p.rows), rng)
			if err != nil {
				return LocateError(err, data, func(row int) int { return from + row })
			}
			for at, row := range p.rows {
				out[from+row] = densities[at]
			}
		}
		return nil
	})
	return out, err
}

// logDensity is for rows that all have the pattern.
func (p *pattern) logDensity(ctx context.Context, facts Values, rng *rand.Rand) ([]float64, error) {
	draws := densityDraws
	if p.dims == 0 {
		draws = 1
	}
	_, total, err := p.sample(ctx, facts, draws, rng)
	if err != nil {
		return nil, err
	}
	term := make([]float64, len(total))
	for j, role := range p.roles {
		if !role.missing && !role.scored {
			p.model.Given(j, facts).LogDensity(term, facts[j])
			floats.Add(total, term)
		}
	}
	return total, nil
}

// sample returns draws for rows that all have the pattern, and the log of each
// row's evidence: the part of its density that depends on the unknowns.
func (p *pattern) sample(ctx context.Context, facts Values, draws int, rng *rand.Rand) (*World, []float64, error) {
	w := p.model.Assume(facts.Take(RepeatEach(facts.Rows(), draws)), rng)
	w.draws = draws
	var logEvidence []float64
	if p.dims == 0 {
		logEvidence = p.run(w, nil)
	} else {
		drawn, err := posterior.Draw(ctx, p.likelihood(facts), facts.Rows(), p.dims, draws, rng)
		if implausible, ok := errors.AsType[posterior.ImplausibleError](err); ok {
			err = RowError{Row: p.rows[implausible.Case], Err: err}
		}
		if err != nil {
			return nil, nil, err
		}
		p.run(w, drawn.Points)
		logEvidence = drawn.LogEvidence
	}
	for _, j := range p.gaps {
		if !p.roles[j].sampled {
			p.model.Given(j, w.Values).Generate(w.Values[j], w.prior(j, true))
		}
	}
	return w, logEvidence, p.err
}
