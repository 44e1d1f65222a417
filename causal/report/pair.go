package report

import (
	"fmt"

	"github.com/causalflow/causalflow/discovery"
	"github.com/causalflow/causalflow/internal/chart"
	"github.com/causalflow/causalflow/internal/words"
)

// PairFigure draws both directions' fits, and under each what it leaves
// unexplained. In the causal direction that shows no pattern.
func PairFigure(pair *discovery.PairResult) Figure {
	var fits, residuals []chart.Panel
	for _, d := range []discovery.Direction{pair.Forward, pair.Backward} {
		fit := chart.New(fmt.Sprintf("If %s → %s", d.Cause, d.Effect), d.Cause, d.Effect)
		scatter(fit, d.X, d.Y, mostPoints, chart.Grey)
		if d.Curve != nil {
			fit.Band(d.Curve.X, d.Curve.Low, d.Curve.High, chart.Blue)
			fit.Line(d.Curve.X, d.Curve.Median, chart.Blue)
			fit.Key("median, with 90% of rows", chart.Blue)
		}
		left := chart.New("What that leaves unexplained", d.Cause, "noise of "+d.Effect)
		left.Key("p of no pattern: "+words.PValue(d.IndependenceP), chart.Grey)
		scatter(left, d.X, d.Residuals, mostPoints, chart.Grey)
		left.Guide(chart.Everywhere, []float64{0, 0})
		fits, residuals = append(fits, fit.Panel()), append(residuals, left.Panel())
	}
	return Figure{append(fits, residuals...)}
}
