// Fairness asks whether a prediction of law students' grades would change with their race.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/causalflow/causalflow/causal"
	"github.com/causalflow/causalflow/causal/report"
	"github.com/causalflow/causalflow/examples/internal/study"
	"github.com/causalflow/causalflow/scm"
	"github.com/causalflow/causalflow/scm/dag"
	"github.com/causalflow/causalflow/scm/mechanism"
	"github.com/causalflow/causalflow/scm/table"
)

func main() {
	var dir string
	study.DataFlag(&dir)
	plot := flag.String("plot", "", "draw the counterfactual scores in this `file`")
	study.Main(func(ctx context.Context, out io.Writer) error {
		students, err := study.ReadEffects(dir, "law_school/law_data.csv")
		if err != nil {
			return err
		}
		audits, err := audit(ctx, students, *plot)
		if err != nil {
			return err
		}
		results := study.NewTable("Predictor", "Error, in sd of the grade", "Change for a Black student counted as White")
		for _, a := range audits {
			results.Add(a.name, fmt.Sprintf("%.3f", a.miss), fmt.Sprintf("%+.3f", a.change))
		}
		results.Print(out)
		return nil
	})
}

type predictorAudit struct {
	name         string
	miss, change float64
}

func audit(ctx context.Context, students *table.Table, plot string) ([]predictorAudit, error) {
	graph, err := dag.Parse("race -> LSAT; race -> UGPA; sex -> LSAT; sex -> UGPA")
	if err != nil {
		return nil, err
	}
	model, err := scm.Fit(ctx, students, graph, scm.Options{Types: map[string]mechanism.Type{"LSAT": mechanism.Continuous, "UGPA": mechanism.Continuous}})
	if err != nil {
		return nil, err
	}
	race, err := students.Column("race")
	if err != nil {
		return nil, err
	}
	var rows []int
	for i := range students.Rows() {
		if race.Text(i) == "Black" {
			rows = append(rows, i)
		}
	}
	black := students.Take(rows)
	asWhite, err := causal.Counterfactual(ctx, model, black, causal.SetLevel("race", "White"))
	if err == nil && plot != "" {
		err = report.CounterfactualFigure(black, asWhite.Rows, asWhite.Changes[1:]).WriteFile(plot)
	}
	if err != nil {
		return nil, err
	}

	// The fair predictor sees the scores that each student would have had in one reference group.
	groups := [3]*table.Table{students, black, asWhite.Rows}
	var referred [3]*table.Table
	for k, group := range groups {
		answer, err := causal.Counterfactual(ctx, model, group, causal.SetLevel("race", "White"), causal.Set("sex", 1))
		if err != nil {
			return nil, err
		}
		referred[k] = answer.Rows
	}
	return []predictorAudit{judge("The scores as they are", groups), judge("The counterfactual scores", referred)}, nil
}

// judge regresses grades on scores in the first table, and compares its predictions for the other two.
func judge(name string, tables [3]*table.Table) predictorAudit {
	grades := study.Numbers(tables[0], "ZFYA")
	var weights mat.VecDense
	_ = weights.SolveVec(scores(tables[0]), mat.NewVecDense(len(grades), grades)) // The scores are not collinear.
	var predicted [3]mat.VecDense
	for k, t := range tables {
		predicted[k].MulVec(scores(t), &weights)
	}
	change := stat.Mean(predicted[2].RawVector().Data, nil) - stat.Mean(predicted[1].RawVector().Data, nil)
	return predictorAudit{name, study.RMSE(predicted[0].RawVector().Data, grades) / stat.StdDev(grades, nil), change}
}

func scores(students *table.Table) *mat.Dense {
	design := mat.NewDense(students.Rows(), 3, nil)
	design.Apply(func(int, int, float64) float64 { return 1 }, design)
	design.SetCol(1, study.Numbers(students, "LSAT"))
	design.SetCol(2, study.Numbers(students, "UGPA"))
	return design
}
