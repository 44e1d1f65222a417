package report

import (
	"github.com/causalflow/causalflow/internal/chart"
	"github.com/causalflow/causalflow/scm/table"
)

// DensityFigure draws a density model's rows over the data's: the first few
// numeric columns that both have, singly and then in pairs. Data may be nil.
func DensityFigure(data, modelled *table.Table, label string) Figure {
	const mostColumns = 4
	var names []string
	var theirs, ours [][]float64
	for _, name := range modelled.Names() {
		if values := numbersOf(modelled, name); values != nil && len(names) < mostColumns {
			names, ours, theirs = append(names, name), append(ours, values), append(theirs, nil)
			if data != nil {
				theirs[len(theirs)-1] = numbersOf(data, name)
			}
		}
	}
	var f Figure
	for j, name := range names {
		f.panels = append(f.panels, histograms(name, theirs[j], ours[j], "data", label))
	}
	for b := range names {
		for a := range b {
			c := chart.New(names[b]+" against "+names[a], names[a], names[b])
			if theirs[a] != nil && theirs[b] != nil {
				scatter(c, theirs[a], theirs[b], mostPoints, chart.Grey)
				c.Key("data", chart.Grey)
			}
			scatter(c, ours[a], ours[b], mostPoints, chart.Blue)
			c.Key(label, chart.Blue)
			f.panels = append(f.panels, c.Panel())
		}
	}
	return f
}
