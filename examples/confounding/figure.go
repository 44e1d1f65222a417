package main

import (
	"slices"

	"github.com/causalflow/causalflow/internal/chart"
)

// A figure shows, design by design, the errors of effect beside those of adjustment.
type figure struct {
	names  []string
	trials []trials
}

func (f *figure) add(name string, t trials) {
	f.names, f.trials = append(f.names, name), append(f.trials, t)
}

func (f *figure) save(path string) error {
	c := chart.New("Error under a hidden cause: mean and range", "% of the true effect", "")
	c.Key("causalflow effect", chart.Blue)
	c.Key("adjustment", chart.Orange)
	c.Guide([]float64{0, 0}, chart.Everywhere)
	for k, t := range f.trials {
		for ink, m := range []method{effect, adjustment} {
			var misses []float64
			mean := 0.0
			for _, s := range t.scores(m) {
				misses, mean = append(misses, 100*s.miss), mean+100*s.miss
			}
			if misses != nil {
				c.Range(-float64(k), slices.Min(misses), mean/float64(len(misses)), slices.Max(misses), chart.Series[ink])
			}
		}
	}
	c.Rows(f.names)
	c.Frame(-100, 200, 0.5-float64(len(f.names)), 0.5)
	panel := c.Panel()
	panel.Width *= 2
	return panel.WriteFile(path)
}
