package main

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/causalflow/causalflow/causal"
	"github.com/causalflow/causalflow/scm"
)

// queryFlags are the flags of every command that intervenes.
type queryFlags struct {
	do, where   []string
	extrapolate bool
}

func (f *queryFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.do, "do", nil, "an `INTERVENTION`: x=1.5, x=level, x+=2, x*=0.9 or x=@column; repeat for several")
	flags.StringArrayVar(&f.where, "where", nil, "intervene only where a `CONDITION` such as 'age>65' holds; repeat for several")
	flags.BoolVar(&f.extrapolate, "extrapolate", false, "allow values far outside the range of the data")
}

// query parses the flags against the model and the names of DATA's columns.
func (f *queryFlags) query(a *app, model *scm.Model, columns []string) (q causal.Query, err error) {
	q = causal.Query{Extrapolate: f.extrapolate, Seed: a.seed}
	for _, text := range f.do {
		if !strings.Contains(text, "=") {
			return q, usagef("--do %s: write x=1.5, x=level, x+=2 or x*=0.9", text)
		}
		intervention, err := causal.ParseIntervention(text, model)
		if err != nil {
			return q, err
		}
		q.Do = append(q.Do, intervention)
	}
	q.Where, err = parseConditions(f.where, columns)
	return q, err
}

func parseConditions(texts, names []string) ([]causal.Condition, error) {
	var conditions []causal.Condition
	for _, text := range texts {
		condition, err := causal.ParseCondition(text, names)
		if err != nil {
			return nil, usageError{err}
		}
		conditions = append(conditions, condition)
	}
	return conditions, nil
}

// changes adds a table of the means that moved, and one of the shares of levels.
func (p *page) changes(changes []causal.Change, before, after string) {
	header := []string{"mean of", before, after, "change", "", "row by row"}
	var means, shares [][]string
	for _, c := range changes {
		if !math.IsNaN(c.Change) {
			row := []string{c.Variable, number(c.Before), number(c.After), signed(c.Change), relativeChange(c), span(c.Least, c.Most)}
			if c.Interval != nil {
				row, header = append(row, span(c.Interval.Low, c.Interval.High)), append(header[:6], "95% interval of the mean")
			}
			means = append(means, row)
		}
		shares = append(shares, levelRows(c)...)
	}
	if means != nil {
		p.table(header, means)
		p.gap()
	}
	if shares != nil {
		p.table([]string{"share of", before, after}, shares)
		p.gap()
	}
}

// levelRows shows the levels that moved most. A numeric binary variable's mean has said it all.
func levelRows(c causal.Change) (rows [][]string) {
	const mostShown = 12
	levels := slices.Clone(c.Levels)
	if len(levels) == 2 && !math.IsNaN(c.Change) {
		return nil
	}
	if len(levels) > mostShown {
		slices.SortStableFunc(levels, func(a, b causal.LevelChange) int {
			return int(1e9 * (math.Abs(b.After-b.Before) - math.Abs(a.After-a.Before)))
		})
	}
	for _, l := range levels[:min(len(levels), mostShown)] {
		rows = append(rows, []string{c.Variable + " = " + l.Level, percent(l.Before), percent(l.After)})
	}
	return rows
}

// relativeChange is shown only where it means something: not near a zero mean.
func relativeChange(c causal.Change) string {
	if c.Before <= 0 || math.Max(-c.Least, c.Most) > c.Before || c.Levels != nil {
		return ""
	}
	return fmt.Sprintf("%+.1f%%", 100*c.Change/c.Before)
}

func span(low, high float64) string {
	if math.IsNaN(low) {
		return "not determined"
	}
	if signed(low) == signed(high) {
		return signed(low)
	}
	return signed(low) + " to " + signed(high)
}
