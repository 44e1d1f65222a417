package causal

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sort"
	"sync/atomic"

	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/internal/parallel"
	"github.com/causalflow/causalflow/scm"
	"github.com/causalflow/causalflow/scm/mechanism"
	"github.com/causalflow/causalflow/scm/table"
)

// raritySamples is the size of the sample that an outcome is ranked in.
const raritySamples = 20_000

// ExplainOptions choose the rows to explain. The zero value chooses all.
type ExplainOptions struct {
	// Rows are indices into the table.
	Rows []int
	// Top keeps that many of the rows, those with the most unusual outcomes.
	Top      int
	Seed     uint64
	Progress func(done, total int)
}

// An Explanation divides each row's distance from the expected outcome among
// the variables' own noises.
type Explanation struct {
	Outcome string `json:"outcome"`
	// Expected is the outcome's mean; for two levels of text, the share of the second.
	Expected float64 `json:"expected"`
	// Sources are the outcome and its ancestors, in causal order.
	Sources []string `json:"sources"`
	// Rows come most unusual first, without those whose outcome is missing.
	Rows []Attribution `json:"rows"`
}

// An Attribution explains one row.
type Attribution struct {
	// Row counts from 1.
	Row   int     `json:"row"`
	Value float64 `json:"value"`
	// Tail is the chance of an outcome at least as far out on the same side.
	Tail float64 `json:"tail"`
	// Contributions are Shapley values in the outcome's units, one for each
	// source. They sum to Value less Expected.
	Contributions []float64 `json:"contributions"`
}

// Explain attributes each row's outcome to what was particular to each variable
// in that row, given its parents (Budhathoki et al. 2022). A variable that only
// passed on its parents' oddity gets none of the blame.
func Explain(ctx context.Context, model *scm.Model, data *table.Table, outcome string, opts ExplainOptions) (*Explanation, error) {
	rng := rand.New(rand.NewPCG(opts.Seed, 0))
	g, err := newGame(model, outcome, rng)
	if err != nil {
		return nil, err
	}
	facts, err := model.Read(data)
	if err != nil {
		return nil, err
	}
	e := &Explanation{Outcome: model.Node(g.outcome).Name, Expected: g.expected()}
	for _, j := range g.players {
		e.Sources = append(e.Sources, model.Node(j).Name)
	}
	var sample []float64
	for len(sample) < raritySamples { // in parts, to hold few noises at a time
		sample = append(sample, model.Sample(min(sampleTile, raritySamples-len(sample)), rng).Values[g.outcome]...)
	}
	if e.Rows, err = rank(facts[g.outcome], sample, opts); err != nil {
		return nil, fmt.Errorf("explaining %q: %w", e.Outcome, err)
	}
	var done atomic.Int64
	return e, parallel.Tiles(ctx, len(e.Rows), batchUnits/shapleyWalks, func(from, to int) error {
		var rows []int
		for _, a := range e.Rows[from:to] {
			rows = append(rows, a.Row-1)
		}
		world, err := model.Abduct(ctx, facts.Take(rows), shapleyWalks, rand.New(rand.NewPCG(opts.Seed, uint64(from+1))))
		if err != nil {
			return scm.LocateError(err, data, func(i int) int { return rows[i] })
		}
		for i, contributions := range g.shapley(world) {
			e.Rows[from+i].Contributions = contributions
		}
		if opts.Progress != nil {
			opts.Progress(int(done.Add(int64(len(rows)))), len(e.Rows))
		}
		return nil
	})
}

// rank orders the chosen rows by how far out in the sample their outcomes lie.
func rank(outcomes, sample []float64, opts ExplainOptions) ([]Attribution, error) {
	rows := opts.Rows
	if rows == nil {
		rows = array.Span(0, len(outcomes))
	}
	slices.Sort(sample)
	var ranked []Attribution
	for _, row := range rows {
		if row < 0 || row >= len(outcomes) {
			return nil, fmt.Errorf("there is no row %d: the table has %d", row+1, len(outcomes))
		}
		if y := outcomes[row]; !math.IsNaN(y) {
			atMost := sort.Search(len(sample), func(i int) bool { return sample[i] > y })
			atLeast := len(sample) - sort.SearchFloat64s(sample, y)
			ranked = append(ranked, Attribution{Row: row + 1, Value: y, Tail: float64(1+min(atMost, atLeast)) / float64(1+len(sample))})
		}
	}
	if ranked == nil {
		return nil, fmt.Errorf("none of the %d rows has a value", len(rows))
	}
	median := sample[len(sample)/2]
	slices.SortStableFunc(ranked, func(a, b Attribution) int {
		return cmp.Or(cmp.Compare(a.Tail, b.Tail), cmp.Compare(math.Abs(b.Value-median), math.Abs(a.Value-median)))
	})
	if opts.Top > 0 {
		ranked = ranked[:min(opts.Top, len(ranked))]
	}
	return ranked, nil
}

// Table returns the explained table with the columns "tail" and, for each
// source x, "due_to_x". They are empty in a row that was not explained.
func (e *Explanation) Table(data *table.Table) *table.Table {
	add := func(name string, value func(Attribution) float64) {
		values := slices.Repeat([]float64{math.NaN()}, data.Rows())
		for _, a := range e.Rows {
			values[a.Row-1] = value(a)
		}
		data = data.Append(table.NumberColumn(name, values))
	}
	add("tail", func(a Attribution) float64 { return a.Tail })
	for k, source := range e.Sources {
		add("due_to_"+source, func(a Attribution) float64 { return a.Contributions[k] })
	}
	return data
}

// explainable returns the outcome's number and its ancestors' names.
func explainable(model *scm.Model, outcome string) (int, []string, error) {
	j, err := model.Index(outcome)
	if err != nil {
		return 0, nil, err
	}
	n := model.Node(j)
	if n.Type == mechanism.Unordered {
		return 0, nil, fmt.Errorf("the levels of %q have no order, so none is further out than another; explain a 0/1 column for one level", n.Name)
	}
	ancestors := model.Graph().Ancestors(n.Name)
	for _, block := range model.Graph().Blocks() {
		shared := slices.DeleteFunc(slices.Clone(block), func(name string) bool { return !slices.Contains(ancestors, name) })
		if len(shared) > 1 {
			return 0, nil, fmt.Errorf("%q and %q share a hidden cause, so the data cannot say whose own noise moved %q; measure that cause and add it to the graph", shared[0], shared[1], n.Name)
		}
	}
	return j, ancestors, nil
}
