package main

import (
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/causalflow/causalflow/internal/chart"
)

// A figure shows the errors of effect beside those of adjustment, in a chart for each route.
type figure []*routeChart

type routeChart struct {
	*chart.Chart
	route   string
	designs []string
}

func (f *figure) add(name string, t trials) {
	route, design, _ := strings.Cut(name, ", ")
	if len(*f) == 0 || (*f)[len(*f)-1].route != route {
		c := chart.New("By "+route, "error, %: mean and range", "")
		c.Key("effect", chart.Blue)
		c.Key("adjustment", chart.Orange)
		c.Guide([]float64{0, 0}, chart.Everywhere)
		*f = append(*f, &routeChart{Chart: c, route: route})
	}
	c := (*f)[len(*f)-1]
	for ink, m := range []method{effect, adjustment} {
		var misses []float64
		for _, s := range t.scores(m) {
			misses = append(misses, 100*s.miss)
		}
		if misses != nil {
			c.Range(-float64(len(c.designs)), slices.Min(misses), stat.Mean(misses, nil), slices.Max(misses), chart.Series[ink])
		}
	}
	c.designs = append(c.designs, design)
}

func (f *figure) save(path string) error {
	var panels []chart.Panel
	for _, c := range *f {
		c.Rows(c.designs)
		c.Frame(-100, 200, 0.5-float64(len(c.designs)), 0.5)
		panels = append(panels, c.Panel())
	}
	return chart.Grid(len(panels), panels...).WriteFile(path)
}
