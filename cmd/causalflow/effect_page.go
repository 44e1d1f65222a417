package main

import (
	"fmt"
	"math"
	"strings"

	"github.com/causalflow/causalflow/causal"
	"github.com/causalflow/causalflow/scm/dag"
)

// An effectPage words the parts of an effect.
type effectPage struct {
	*page
	*causal.EffectResult
	interval string // the heading of its intervals
}

func (p *page) effect(r *causal.EffectResult) {
	e := effectPage{p, r, percent(r.Level) + " interval"}
	for _, part := range []func(){e.headline, e.breakdowns, e.curve, e.quantiles, e.causation, e.sensitivity, e.basis} {
		part()
		p.gap()
	}
}

func (e effectPage) headline() {
	outcome, among := "the mean of "+e.Outcome, ""
	if e.OutcomeLevel != "" {
		outcome = fmt.Sprintf("the probability of %s = %s", e.Outcome, e.OutcomeLevel)
	}
	if e.OnTreated {
		among = ", among the treated"
	}
	e.linef("Effect of %s, from %s to %s, on %s%s:", e.Treatment, e.From, e.To, outcome, among)
	e.gap()
	e.linef("  %s  (%s %s)", signed(e.Value), e.interval, span(e.Low, e.High))
	if e.MeanFrom != nil {
		e.linef("  from %s to %s", number(e.MeanFrom.Value), number(e.MeanTo.Value))
	}
}

func effectRow(e causal.Estimate, labels ...string) []string {
	return append(labels, signed(e.Value), span(e.Low, e.High))
}

// effects adds a table of effectRow, if it has any.
func (e effectPage) effects(rows [][]string, headings ...string) {
	if rows != nil {
		e.table(append(headings, "effect", e.interval), rows)
		e.gap()
	}
}

func (e effectPage) breakdowns() {
	var shares, groups [][]string
	for _, s := range e.Shares {
		shares = append(shares, effectRow(s.Estimate, s.Level))
	}
	e.effects(shares, "probability of "+e.Outcome)
	for _, g := range e.Groups {
		groups = append(groups, effectRow(g.Estimate, g.Group, fmt.Sprint(g.Rows)))
	}
	e.effects(groups, e.By, "rows")
	if m := e.Mediation; m != nil {
		e.effects([][]string{effectRow(m.Direct, "direct"), effectRow(m.Indirect, "indirect, through "+strings.Join(e.Mediators, ", "))}, "path")
	}
}

func (e effectPage) curve() {
	var rows [][]string
	for _, dose := range e.Curve {
		rows = append(rows, effectRow(dose.Effect, dose.Label, number(dose.Mean.Value)))
	}
	e.effects(rows, e.Treatment, "mean "+e.Outcome)
}

func (e effectPage) quantiles() {
	var rows [][]string
	for _, q := range e.Quantiles {
		rows = append(rows, effectRow(q.Estimate, percent(q.Quantile), number(q.From), number(q.To)))
	}
	e.effects(rows, "quantile", "at "+e.From, "at "+e.To)
}

func (e effectPage) causation() {
	c := e.Causation
	if c == nil {
		return
	}
	row := func(name string, p causal.Probability) []string {
		return []string{name, percent(p.Value), percent(p.Low) + " to " + percent(p.High), percent(p.Bounds.Low) + " to " + percent(p.Bounds.High)}
	}
	e.table([]string{"probability of", "if monotone", e.interval, "Tian-Pearl bounds"},
		[][]string{row("necessity", c.Necessity), row("sufficiency", c.Sufficiency), row("both", c.Both)})
}

func (e effectPage) sensitivity() {
	s := e.Sensitivity
	if s == nil {
		return
	}
	var rows [][]string
	for k, point := range s.Trace {
		if k%4 == 3 {
			rows = append(rows, effectRow(point.Estimate, signed(point.Correlation)))
		}
	}
	e.effects(rows, "hidden correlation")
	if math.IsNaN(s.Vanishes) {
		e.linef("No correlation up to ±%.2f between the noises of %s and %s makes the effect vanish.", -s.Trace[0].Correlation, e.Treatment, e.Outcome)
	} else {
		e.linef("The effect vanishes if a hidden cause correlates the noises of %s and %s by %+.2f.", e.Treatment, e.Outcome, s.Vanishes)
	}
	if s.Doubtful != 0 && !math.IsNaN(s.Doubtful) {
		e.linef("Its interval reaches zero at %+.2f.", s.Doubtful)
	}
}

func (e effectPage) basis() {
	route := dag.Identification{Route: e.Route, Adjust: e.AdjustedFor, Instruments: e.Instruments}
	if e.Mediation == nil {
		route.Mediators = e.Mediators
	}
	rows := count(e.Rows, "row")
	if e.Clusters > 0 {
		rows += " in " + count(e.Clusters, "cluster")
	}
	e.linef("Route:   %s", route)
	e.linef("Method:  %s, on %s", e.Method, rows)
	if o := e.Overlap; o != nil {
		text := percent(o.Unsupported) + " of rows unsupported"
		for _, arm := range o.Arms {
			text += fmt.Sprintf("; %s at %s, worth %.0f", count(arm.Rows, "row"), arm.Level, arm.Effective)
		}
		e.linef("Overlap: %s", text)
	}
	e.linef("Assumes: %s", strings.Join(e.Assumptions, "\n         "))
}
