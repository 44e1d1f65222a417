package discovery

import (
	"math"
	"slices"

	"github.com/causalflow/causalflow/discovery/internal/search"
	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/internal/indep"
	"github.com/causalflow/causalflow/scm/mechanism"
)

// An equation asks for a variable given its parents. It is fitted to the rows
// that have all the variables among, which include those of its own that have
// gaps, and in which no experiment set the variable.
type equation struct {
	child          int
	parents, among search.Set
}

type equationKey struct {
	child          int
	parents, among string
}

func (e equation) key() equationKey { return equationKey{e.child, e.parents.Key(), e.among.Key()} }

// equationOf returns a variable's equation in g, on all the rows that it can use.
func (d *dataset) equationOf(g search.Graph, v int) equation {
	return equation{v, g[v], d.withGaps(g[v].With(v))}
}

// changes pairs the equations in which two graphs differ. All of them are on
// the rows that have every variable involved, so that their evidence compares.
func (d *dataset) changes(from, to search.Graph) (changes [][2]equation) {
	changed := from.Changed(to)
	var among search.Set
	for _, v := range changed {
		among = among.With(d.withGaps(from[v].With(to[v]...).With(v))...)
	}
	for _, v := range changed {
		changes = append(changes, [2]equation{{v, from[v], among}, {v, to[v], among}})
	}
	return changes
}

func (d *dataset) withGaps(variables search.Set) search.Set {
	return slices.DeleteFunc(slices.Clone(variables), func(j int) bool { return !d.variables[j].gaps })
}

// complete lists the rows that have all the variables.
func (d *dataset) complete(variables search.Set) []int {
	rows := array.Span(0, d.rows)
	for _, j := range d.withGaps(variables) {
		rows = slices.DeleteFunc(rows, func(i int) bool { return math.IsNaN(d.variables[j].Data[i]) })
	}
	return rows
}

func (d *dataset) rowsOf(e equation) []int {
	return slices.DeleteFunc(d.complete(e.among), d.variables[e.child].wasSet)
}

// scatter returns a value for every row: the given ones at their rows, and rest elsewhere.
func (d *dataset) scatter(values []float64, rows []int, rest float64) []float64 {
	all := slices.Repeat([]float64{rest}, d.rows)
	for i, value := range values {
		all[rows[i]] = value
	}
	return all
}

func (d *dataset) values(variables search.Set, rows []int) [][]float64 {
	columns := make([][]float64, len(variables))
	for k, j := range variables {
		columns[k] = array.Pick(d.variables[j].Data, rows)
	}
	return columns
}

// side prepares some variables for tests of independence.
func (d *dataset) side(variables ...int) *indep.Side {
	columns := make([]indep.Column, len(variables))
	for k, j := range variables {
		columns[k] = indep.Column{Values: d.variables[j].Data, Unordered: d.variables[j].Type == mechanism.Unordered}
	}
	return indep.NewSide(columns...)
}
