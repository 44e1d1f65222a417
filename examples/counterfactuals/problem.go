package main

import (
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/causalflow/causalflow/causal"
	"github.com/causalflow/causalflow/examples/internal/study"
	"github.com/causalflow/causalflow/scm"
	"github.com/causalflow/causalflow/scm/dag"
	"github.com/causalflow/causalflow/scm/mechanism"
	"github.com/causalflow/causalflow/scm/simulate"
	"github.com/causalflow/causalflow/scm/table"
)

// A problem is a table to fit, and other rows whose counterfactuals are known.
// The truth repeats those rows once for each intervention in its "do" column.
type problem struct {
	graph                     *dag.Graph
	train, rows, truth, scale *table.Table
}

func (p *problem) files() map[string]**table.Table {
	return map[string]**table.Table{"train.csv": &p.train, "rows.csv": &p.rows, "truth.csv": &p.truth, "scale.csv": &p.scale}
}

func readProblem(dir string) (*problem, error) {
	graph, err := dag.Load(filepath.Join(dir, "edges.csv"))
	p := &problem{graph: graph}
	for name, t := range p.files() {
		if err == nil {
			*t, err = table.ReadFile(filepath.Join(dir, name))
		}
	}
	return p, err
}

func (p *problem) write(dir string) error {
	err := errors.Join(os.MkdirAll(dir, 0o755), dag.WriteFile(filepath.Join(dir, "edges.csv"), p.graph))
	for name, t := range p.files() {
		err = errors.Join(err, table.WriteFile(filepath.Join(dir, name), *t))
	}
	return err
}

// simulateProblem sets each variable that has children to its three quartiles in turn.
func simulateProblem(ctx context.Context, truth *scm.Model, rows int, seed uint64) (*problem, error) {
	p := &problem{graph: truth.Graph(), train: simulate.Rows(truth, rows, 2*seed), rows: simulate.Rows(truth, 500, 2*seed+1)}
	var (
		names, dos = p.train.Names(), []string(nil)
		sds        []float64
	)
	for _, name := range names {
		values := study.Numbers(p.train, name)
		sds = append(sds, stat.StdDev(values, nil))
		slices.Sort(values)
		for quartile := 1; quartile <= 3 && len(p.graph.Children(name)) > 0; quartile++ {
			do := name + "=" + strconv.FormatFloat(values[quartile*rows/4], 'g', 6, 64)
			dos = append(dos, slices.Repeat([]string{do}, p.rows.Rows())...)
		}
	}
	p.truth, _ = table.New(table.TextColumn("do", dos))
	p.scale, _ = table.New(table.TextColumn("variable", names), table.NumberColumn("sd", sds))
	answers, err := p.answer(ctx, truth)
	if err != nil {
		return nil, err
	}
	p.truth = p.truth.Append(answers.Columns()...)
	return p, nil
}

func (p *problem) interventions() (dos []string) {
	for row := 0; row < p.truth.Rows(); row += p.rows.Rows() {
		dos = append(dos, p.truth.Columns()[0].Text(row))
	}
	return dos
}

// answer returns a model's counterfactuals of the numeric variables, laid out as the truth is.
func (p *problem) answer(ctx context.Context, model *scm.Model) (*table.Table, error) {
	variables, answers := p.scale.Columns()[0], make([][]float64, p.scale.Rows())
	for _, text := range p.interventions() {
		do, err := causal.ParseIntervention(text, model)
		if err != nil {
			return nil, err
		}
		answer, err := causal.Counterfactual(ctx, model, p.rows, do)
		if err != nil {
			return nil, err
		}
		for j := range answers {
			answers[j] = append(answers[j], study.Numbers(answer.Rows, variables.Text(j))...)
		}
	}
	columns := make([]*table.Column, len(answers))
	for j, values := range answers {
		columns[j] = table.NumberColumn(variables.Text(j), values)
	}
	return table.New(columns...)
}

// score is the mean, over interventions, of the root mean square error of the
// descendants, each in units of its standard deviation.
func (p *problem) score(answers *table.Table) float64 {
	sds := map[string]float64{}
	for j, sd := range study.Numbers(p.scale, "sd") {
		sds[p.scale.Columns()[0].Text(j)] = sd
	}
	var scores []float64
	for k, do := range p.interventions() {
		variable, _, _ := strings.Cut(do, "=")
		descendants, rows, squares := p.graph.Descendants(variable)[1:], p.rows.Rows(), 0.0
		for _, name := range descendants {
			gap := floats.Distance(study.Numbers(answers, name)[k*rows:][:rows], study.Numbers(p.truth, name)[k*rows:][:rows], 2) / sds[name]
			squares += gap * gap
		}
		scores = append(scores, math.Sqrt(squares/float64(rows*len(descendants))))
	}
	return stat.Mean(scores, nil)
}

// errorOf fits a family of mechanisms, and scores its counterfactuals.
func (p *problem) errorOf(ctx context.Context, family mechanism.Family) (float64, error) {
	model, err := scm.Fit(ctx, p.train, p.graph, scm.Options{Family: family})
	if err != nil {
		return 0, err
	}
	answers, err := p.answer(ctx, model)
	if err != nil {
		return 0, err
	}
	return p.score(answers), nil
}
