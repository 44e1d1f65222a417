package scm

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/internal/posterior"
)

// A pattern is a set of rows with the same gaps, and the plan to infer them.
// The unknowns are noises, which are standard normal before the evidence.
type pattern struct {
	model *Model
	rows  []int
	gaps  []int
	roles []role // by variable
	dims  int    // of the sampled noises together
	err   error  // of a block's flow
}

type role struct {
	missing bool
	sampled bool // the evidence bears on its noise but does not fix it
	scored  bool // it is observed, and its density depends on a sampled noise
	cut     bool // an experiment set it, so its value says nothing of its noise
	read    bool // the likelihood needs its value
}

// patterns groups rows, in order of first appearance.
func (m *Model) patterns(facts Values, set []int) []*pattern {
	var all []*pattern
	var key []byte
	known := map[string]*pattern{}
	for i := range facts.Rows() {
		cut := -1
		if set != nil {
			cut = set[i]
		}
		key = binary.AppendVarint(key[:0], int64(cut))
		for j, column := range facts {
			if math.IsNaN(column[i]) {
				key = binary.AppendVarint(key, int64(j))
			}
		}
		p := known[string(key)]
		if p == nil {
			p = m.plan(facts, i, cut)
			known[string(key)], all = p, append(all, p)
		}
		p.rows = append(p.rows, i)
	}
	return all
}

// plan works back from the effects: a gap is sampled only if something
// observed depends on it. The variable that an experiment set, if any, is cut
// from its parents.
func (m *Model) plan(facts Values, row, cut int) *pattern {
	p := &pattern{model: m, roles: make([]role, len(m.nodes))}
	for j := len(m.nodes) - 1; j >= 0; j-- {
		n, r := &m.nodes[j], &p.roles[j]
		r.missing = math.IsNaN(facts[j][row])
		r.cut = j == cut
		r.sampled = r.missing && r.read || n.block != nil && (r.missing || r.cut || n.hasAtoms())
		r.scored = !r.missing && !r.cut && n.lacksParent(facts, row)
		if r.sampled || r.scored || n.block != nil {
			r.read = true
			for _, parent := range n.parents {
				p.roles[parent].read = true
			}
		}
		if r.sampled {
			p.dims += n.Mechanism.Noises()
		}
		if r.missing {
			p.gaps = append(p.gaps, j)
		}
	}
	slices.Reverse(p.gaps)
	return p
}

func (p *pattern) likelihood(facts Values) posterior.Likelihood {
	return func(out []float64, points [][]float64, owner []int) {
		values := make(Values, len(facts))
		for j, r := range p.roles {
			if r.read {
				values[j] = array.Pick(facts[j], owner)
			}
		}
		copy(out, p.run(p.model.Assume(values, nil), points))
	}
}

// run fills in the world from the sampled noises, and returns each unit's log-likelihood.
func (p *pattern) run(w *World, points [][]float64) []float64 {
	total, term := make([]float64, w.Values.Rows()), make([]float64, w.Values.Rows())
	for j, r := range p.roles {
		n := &p.model.nodes[j]
		if !r.sampled && !r.scored && n.block == nil {
			continue
		}
		if noises := n.Mechanism.Noises(); r.sampled {
			w.noise[j], points = points[:noises], points[noises:]
		} else if n.block != nil {
			w.noise[j] = w.prior(j, false)
		}
		given := p.model.Given(j, w.Values)
		if r.missing {
			given.Generate(w.Values[j], w.noise[j])
			continue
		}
		if n.block != nil && !r.cut {
			given.Abduct(w.noise[j], w.Values[j])
		}
		if r.scored {
			if n.Mechanism.Noises() > 0 {
				given.LogDensity(term, w.Values[j])
			} else {
				given.Mean(term)
				n.scoreMisses(term, w.Values[j])
			}
			floats.Add(total, term)
		}
	}
	for _, b := range p.model.blocks {
		p.err = cmp.Or(p.err, b.addLogRatio(total, b.noises(w.noise), w.Values))
	}
	return total
}

// scoreMisses turns an exact equation's values into log-likelihoods of the
// observed ones. No sampler can hit a point, so the point is blurred a little.
func (n *node) scoreMisses(computed, observed []float64) {
	const blur = 1e-3
	for i, x := range observed {
		spread := n.Summary.SD
		if spread == 0 {
			spread = 1 + math.Abs(x)
		}
		miss := (computed[i] - x) / (blur * spread)
		computed[i] = -miss*miss/2 - math.Log(blur*spread*math.Sqrt(2*math.Pi))
	}
}
