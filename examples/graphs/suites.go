package main

import (
	"context"
	"fmt"
	"io"
	"path/filepath"

	"github.com/causalflow/causalflow/discovery"
	"github.com/causalflow/causalflow/scm/dag"
	"github.com/causalflow/causalflow/scm/table"
)

const graphsInSuite = 5

func (s *settings) suites(ctx context.Context, out io.Writer) error {
	results := newTable("Suite")
	for _, suite := range []string{"gp_p10_e10", "syntren"} {
		sum := new(score)
		for k := 1; k <= min(s.graphs, graphsInSuite); k++ {
			data, truth, err := s.read(suite, fmt.Sprintf("data%02d.csv", k), fmt.Sprintf("edges%02d.csv", k))
			if err == nil {
				err = try(ctx, data, truth, discovery.Options{}, sum)
			}
			if err != nil {
				return err
			}
		}
		sum.addTo(results, suite)
	}
	observational, pooled := new(score), new(score)
	data, truth, err := s.read("sachs", "observational.csv", "edges.csv")
	if err == nil {
		err = try(ctx, data, truth, discovery.Options{}, observational)
	}
	if err == nil {
		data, err = s.sachsExperiments()
	}
	if err == nil {
		err = try(ctx, data, truth, discovery.Options{Intervened: "experiment"}, pooled)
	}
	if err != nil {
		return err
	}
	observational.addTo(results, "Sachs, observational")
	pooled.addTo(results, "Sachs, with the experiments")
	results.Print(out)
	return nil
}

func (s *settings) path(suite, file string) string {
	return filepath.Join(s.data, "data", "graphs", suite, file)
}

func (s *settings) read(suite, dataFile, edgesFile string) (*table.Table, *dag.Graph, error) {
	data, err := table.ReadFile(s.path(suite, dataFile))
	if err != nil {
		return nil, nil, err
	}
	edges, err := dag.LoadEdges(s.path(suite, edgesFile))
	if err != nil {
		return nil, nil, err
	}
	truth, err := dag.New(data.Names(), edges)
	return data, truth, err
}

// sachsExperiments returns the pooled rows, with each experiment's name replaced by its target.
func (s *settings) sachsExperiments() (*table.Table, error) {
	pooled, err := table.ReadFile(s.path("sachs", "pooled.csv"))
	if err != nil {
		return nil, err
	}
	experiments, err := table.ReadFile(s.path("sachs", "experiments.csv"))
	if err != nil {
		return nil, err
	}
	names, targets, targetOf := experiments.Columns()[0], experiments.Columns()[2], map[string]string{}
	for i := range experiments.Rows() {
		targetOf[names.Text(i)] = targets.Text(i)
	}
	column, err := pooled.Column("experiment")
	if err != nil {
		return nil, err
	}
	cells := make([]string, pooled.Rows())
	for i := range cells {
		cells[i] = targetOf[column.Text(i)]
	}
	return pooled.With(table.TextColumn("experiment", cells)), nil
}
