package linear

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/causalflow/causalflow/internal/lavaan"
)

// The limits past which a model is refused.
const (
	MaxVariables  = 300
	MaxParameters = 2000
)

const fixed = -1

// A cell is one entry of the model's paths, noise covariances or intercepts.
type cell struct {
	lavaan.Term
	row, col  int     // a path leads from col to row; an intercept has only a row
	parameter int     // or fixed. Cells with one label share a parameter
	value     float64 // of a fixed cell
	exogenous bool    // fixed at the sample's value
}

func (c *cell) isPath() bool { return c.Op == lavaan.Regression || c.Op == lavaan.Loading }

func (c *cell) isVariance() bool { return c.Op == lavaan.Covariance && c.row == c.col }

// A layout is a model with lavaan's defaults filled in.
type layout struct {
	names     []string // the observed variables, then the latent ones
	index     map[string]int
	roles     map[string]*role
	observed  int
	exogenous []int

	cells []cell
	has   map[lavaan.Relation]bool // the cells' keys
	free  []cell                   // the cells that have a parameter
	first []int                    // each parameter's first cell

	// hasMeans is whether the cells include intercepts. Unless the model's text
	// has any, they fit the means exactly, and the data are centred for accuracy.
	hasMeans, centred bool

	labels
}

func newLayout(s *Spec) (*layout, error) {
	l := &layout{index: map[string]int{}, has: map[lavaan.Relation]bool{}}
	l.names, l.roles = s.roles()
	if len(l.names) > MaxVariables {
		return nil, fmt.Errorf("the model has %d variables; the limit is %d", len(l.names), MaxVariables)
	}
	for v, name := range l.names {
		l.index[name] = v
		if !l.roles[name].latent {
			l.observed++
		}
	}
	if l.observed == 0 {
		return nil, errors.New("the model has no observed variable; write an equation such as y ~ x")
	}
	l.exogenous = l.where((*role).exogenous)
	l.centred = !slices.ContainsFunc(s.model.Terms, func(t lavaan.Term) bool { return t.Op == lavaan.Intercept })
	for _, t := range s.model.Terms {
		if t.Op == lavaan.Loading && t.Right == l.roles[t.Left].indicators[0] && !t.Freed {
			t.Fixed = cmp.Or(t.Fixed, t.Start, new(1.0))
		}
		l.add(t)
	}
	l.addVariances()
	if !s.drawn {
		l.addCovariances(l.where((*role).rootFactor))
		l.addCovariances(l.where((*role).finalOutcome))
	}
	l.addCovariances(l.exogenous)
	var err error
	l.labels, err = newLabels(l.cells, s.model)
	return l, err
}

func (l *layout) where(holds func(*role) bool) []int {
	var variables []int
	for v, name := range l.names {
		if holds(l.roles[name]) {
			variables = append(variables, v)
		}
	}
	return variables
}

// place returns the cell that a term stands for, fixed at zero.
func (l *layout) place(t lavaan.Term) cell {
	key := t.Key()
	c := cell{Term: t, row: l.index[key.Left], col: l.index[key.Right], parameter: fixed}
	c.exogenous = l.roles[key.Left].exogenous()
	return c
}

// add leaves a cell that is already there as it is.
func (l *layout) add(t lavaan.Term) {
	if !l.has[t.Key()] {
		l.has[t.Key()], l.cells = true, append(l.cells, l.place(t))
	}
}

func term(left string, op lavaan.Op, right string) lavaan.Term {
	return lavaan.Term{Relation: lavaan.Relation{Left: left, Op: op, Right: right}}
}

// addVariances leaves the only indicator of a factor no noise of its own.
func (l *layout) addVariances() {
	exact := map[string]*float64{}
	for _, r := range l.roles {
		if len(r.indicators) == 1 && l.roles[r.indicators[0]].factors == 1 {
			exact[r.indicators[0]] = new(0.0)
		}
	}
	for _, name := range l.names {
		if t := term(name, lavaan.Covariance, name); !l.roles[name].exogenous() {
			t.Fixed = exact[name]
			l.add(t)
		}
	}
}

func (l *layout) addCovariances(variables []int) {
	for i, a := range variables {
		for _, b := range variables[i:] {
			l.add(term(l.names[a], lavaan.Covariance, l.names[b]))
		}
	}
}

func (l *layout) addIntercepts() {
	l.hasMeans = true
	for _, name := range l.names {
		t := term(name, lavaan.Intercept, "")
		if l.roles[name].latent {
			t.Fixed = new(0.0)
		}
		l.add(t)
	}
}

// number gives each free cell its parameter and each fixed cell its value. A
// label that is fixed anywhere is fixed everywhere.
func (l *layout) number(sample moments) error {
	pinned, shared := map[string]*float64{}, map[string]int{}
	for _, c := range l.cells {
		if c.Label == "" || c.Fixed == nil {
			continue
		}
		if other := pinned[c.Label]; other != nil && *other != *c.Fixed {
			return fmt.Errorf("the label %q is fixed at both %g and %g; use two labels", c.Label, *other, *c.Fixed)
		}
		pinned[c.Label] = c.Fixed
	}
	for i := range l.cells {
		c := &l.cells[i]
		switch value := cmp.Or(c.Fixed, pinned[c.Label]); {
		case c.exogenous && c.Op == lavaan.Intercept:
			c.value = sample.mean[c.row]
		case c.exogenous:
			c.value = sample.cov.at(c.row, c.col)
		case value != nil:
			c.value = *value
		default:
			if _, seen := shared[c.Label]; !seen || c.Label == "" {
				shared[c.Label], l.first = len(l.first), append(l.first, i)
			}
			c.parameter = shared[c.Label]
			l.free = append(l.free, *c)
		}
	}
	if len(l.free) > MaxParameters {
		return fmt.Errorf("the model has %d free parameters; the limit is %d", len(l.free), MaxParameters)
	}
	return nil
}

// values returns the value of every cell.
func (l *layout) values(parameters []float64) []float64 {
	values := make([]float64, len(l.cells))
	for i := range l.cells {
		values[i] = l.cells[i].at(parameters)
	}
	return values
}

func (c *cell) at(parameters []float64) float64 {
	if c.parameter == fixed {
		return c.value
	}
	return parameters[c.parameter]
}

// statistics counts the means and covariances that the model has to explain.
func (l *layout) statistics() int {
	count := func(n int) int {
		if l.hasMeans {
			return n * (n + 3) / 2
		}
		return n * (n + 1) / 2
	}
	return count(l.observed) - count(len(l.exogenous))
}
