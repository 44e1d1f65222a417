// Curves repeats the intervention and counterfactual experiment of CAREFL (Khemakhem et al. 2021).
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/causalflow/causalflow/causal"
	"github.com/causalflow/causalflow/examples/internal/study"
	"github.com/causalflow/causalflow/internal/chart"
	"github.com/causalflow/causalflow/scm"
	"github.com/causalflow/causalflow/scm/mechanism"
	"github.com/causalflow/causalflow/scm/simulate"
	"github.com/causalflow/causalflow/scm/table"
)

func main() {
	rows, plot := flag.Int("rows", 2500, "training rows"), flag.String("plot", "", "draw the curves in this `file`")
	study.Main(func(ctx context.Context, out io.Writer) error {
		curves, err := trace(ctx, *rows)
		if err != nil {
			return err
		}
		return show(out, curves, *plot)
	})
}

// laplace turns standard normal noise into Laplace noise of unit variance.
func laplace(noise float64) float64 {
	return math.Copysign(math.Log(2*distuv.UnitNormal.CDF(-math.Abs(noise)))/math.Sqrt2, noise)
}

func truth() *scm.Model {
	root, causes := func(_ []float64, z float64) float64 { return laplace(z) }, []string{"x1", "x2"}
	return simulate.Must(
		scm.Equation("x1", nil, root),
		scm.Equation("x2", nil, root),
		scm.Equation("x3", causes, func(x []float64, z float64) float64 { return x[0] + 0.5*x[1]*x[1]*x[1] + laplace(z) }),
		scm.Equation("x4", causes, func(x []float64, z float64) float64 { return 0.5*x[0]*x[0] - x[1] + laplace(z) }),
	)
}

// A curve is one question's answer at each value set, by the true, the default and a linear model.
type curve struct {
	cause, outcome string
	oneRow         bool
	answers        [3][]float64
}

var values = floats.Span(make([]float64, 25), -3, 3)

func trace(ctx context.Context, rows int) ([]curve, error) {
	models, data := [3]*scm.Model{truth()}, simulate.Rows(truth(), rows, 1)
	for k, family := range []mechanism.Family{mechanism.Auto, mechanism.Linear} {
		var err error
		if models[k+1], err = scm.Fit(ctx, data, truth().Graph(), scm.Options{Family: family}); err != nil {
			return nil, err
		}
	}
	row := truth().Table(scm.Values{{2}, {1.5}, {0.81}, {-0.28}})
	curves := []curve{{cause: "x1", outcome: "x3"}, {cause: "x1", outcome: "x4"}, {cause: "x2", outcome: "x3", oneRow: true}, {cause: "x1", outcome: "x4", oneRow: true}}
	for c := range curves {
		for m, model := range models {
			for _, value := range values {
				answer, err := curves[c].ask(ctx, model, row, causal.Set(curves[c].cause, value))
				if err != nil {
					return nil, err
				}
				curves[c].answers[m] = append(curves[c].answers[m], answer)
			}
		}
	}
	return curves, nil
}

func (c curve) ask(ctx context.Context, model *scm.Model, row *table.Table, do causal.Intervention) (float64, error) {
	if c.oneRow {
		answer, err := causal.Counterfactual(ctx, model, row, do)
		if err != nil {
			return 0, err
		}
		return study.Numbers(answer.Rows, c.outcome)[0], nil
	}
	population, err := causal.Intervene(ctx, model, 0, do)
	if err != nil {
		return 0, err
	}
	return floats.Sum(study.Numbers(population.After, c.outcome)) / causal.DefaultSamples, nil
}

func show(out io.Writer, curves []curve, plot string) error {
	errors := study.NewTable("Root mean square error of", "default", "linear")
	var panels []chart.Panel
	for _, c := range curves {
		title := fmt.Sprintf("the mean of %s under do(%s)", c.outcome, c.cause)
		if c.oneRow {
			title = fmt.Sprintf("one row's %s under do(%s)", c.outcome, c.cause)
		}
		errors.Add(title, fmt.Sprintf("%.3f", study.RMSE(c.answers[1], c.answers[0])), fmt.Sprintf("%.3f", study.RMSE(c.answers[2], c.answers[0])))
		picture := chart.New(title, c.cause, c.outcome)
		picture.Key("true (dots)", chart.Grey)
		for k, value := range values {
			picture.Dot(value, c.answers[0][k], chart.Faint(chart.Grey, 0.5))
		}
		for m, name := range []string{"default", "linear"} {
			picture.Line(values, c.answers[m+1], chart.Series[m])
			picture.Key(name, chart.Series[m])
		}
		panels = append(panels, picture.Panel())
	}
	errors.Print(out)
	if plot == "" {
		return nil
	}
	return chart.Grid(2, panels...).WriteFile(plot)
}
