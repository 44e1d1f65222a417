package scm

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/internal/normal"
	"github.com/causalflow/causalflow/internal/posterior"
	"github.com/causalflow/causalflow/scm/mechanism"
)

// A World is a batch of units, each known in full: its values and the noise
// that produced them. It is not safe for concurrent use.
type World struct {
	Values Values

	model *Model
	noise [][][]float64 // by variable; nil until it is needed
	draws int           // consecutive units that stand for the same row
	rng   *rand.Rand
	err   error // of a block's flow, for Predict to report
}

// Assume returns the world of rows taken as they are, one unit each. It suits
// rows that are complete, or that [Model.Certain] has passed.
func (m *Model) Assume(values Values, rng *rand.Rand) *World {
	return &World{Values: values, model: m, noise: make([][][]float64, len(m.nodes)), draws: 1, rng: rng}
}

// Sample draws n units from the model.
func (m *Model) Sample(n int, rng *rand.Rand) *World {
	w := m.Assume(m.Unknown(n), rng)
	for j, node := range m.nodes {
		w.noise[j] = make([][]float64, node.Mechanism.Noises())
		for k := range w.noise[j] {
			w.noise[j][k] = normal.Draw(n, rng)
		}
	}
	for j, n := range m.nodes {
		if b := n.block; b != nil && j == slices.Min(b.members) {
			w.err = cmp.Or(w.err, b.mix(b.noises(w.noise), w.Values))
		}
		m.Given(j, w.Values).Generate(w.Values[j], w.noise[j])
	}
	return w
}

// Noise returns the noise behind variable j, as noise[k][unit].
func (w *World) Noise(j int) [][]float64 {
	if w.noise[j] == nil {
		w.noise[j] = w.prior(j, w.model.nodes[j].hasAtoms())
		w.model.Given(j, w.Values).Abduct(w.noise[j], w.Values[j])
	}
	return w.noise[j]
}

// Under returns some of the units as a redrawn model sees them. Where a block
// has told more of a noise than its value does, the noise keeps its place in the
// range that the value leaves open.
func (w *World) Under(redrawn *Model, units []int) *World {
	seen := redrawn.Assume(w.Values.Take(units), w.rng)
	for j, n := range w.model.nodes {
		if n.block == nil || !n.hasAtoms() || n.Mechanism.Noises() != 1 || w.noise[j] == nil {
			continue
		}
		noise := array.Pick(w.noise[j][0], units)
		low, high := mechanism.NoiseRange(w.model.Given(j, seen.Values), seen.Values[j])
		for i, e := range noise {
			noise[i] = normal.Quantile(normal.Mass(low[i], e) / max(normal.Mass(low[i], high[i]), 1e-300))
		}
		seen.noise[j] = [][]float64{noise}
		redrawn.Given(j, seen.Values).Abduct(seen.noise[j], seen.Values[j])
	}
	return seen
}

// prior makes room for variable j's noise, and draws it if its value matters.
func (w *World) prior(j int, matters bool) [][]float64 {
	noise := make([][]float64, w.model.nodes[j].Mechanism.Noises())
	for k := range noise {
		if matters {
			noise[k] = posterior.Stratified(w.Values.Rows()/w.draws, w.draws, w.rng)
		} else {
			noise[k] = make([]float64, w.Values.Rows())
		}
	}
	return noise
}

// hasAtoms reports whether some value of the variable has a probability of its
// own, and so leaves a range of noise open.
func (n *node) hasAtoms() bool {
	return n.Type != mechanism.Continuous && n.Type != mechanism.Positive
}

func (n *node) isAtom(x float64) bool {
	switch n.Type {
	case mechanism.Bounded:
		return x == n.Low || x == n.High
	case mechanism.ZeroInflated:
		return x == 0
	default:
		return n.hasAtoms()
	}
}

// An Action replaces a variable's value x by Scale·x + Shift, with one of each
// for every unit. Here x is the value that it would have had under the other
// actions; a Scale of zero sets the variable.
type Action struct {
	Variable     int
	Scale, Shift []float64
}

// Take returns the action on the given rows, which may repeat.
func (a Action) Take(rows []int) Action {
	return Action{a.Variable, array.Pick(a.Scale, rows), array.Pick(a.Shift, rows)}
}

func (a Action) setsAll() bool {
	return !slices.ContainsFunc(a.Scale, func(scale float64) bool { return scale != 0 })
}

func (a Action) apply(natural []float64) []float64 {
	x := slices.Clone(a.Shift)
	for i, scale := range a.Scale {
		if scale != 0 {
			x[i] += scale * natural[i]
		}
	}
	return x
}

func actionOn(actions []Action, j int) (Action, bool) {
	at := slices.IndexFunc(actions, func(a Action) bool { return a.Variable == j })
	if at < 0 {
		return Action{}, false
	}
	return actions[at], true
}

// Predict returns the values that the units would have had under the actions,
// of which each variable takes at most one. Columns that cannot have changed
// are shared with w.Values.
func (w *World) Predict(actions ...Action) (_ Values, err error) {
	if w.err != nil {
		return nil, w.err
	}
	after, moved := slices.Clone(w.Values), make([]bool, len(w.Values))
	for j := range w.model.nodes {
		n := &w.model.nodes[j]
		if b := n.block; b != nil && b.Flow != nil && b.given != nil && j == slices.Min(b.members) && n.follows(moved) {
			if w, err = w.carried(b, after); err != nil {
				return nil, err
			}
		}
		action, acted := actionOn(actions, j)
		if n.follows(moved) && (!acted || !action.setsAll()) {
			after[j], moved[j] = w.regenerate(j, after), true
		}
		if acted {
			after[j], moved[j] = action.apply(after[j]), true
		}
		if moved[j] {
			if err := w.check(j, after[j], acted); err != nil {
				return nil, err
			}
		}
	}
	return after, nil
}

// check stops a value that the mechanisms downstream could make nothing of.
func (w *World) check(j int, values []float64, acted bool) error {
	n := &w.model.nodes[j]
	for unit, x := range values {
		var err error
		switch {
		case math.IsNaN(x) || math.IsInf(x, 0):
			err = fmt.Errorf("%q would have no finite value; try a smaller intervention", n.Name)
		case acted && n.Values != nil && !n.Allows(x):
			err = fmt.Errorf("%q would be %g, but it takes only %s; limit the rows with --where, or fit it with --type '%s=continuous'", n.Name, x, n.Domain(), n.Name)
		default:
			continue
		}
		return RowError{Row: unit / w.draws, Variable: n.Name, Err: err}
	}
	return nil
}

func (n *node) follows(moved []bool) bool {
	return slices.ContainsFunc(n.parents, func(parent int) bool { return moved[parent] })
}

// regenerate runs variable j's mechanism on new parents and the old noise.
// A unit whose parents are as they were keeps its value to the last digit.
func (w *World) regenerate(j int, after Values) []float64 {
	x := make([]float64, after.Rows())
	w.model.Given(j, after).Generate(x, w.Noise(j))
	for i := range x {
		if w.model.nodes[j].sameParents(w.Values, after, i) {
			x[i] = w.Values[j][i]
		}
	}
	return x
}

func (n *node) sameParents(before, after Values, row int) bool {
	for _, parent := range n.parents {
		if before[parent][row] != after[parent][row] {
			return false
		}
	}
	return true
}
