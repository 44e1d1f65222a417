package main

import (
	"context"
	"io"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/causalflow/causalflow/causal"
	"github.com/causalflow/causalflow/causal/report"
	"github.com/causalflow/causalflow/scm"
	"github.com/causalflow/causalflow/scm/table"
)

type counterfactualFlags struct {
	modelFlags
	queryFlags
	draws    int
	interval bool
	target   string
	vary     []string
}

func newCounterfactualCommand(a *app) *cobra.Command {
	var flags counterfactualFlags
	cmd := &cobra.Command{
		Use:   "counterfactual DATA (--model MODEL | --graph GRAPH) --do INTERVENTION",
		Short: "Say what each row would have been under an intervention",
		Long: `Counterfactual finds what is particular to each row, applies the interventions,
and recomputes everything downstream of them.

-o writes DATA's rows and columns holding the counterfactual values: the mean or
the likeliest level where a value is uncertain. Added columns give each level's
probability, any limits, and "unsupported", which is 1 for a row moved outside
the data. With --model, a file of any length streams through in flat memory.`,
		Example: `  causalflow counterfactual cars.csv --graph 'weight -> mpg' --do 'weight*=0.9' -o lighter.csv
  causalflow counterfactual patients.csv --model care.model --do dose+=5 --where 'age>65' --interval
  causalflow counterfactual sales.csv --model sales.model --do price=@new_price --draws 100 -o draws.csv
  causalflow counterfactual cars.csv --model cars.model --target 'mpg>=30' --vary weight`,
		Args: arguments("DATA"),
		RunE: func(cmd *cobra.Command, args []string) error { return flags.run(cmd.Context(), a, args[0]) },
	}
	flags.modelFlags.register(cmd)
	flags.queryFlags.register(cmd)
	cmd.Flags().IntVar(&flags.draws, "draws", 0, "write `N` sampled rows for each row")
	cmd.Flags().BoolVar(&flags.interval, "interval", false, "add 95% limits that cover the row's unknowns and the fit")
	cmd.MarkFlagsMutuallyExclusive("draws", "interval")
	cmd.Flags().StringVar(&flags.target, "target", "", "find each row's smallest change that meets a `CONDITION` such as 'y>=30'")
	cmd.Flags().StringArrayVar(&flags.vary, "vary", nil, "the `VARIABLE` to change for --target; repeat to let each row take the easiest")
	cmd.MarkFlagsRequiredTogether("target", "vary")
	cmd.MarkFlagsOneRequired("do", "target")
	a.plotFlag(cmd, "each variable before and after")
	cmd.MarkFlagsMutuallyExclusive("draws", "plot")
	a.tableFlag(cmd, "write the counterfactual rows to `FILE`")
	return cmd
}

func (f *counterfactualFlags) run(ctx context.Context, a *app, path string) error {
	out, err := a.createRows()
	if err != nil {
		return err
	}
	defer out.close()
	model, in, err := f.open(ctx, a, path)
	if err != nil {
		return err
	}
	defer in.close()
	in.first = in.first.Answering(model.Graph().Nodes())
	query, err := f.query(a, model, in.first.Names())
	if err != nil {
		return err
	}
	query.Draws, query.Interval, query.Intervened = f.draws, f.interval, f.intervened
	if f.target != "" {
		target, err := causal.ParseCondition(f.target, model.Graph().Nodes())
		if err != nil {
			return usageError{err}
		}
		query.Target, query.Vary = &target, f.vary
	}
	summary, err := query.Stream(ctx, model, in.next, out.write)
	if err == nil {
		err = a.draw(func() (report.Figure, error) {
			if summary.Rows > in.first.Rows() {
				a.warn("the plot shows only the first " + count(in.first.Rows(), "row"))
			}
			return report.CounterfactualFigure(in.first, out.first, summary.Changes), nil
		})
	}
	if err == nil {
		err = out.commit()
	}
	if err != nil {
		return err
	}
	a.warn(summary.Warnings...)
	return a.answer(summary, func(p *page) {
		p.counterfactual(summary)
		if f.draws == 0 {
			p.firstRows(in.first, out.first, summary.Changes)
		}
		p.identification(summary.Identification)
		p.saved(a, "every row")
	})
}

// open streams DATA past a saved model, or reads it whole to fit one.
func (f *counterfactualFlags) open(ctx context.Context, a *app, path string) (*scm.Model, *rowSource, error) {
	if f.model == "" {
		model, data, err := f.fit(ctx, a, path)
		return model, &rowSource{first: data, rest: func() (*table.Table, error) { return nil, io.EOF }, close: func() {}, progress: func(int, int) {}}, err
	}
	model, err := scm.Load(f.model)
	if err != nil {
		return nil, nil, err
	}
	in, err := a.openRows(path)
	return model, in, err
}

func (p *page) counterfactual(s causal.Summary) {
	rows := "all " + count(s.Rows, "row")
	if s.Targeted < s.Rows {
		rows = count(s.Targeted, "row") + " of " + strconv.Itoa(s.Rows)
	}
	p.linef("With %s (%s):", s.Policy(), rows)
	p.gap()
	p.changes(s.Changes, "as it was", "would be")
	switch {
	case s.Goal != nil && s.Goal.Reached < s.Targeted:
		p.linef("%s cannot get there within the range of the data, and keep their values.", count(s.Targeted-s.Goal.Reached, "row"))
	case s.Goal == nil && len(s.Changes) == len(s.Do):
		p.linef("Nothing else changes: in this graph, no other variable follows.")
	}
	p.gap()
}

// firstRows shows the first few rows that changed, before and after.
func (p *page) firstRows(facts, answers *table.Table, changes []causal.Change) {
	const mostRows, mostColumns, searched = 5, 5, 1000
	header, before, after := []string{"row"}, []*table.Column{}, []*table.Column{}
	for _, c := range changes {
		if was, err := facts.Column(c.Variable); err == nil && len(before) < mostColumns {
			would, _ := answers.Column(c.Variable) // The answers have every column of the facts.
			header, before, after = append(header, c.Variable), append(before, was), append(after, would)
		}
	}
	var rows [][]string
	for i := 0; i < min(answers.Rows(), searched) && len(rows) < mostRows; i++ {
		row, changed := []string{strconv.Itoa(i + 1)}, false
		for k := range before {
			changed = changed || before[k].Text(i) != after[k].Text(i)
			row = append(row, brief(before[k].Text(i))+" → "+brief(after[k].Text(i)))
		}
		if changed {
			rows = append(rows, row)
		}
	}
	if rows != nil {
		p.table(header, rows)
	}
}

// brief shortens a cell that holds a number.
func brief(cell string) string {
	if v, err := strconv.ParseFloat(cell, 64); err == nil {
		return number(v)
	}
	if cell == "" {
		return "?"
	}
	return cell
}
