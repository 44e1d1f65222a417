package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/causalflow/causalflow/causal"
	"github.com/causalflow/causalflow/internal/chart"
	"github.com/causalflow/causalflow/internal/words"
)

// EffectFigure draws an effect with its interval, and whatever else was asked of it.
func EffectFigure(r *causal.EffectResult) Figure {
	outcome := r.Outcome
	if r.OutcomeLevel != "" {
		outcome = fmt.Sprintf("P(%s = %s)", r.Outcome, r.OutcomeLevel)
	}
	f := Figure{[]chart.Panel{estimates(r, outcome)}}
	if r.Curve != nil {
		f.panels = append(f.panels, doseResponse(r, outcome))
	}
	if r.Sensitivity != nil {
		f.panels = append(f.panels, sensitivity(r, outcome))
	}
	if ends := quantiles(r.RowEffects, 0, 1); ends[1]-ends[0] > 1e-6*math.Abs(r.Value) {
		f.panels = append(f.panels, histograms("effect on "+outcome, nil, r.RowEffects, "", "each row's expected effect"))
	}
	return f
}

// A forest is a list of estimates with their intervals.
type forest struct {
	*chart.Chart
	labels []string
}

func newForest(title, axis string, level float64) *forest {
	f := &forest{Chart: chart.New(title, axis, "")}
	f.Key("estimate, with its "+words.Percent(level)+" interval", chart.Blue)
	f.Include([]float64{0}, nil)
	f.Guide([]float64{0, 0}, chart.Everywhere)
	return f
}

func (f *forest) add(label string, e causal.Estimate) {
	f.Range(-float64(len(f.labels)), e.Low, e.Value, e.High, chart.Blue)
	f.labels = append(f.labels, label)
}

func (f *forest) panel() chart.Panel {
	f.Rows(f.labels)
	return f.Panel()
}

func estimates(r *causal.EffectResult, outcome string) chart.Panel {
	const mostGroups = 30
	f := newForest(fmt.Sprintf("%s from %s to %s", r.Treatment, r.From, r.To), "effect on "+outcome, r.Level)
	if r.OnTreated {
		f.add("the treated", r.Estimate)
	} else {
		f.add("average", r.Estimate)
	}
	if r.Mediation != nil {
		f.add("direct", r.Mediation.Direct)
		f.add("indirect", r.Mediation.Indirect)
	}
	for _, group := range r.Groups[:min(len(r.Groups), mostGroups)] {
		f.add(r.By+" "+group.Group, group.Estimate)
	}
	for _, q := range r.Quantiles {
		f.add(words.Percent(q.Quantile)+" quantile", q.Estimate)
	}
	return f.panel()
}

// curve draws estimates along an axis, in a band of their intervals.
func curve(c *chart.Chart, x []float64, estimates []causal.Estimate, level float64) chart.Panel {
	var low, value, high []float64
	for _, e := range estimates {
		low, value, high = append(low, e.Low), append(value, e.Value), append(high, e.High)
	}
	c.Include(x, slices.Concat(low, high))
	c.Band(x, low, high, chart.Blue)
	c.Line(x, value, chart.Blue)
	c.Key("estimate, with its "+words.Percent(level)+" interval", chart.Blue)
	return c.Panel()
}

func doseResponse(r *causal.EffectResult, outcome string) chart.Panel {
	var x []float64
	var means []causal.Estimate
	levels := &forest{Chart: chart.New("If all had the same "+r.Treatment, "mean "+outcome, "")}
	for _, dose := range r.Curve {
		x, means = append(x, dose.At), append(means, dose.Mean)
		levels.add(dose.Label, dose.Mean)
	}
	if r.Overlap != nil && r.Overlap.Arms != nil {
		return levels.panel()
	}
	return curve(chart.New("If all had the same "+r.Treatment, r.Treatment, "mean "+outcome), x, means, r.Level)
}

func sensitivity(r *causal.EffectResult, outcome string) chart.Panel {
	var x []float64
	var effects []causal.Estimate
	for _, point := range r.Sensitivity.Trace {
		x, effects = append(x, point.Correlation), append(effects, point.Estimate)
	}
	c := chart.New("If a cause were hidden", "correlation of the two noises", "effect on "+outcome)
	c.Guide(chart.Everywhere, []float64{0, 0})
	return curve(c, x, effects, r.Level)
}

// ExplanationFigure draws what accounts for each of the most unusual rows.
func ExplanationFigure(e *causal.Explanation) Figure {
	const mostRows = 6
	var f Figure
	for _, a := range e.Rows[:min(len(e.Rows), mostRows)] {
		c := chart.New(fmt.Sprintf("Row %d: %s is %s, not %s", a.Row, e.Outcome, words.Number(a.Value), words.Number(e.Expected)), "due to its own noise", "")
		order := make([]int, len(e.Sources))
		for k := range order {
			order[k] = k
		}
		slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(math.Abs(a.Contributions[j]), math.Abs(a.Contributions[i])) })
		var labels []string
		for rank, k := range order[:min(len(order), mostLevels)] {
			labels = append(labels, e.Sources[k])
			c.Bar(-float64(rank), 0.65, a.Contributions[k], inkOfSign(a.Contributions[k]))
		}
		c.Rows(labels)
		c.Guide([]float64{0, 0}, chart.Everywhere)
		f.panels = append(f.panels, c.Panel())
	}
	return f
}
