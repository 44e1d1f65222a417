package report

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/causalflow/causalflow/causal"
	"github.com/causalflow/causalflow/internal/array"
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
	first, second = array.Pick(first, someRows(len(first), enough)), array.Pick(second, someRows(len(second), enough))
	c, edges := chart.New(name, name, "% of rows"), binEdges(first, second)
	if len(first) > 0 {
		c.Histogram(first, edges, chart.Grey)
		c.Key(firstLabel, chart.Grey)
	}
	c.Histogram(second, edges, chart.Blue)
	c.Key(secondLabel, chart.Blue)
	return c.Panel()
}

// binEdges span all but the far tails of both lists.
func binEdges(first, second []float64) []float64 {
	if len(first) == 0 {
		first = second
	}
	ends := quantiles(slices.Concat(first, second), 0.002, 0.998)
	if !(ends[1] > ends[0]) {
		ends = []float64{ends[0] - 1, ends[0] + 1}
	}
	step := (ends[1] - ends[0]) / min(40, max(8, math.Sqrt(float64(min(len(first), len(second))))))
	start := ends[0] - step/2
	// Each bin must hold equally many of the values of a rounded column, or the outline would be a comb.
	if grain, middle := grainOf(first), quantiles(first, 0.5)[0]; grain > step/20 && grain < ends[1]-ends[0] {
		step = grain * math.Ceil(step/grain)
		start = middle - grain/2 - step*math.Ceil((middle-ends[0])/step)
	}
	bins := math.Floor((ends[1]-start)/step) + 1
	if math.IsNaN(bins) {
		return []float64{0, 1}
	}
	return floats.Span(make([]float64, int(bins)+1), start, start+bins*step)
}

// grainOf is the usual gap between neighbouring values that each occur often, or NaN.
func grainOf(values []float64) float64 {
	counts := map[float64]int{}
	for _, v := range values {
		counts[v]++
	}
	maps.DeleteFunc(counts, func(_ float64, count int) bool { return count < max(2, len(values)/200) })
	common := slices.Sorted(maps.Keys(counts))
	if len(common) < 2 {
		return math.NaN()
	}
	return quantiles(floats.SubTo(make([]float64, len(common)-1), common[1:], common[:len(common)-1]), 0.25)[0]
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
