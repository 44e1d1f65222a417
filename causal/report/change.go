package report

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/causalflow/causalflow/causal"
	"github.com/causalflow/causalflow/internal/chart"
	"github.com/causalflow/causalflow/scm/table"
)

// CounterfactualFigure draws, for each variable that changed, its distribution
// before and after, and each row's counterfactual against its fact. The two
// tables hold the same rows.
func CounterfactualFigure(facts, counterfactuals *table.Table, changes []causal.Change) Figure {
	var f Figure
	for _, change := range mainChanges(changes, mostPanels/2) {
		f.panels = append(f.panels, changePanel(facts, counterfactuals, change, "as it was", "would be")...)
		before, after := numbersOf(facts, change.Variable), numbersOf(counterfactuals, change.Variable)
		if change.Levels == nil && before != nil {
			f.panels = append(f.panels, rowByRow(change.Variable, before, after))
		}
	}
	return f
}

// InterventionFigure draws each changed variable's distribution without and with the intervention.
func InterventionFigure(d *causal.Distribution) Figure {
	var f Figure
	for _, change := range mainChanges(d.Changes, mostPanels) {
		f.panels = append(f.panels, changePanel(d.Before, d.After, change, "without", "with the intervention")...)
	}
	if len(d.Changes) > 0 {
		return f
	}
	for _, spread := range d.Spreads[:min(len(d.Spreads), mostPanels)] {
		f.panels = append(f.panels, histograms(spread.Variable, nil, numbersOf(d.After, spread.Variable), "", "sampled"))
	}
	return f
}

// mainChanges keeps the first, which was intervened on, and the last, which are the outcomes.
func mainChanges(changes []causal.Change, most int) []causal.Change {
	if len(changes) <= most {
		return changes
	}
	return slices.Concat(changes[:1], changes[len(changes)-most+1:])
}

// changePanel is empty for a variable that has no column.
func changePanel(before, after *table.Table, change causal.Change, was, is string) []chart.Panel {
	switch {
	case change.Levels != nil:
		return []chart.Panel{shares(change.Variable, change.Levels, was, is)}
	case after.Has(change.Variable):
		return []chart.Panel{histograms(change.Variable, numbersOf(before, change.Variable), numbersOf(after, change.Variable), was, is)}
	}
	return nil
}

// histograms lays a second distribution over a first, which may be nil.
func histograms(name string, first, second []float64, firstLabel, secondLabel string) chart.Panel {
	const enough = 50_000
	first, second = pick(first, someRows(len(first), enough)), pick(second, someRows(len(second), enough))
	c, edges := chart.New(name, name, "% of rows"), binEdges(slices.Concat(first, second), min(len(second), cmp.Or(len(first), enough)))
	if len(first) > 0 {
		c.Histogram(first, edges, chart.Grey)
		c.Key(firstLabel, chart.Grey)
	}
	c.Histogram(second, edges, chart.Blue)
	c.Key(secondLabel, chart.Blue)
	return c.Panel()
}

// binEdges span all but the far tails. Whole numbers get whole bins, or the outline would be a comb.
func binEdges(values []float64, rows int) []float64 {
	ends := quantiles(values, 0.002, 0.998)
	if !(ends[1] > ends[0]) {
		ends = []float64{ends[0] - 1, ends[0] + 1}
	}
	bins := min(40, max(8, math.Round(math.Sqrt(float64(rows)))))
	step := (ends[1] - ends[0]) / (bins - 1)
	if !slices.ContainsFunc(values, func(v float64) bool { return math.Abs(v-math.Round(v)) > 0 }) {
		step = math.Ceil(step)
		bins = math.Floor((ends[1]-ends[0])/step) + 2
	}
	return floats.Span(make([]float64, int(bins)+1), ends[0]-step/2, ends[0]+(bins-0.5)*step)
}

func shares(name string, levels []causal.LevelChange, firstLabel, secondLabel string) chart.Panel {
	if len(levels) > mostLevels {
		levels = slices.Clone(levels)
		slices.SortStableFunc(levels, func(a, b causal.LevelChange) int { return cmp.Compare(b.Before+b.After, a.Before+a.After) })
		levels, name = levels[:mostLevels], name+", commonest levels"
	}
	c := chart.New(name, "% of rows", "")
	var labels []string
	for k, level := range levels {
		labels = append(labels, level.Level)
		c.Bar(0.19-float64(k), 0.36, 100*level.Before, chart.Faint(chart.Grey, 0.6))
		c.Bar(-0.19-float64(k), 0.36, 100*level.After, chart.Blue)
	}
	c.Rows(labels)
	c.Key(firstLabel, chart.Faint(chart.Grey, 0.6))
	c.Key(secondLabel, chart.Blue)
	return c.Panel()
}

func rowByRow(name string, before, after []float64) chart.Panel {
	c := chart.New(name+", row by row", "as it was", "would be")
	c.Key("a row; on the dashed line it is unchanged", chart.Blue)
	ends := quantiles(slices.Concat(before, after), 0, 1)
	c.Include(ends, ends)
	c.Guide(ends, ends)
	scatter(c, before, after, mostPoints, chart.Blue)
	return c.Panel()
}
