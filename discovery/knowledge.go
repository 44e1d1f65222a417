package discovery

import (
	"errors"
	"fmt"
	"slices"

	"github.com/causalflow/causalflow/discovery/internal/search"
	"github.com/causalflow/causalflow/scm/dag"
	"github.com/causalflow/causalflow/scm/table"
)

// knowledge is what the analyst knows, in terms of the variables' numbers.
type knowledge struct {
	search.Rules
	start      search.Graph // the required edges
	confounded []dag.Edge
}

// index returns the number of the named variable, or -1 for a column that is not in use.
func (d *dataset) index(data *table.Table, name string) (int, error) {
	column, err := data.Column(name)
	if err != nil {
		return 0, err
	}
	return slices.Index(d.names(), column.Name()), nil
}

func (d *dataset) edge(data *table.Table, e dag.Edge) (search.Edge, error) {
	from, err := d.index(data, e.From)
	if err != nil {
		return search.Edge{}, err
	}
	to, err := d.index(data, e.To)
	return search.Edge{From: from, To: to}, err
}

func (d *dataset) learn(data *table.Table, opts Options) (*knowledge, error) {
	k := &knowledge{
		Rules: search.Rules{Forbidden: map[search.Edge]bool{}, Required: map[search.Edge]bool{}, Tiers: map[int]int{}},
		start: make(search.Graph, len(d.variables)),
	}
	for tier, names := range opts.Tiers {
		for _, name := range names {
			v, err := d.index(data, name)
			switch {
			case err != nil:
				return nil, fmt.Errorf("in the tiers: %w", err)
			case k.Tiers[v] != 0 && k.Tiers[v] != tier+1:
				return nil, fmt.Errorf("%q is in two tiers; keep it in one", name)
			case v >= 0:
				k.Tiers[v] = tier + 1
			}
		}
	}
	for _, named := range opts.Forbid {
		if err := k.forbid(d, data, named); err != nil {
			return nil, fmt.Errorf("cannot forbid %v: %w", named, err)
		}
	}
	for _, named := range opts.Require {
		if err := k.require(d, data, named); err != nil {
			return nil, fmt.Errorf("cannot require %v: %w", named, err)
		}
	}
	for _, named := range k.confounded {
		e, _ := d.edge(data, named)
		k.Forbidden[e], k.Forbidden[e.Reversed()] = true, true
	}
	return k, nil
}

func (k *knowledge) forbid(d *dataset, data *table.Table, named dag.Edge) error {
	e, err := d.edge(data, named)
	switch {
	case err != nil:
		return err
	case named.Kind == dag.Bidirected:
		return errors.New("discovery proposes no hidden causes; write -- to forbid both directions")
	case named.Kind == dag.Undecided:
		k.Forbidden[e.Reversed()] = true
	}
	k.Forbidden[e] = true
	return nil
}

func (k *knowledge) require(d *dataset, data *table.Table, named dag.Edge) error {
	e, err := d.edge(data, named)
	switch {
	case err != nil:
		return err
	case e.From < 0 || e.To < 0:
		return errors.New("one of its columns is not in use")
	case named.Kind == dag.Undecided:
		return errors.New("give it a direction")
	case named.Kind == dag.Bidirected:
		k.confounded = append(k.confounded, named)
	case k.Forbidden[e]:
		return errors.New("it is also forbidden")
	case !k.Admits(k.start, e):
		return errors.New("it goes against the tiers, or closes a cycle with the other required edges")
	default:
		k.Required[e], k.start = true, k.start.With(e)
	}
	return nil
}

// markExperiments reads the column that names the variable set in each row.
func (d *dataset) markExperiments(data *table.Table, name string) error {
	if name == "" {
		return nil
	}
	column, err := data.Column(name)
	if err != nil {
		return err
	}
	codes, targets := column.Categories()
	for code, target := range targets {
		v, err := d.index(data, target)
		if err != nil {
			return fmt.Errorf("%s must name a column or be empty: %w", column.Locate(slices.Index(codes, float64(code))), err)
		}
		if v < 0 {
			continue
		}
		if d.variables[v].set == nil {
			d.variables[v].set = make([]bool, d.rows)
		}
		for i := range codes {
			d.variables[v].set[i] = d.variables[v].set[i] || codes[i] == float64(code)
		}
	}
	return nil
}
