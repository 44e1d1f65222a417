package discovery

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/causalflow/causalflow/scm/dag"
	"github.com/causalflow/causalflow/scm/table"
)

// DefaultMaxRows is the number of rows that are used unless [Options.MaxRows] says otherwise.
const DefaultMaxRows = 20_000

// Options adjust [Graph] and [Pair]. The zero value gives the defaults.
type Options struct {
	// Columns are those to use, less Exclude. None means all.
	Columns, Exclude []string
	// Family restricts the equations whose likelihoods are compared.
	Family Family

	// Forbid lists edges that cannot exist; a -- b forbids both directions.
	Forbid []dag.Edge
	// Require lists edges that do exist. With a <-> b, a hidden common cause, no
	// other edge is sought between the two.
	Require []dag.Edge
	// Tiers are groups of columns from the earliest to the latest. Nothing
	// affects an earlier tier, directly or through a column that has none.
	Tiers [][]string
	// Intervened is a column that names the variable that an experiment set in
	// each row, or is empty there.
	Intervened string

	// Bootstrap is the number of times to search again on a random half of the rows.
	Bootstrap int
	// MaxRows bounds the time taken: of a longer table, a random sample is used.
	MaxRows int
	// Seed draws that sample, the bootstrap's, and the spreading of ties.
	Seed uint64
	// Progress, if set, is told how far the work has come. A total of zero is unknown.
	Progress func(done, total int)
}

func (o Options) maxRows() int { return cmp.Or(o.MaxRows, DefaultMaxRows) }

const mostColumns, mostBootstraps = 1000, 10_000

func (o Options) validate() error {
	switch {
	case o.maxRows() < MinRows:
		return fmt.Errorf("the limit on rows must be at least %d", MinRows)
	case o.Bootstrap < 0 || o.Bootstrap > mostBootstraps:
		return fmt.Errorf("the number of bootstrap samples must be from 0 to %d", mostBootstraps)
	}
	_, err := ParseFamily(string(o.Family))
	return err
}

// choose returns the columns to use, each once.
func (o Options) choose(data *table.Table) (chosen []*table.Column, err error) {
	names, leftOut := o.Columns, o.Exclude
	if len(names) == 0 {
		names = data.Names()
	}
	if o.Intervened != "" {
		leftOut = append([]string{o.Intervened}, leftOut...)
	}
	done := map[*table.Column]bool{}
	for k, name := range slices.Concat(leftOut, names) {
		column, err := data.Column(name)
		if err != nil {
			return nil, err
		}
		if k >= len(leftOut) && !done[column] {
			chosen = append(chosen, column)
		}
		done[column] = true
	}
	if len(chosen) > dag.MaxNodes {
		return nil, fmt.Errorf("%d columns are too many for a graph; choose at most %d", len(chosen), dag.MaxNodes)
	}
	return chosen, nil
}
