package causal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/scm"
	"github.com/causalflow/causalflow/scm/table"
)

const (
	// DefaultSamples is the size of an intervention's sample unless one is given.
	DefaultSamples = 10_000
	// MaxSampleCells limits that size times the number of variables.
	MaxSampleCells = 50_000_000
)

// A Distribution is a sample of the population before and after interventions.
// Row i of both tables is the same unit.
type Distribution struct {
	Before *table.Table `json:"-"`
	After  *table.Table `json:"-"`
	Given  []Condition  `json:"given,omitempty"`
	Summary
	// Spreads describe each numeric variable after the interventions.
	Spreads []Spread `json:"distributions"`
}

// A Spread describes the sample of one variable.
type Spread struct {
	Variable string  `json:"variable"`
	Mean     float64 `json:"mean"`
	SD       float64 `json:"sd"`
	Q05      float64 `json:"q05"`
	Median   float64 `json:"median"`
	Q95      float64 `json:"q95"`
}

// Intervene samples n units under the interventions; zero means [DefaultSamples].
func Intervene(ctx context.Context, model *scm.Model, n int, do ...Intervention) (*Distribution, error) {
	return Query{Do: do}.Intervene(ctx, model, n)
}

// Intervene samples n units that meet q.Given, and applies the interventions to them.
func (q Query) Intervene(ctx context.Context, model *scm.Model, n int) (*Distribution, error) {
	n = cmp.Or(n, DefaultSamples)
	if most := MaxSampleCells / len(model.Nodes()); n < 0 || n > most {
		return nil, fmt.Errorf("cannot draw %d samples; ask for 1 to %d", n, most)
	}
	if q.Draws > 0 || q.Interval || q.Intervened != "" || q.Target != nil || q.Vary != nil {
		return nil, errors.New("draws, intervals, experiments and targets apply to counterfactuals only")
	}
	p, err := q.bind(model, false)
	if err != nil {
		return nil, err
	}
	pop, err := p.population()
	if err != nil {
		return nil, err
	}
	units, err := pop.sample(ctx, n)
	if err != nil {
		return nil, err
	}
	return p.describe(units)
}

func (p *policy) describe(u *units) (d *Distribution, err error) {
	d = &Distribution{Before: p.model.Table(u.before), After: p.model.Table(u.after), Given: p.Given}
	// The summary is of the whole population, whether or not the policy reached a unit.
	t := p.newTally()
	t.rows = len(u.targeted)
	t.record(&batch{rows: array.Span(0, t.rows), draws: 1, before: u.before, after: u.after, unsupported: u.unsupported})
	if d.Summary, err = p.summarise(t); err != nil {
		return nil, err
	}
	marks := make([]float64, t.rows)
	d.Targeted = 0
	for i := range marks {
		marks[i] = array.Indicator(u.unsupported[i])
		d.Targeted += array.Count(u.targeted[i])
	}
	if d.Unsupported > 0 {
		d.After = d.After.Append(table.NumberColumn("unsupported", marks))
	}
	for j, n := range p.model.Nodes() {
		if !n.IsText() {
			d.Spreads = append(d.Spreads, spreadOf(n.Name, u.after[j]))
		}
	}
	return d, nil
}

func spreadOf(name string, values []float64) Spread {
	sorted := slices.Sorted(slices.Values(values))
	quantile := func(p float64) float64 { return stat.Quantile(p, stat.Empirical, sorted, nil) }
	return Spread{name, meanOf(values), stat.PopStdDev(values, nil), quantile(0.05), quantile(0.5), quantile(0.95)}
}
