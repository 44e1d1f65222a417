package report

import (
	"image/color"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/internal/chart"
	"github.com/causalflow/causalflow/scm/table"
)

const (
	figureColumns = 3
	mostPanels    = 12
	mostPoints    = 800 // in one panel
	mostLevels    = 10  // on one axis
)

// A Figure is one or more charts side by side.
type Figure struct{ panels []chart.Panel }

// WriteFile saves the figure, whole or not at all, as SVG or PNG by the file's
// extension. SVG takes names in any script; PNG only Latin, Greek and Cyrillic.
func (f Figure) WriteFile(path string) error {
	columns := figureColumns
	if len(f.panels)%2 == 0 && len(f.panels) <= 6 { // Panels often come in pairs.
		columns = 2
	}
	return chart.Grid(columns, f.panels...).WriteFile(path)
}

// someRows returns at most n row numbers, ascending, the same ones every time.
func someRows(rows, n int) []int {
	rng, chosen := rand.New(rand.NewPCG(1, 1)), make([]int, 0, min(rows, n))
	for i := range rows {
		if rng.IntN(rows-i) < n-len(chosen) {
			chosen = append(chosen, i)
		}
	}
	return chosen
}

func scatter(c *chart.Chart, x, y []float64, points int, ink color.NRGBA) {
	rows := someRows(len(x), points)
	c.Points(array.Pick(x, rows), array.Pick(y, rows), ink)
}

// quantiles ignores NaN, and gives it if there is nothing else.
func quantiles(values []float64, shares ...float64) []float64 {
	sorted := array.SortedObserved(values)
	found := slices.Repeat([]float64{math.NaN()}, len(shares))
	for k := 0; k < len(shares) && len(sorted) > 0; k++ {
		found[k] = sorted[int(math.Round(shares[k]*float64(len(sorted)-1)))]
	}
	return found
}

// numbersOf returns nil for a column that is absent or holds text.
func numbersOf(data *table.Table, name string) []float64 {
	column, err := data.Column(name)
	if err != nil {
		return nil
	}
	values, _ := column.Numbers()
	return values
}
