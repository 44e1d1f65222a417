package main

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/causalflow/causalflow/scm/linear"
)

// decimals words a value with the three decimals that SEM users expect, unless they would hide it.
func decimals(v float64) string {
	if size := math.Abs(v); size > 0 && size < 0.01 || size >= 1e9 {
		return strconv.FormatFloat(v, 'g', 3, 64)
	}
	return rounded(v)
}

// rounded is decimals for a value that has no units.
func rounded(v float64) string {
	if math.IsNaN(v) {
		return ""
	}
	return strings.Replace(strconv.FormatFloat(v, 'f', 3, 64), "-0.000", "0.000", 1)
}

func relation(lhs, op, rhs string) string {
	if op == "~1" {
		return lhs + " ~ 1"
	}
	return lhs + " " + op + " " + rhs
}

func (r semResult) print(p *page) {
	method := "Maximum likelihood"
	if r.Missing > 0 {
		method = "Full-information maximum likelihood (" + count(r.Missing, "missing cell") + ")"
	}
	p.linef("%s on %s, with %s.", method, count(r.Rows, "row"), count(r.Fit.Parameters, "free parameter"))
	p.gap()
	r.printFit(p)
	for _, section := range []string{"Latent variables", "Regressions", "Covariances", "Intercepts", "Variances", "Defined"} {
		r.printParameters(p, section)
	}
	r.printModifications(p)
	r.printLinearity(p)
}

func (r semResult) printFit(p *page) {
	f := r.Fit
	rows := [][]string{
		{"chi-square", rounded(f.ChiSquare), "df " + strconv.Itoa(f.DF) + ", p " + rounded(f.P)},
		{"CFI", rounded(f.CFI)},
		{"TLI", rounded(f.TLI)},
		{"RMSEA", rounded(f.RMSEA), "90% interval " + rounded(f.RMSEALow) + " to " + rounded(f.RMSEAHigh)},
		{"SRMR", rounded(f.SRMR)},
	}
	if f.DF == 0 {
		p.linef("The model has no degrees of freedom left, so its fit cannot be tested.")
		rows = nil
	}
	p.table(nil, append(rows, []string{"log-likelihood", rounded(f.LogLikelihood), "AIC " + rounded(f.AIC) + ", BIC " + rounded(f.BIC)}))
}

func sectionOf(e linear.Parameter) string {
	if e.Op == "~~" && e.LHS == e.RHS {
		return "Variances"
	}
	return map[string]string{"=~": "Latent variables", "~": "Regressions", "~~": "Covariances", "~1": "Intercepts", ":=": "Defined"}[e.Op]
}

func (r semResult) printParameters(p *page, section string) {
	header := []string{section, "estimate", "se", "z", "p", "std.all"}
	if section == "Variances" && len(r.RSquared) > 0 {
		header = append(header, "R²")
	}
	var rows [][]string
	for _, e := range r.Parameters {
		if sectionOf(e) != section || e.Exogenous || e.Op == "~1" && !e.Free && e.Estimate == 0 {
			continue
		}
		row := []string{relation(e.LHS, e.Op, e.RHS), decimals(e.Estimate), "", rounded(e.Z), rounded(e.P), rounded(e.Standardised)}
		if e.Label != "" && e.Op != ":=" {
			row[0] += " (" + e.Label + ")"
		}
		if e.SE > 0 {
			row[2] = decimals(e.SE)
		}
		if share, ok := r.RSquared[e.LHS]; ok && section == "Variances" {
			row = append(row, rounded(share))
		}
		rows = append(rows, row)
	}
	if rows != nil {
		p.gap()
		p.table(header, rows)
	}
}

// printModifications shows the largest few, and only if the test rejects the model.
func (r semResult) printModifications(p *page) {
	const shown, significant = 5, 3.84
	var rows [][]string
	for _, m := range r.Modifications[:min(len(r.Modifications), shown)] {
		if m.Index > significant {
			rows = append(rows, []string{relation(m.LHS, m.Op, m.RHS), rounded(m.Index), decimals(m.Change)})
		}
	}
	if rows != nil && r.Fit.P < 0.05 {
		p.gap()
		p.table([]string{"Modification indices", "index", "expected change"}, rows)
	}
}

func (r semResult) printLinearity(p *page) {
	var rows [][]string
	for _, t := range r.Linearity {
		finding := map[linear.Verdict]string{
			linear.Holds:     "holds: a flow does no better",
			linear.Curved:    "fails: a flow's squared error is " + percent(t.ErrorReduction) + " lower",
			linear.NonNormal: "holds, but the noise is not normal or its spread varies",
			linear.Untested:  "not tested: too few rows, or the noise is tied to a cause",
		}[t.Verdict]
		rows = append(rows, []string{relation(t.Variable, "~", strings.Join(t.Parents, " + ")), finding})
	}
	if rows == nil {
		return
	}
	p.gap()
	p.table([]string{"Linearity", ""}, rows)
	if slices.ContainsFunc(r.Linearity, func(t linear.LinearityTest) bool { return t.Verdict == linear.Curved }) {
		p.gap()
		p.linef("Where linearity fails, the coefficient is no single effect. `causalflow fit` learns the curve.")
	}
}
