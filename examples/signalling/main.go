// Signalling discovers a graph of proteins from untreated cells, and predicts experiments that it has not seen.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"

	"github.com/causalflow/causalflow/causal"
	"github.com/causalflow/causalflow/causal/report"
	"github.com/causalflow/causalflow/discovery"
	"github.com/causalflow/causalflow/examples/internal/study"
	"github.com/causalflow/causalflow/scm"
	"github.com/causalflow/causalflow/scm/dag"
	"github.com/causalflow/causalflow/scm/table"
)

func main() {
	var dir string
	study.DataFlag(&dir)
	plot := flag.String("plot", "", "draw the discovered graph in this `file`")
	study.Main(func(ctx context.Context, out io.Writer) error {
		predictions, err := predict(ctx, filepath.Join(dir, "data", "graphs", "sachs"), *plot)
		if err != nil {
			return err
		}
		results := study.NewTable("Reagent", "Sets", "Neighbour", "Observed", "Discovered graph", "Consensus graph")
		for _, p := range predictions {
			results.Add(p.reagent, p.target, p.protein, fmt.Sprintf("%+.1f", p.observed), fmt.Sprintf("%+.1f", p.predicted[0]), fmt.Sprintf("%+.1f", p.predicted[1]))
		}
		results.Print(out)
		return nil
	})
}

// experiments pairs each reagent that moves its target's measured level with that target.
var experiments = [][2]string{{"cd3cd28+psitect", "PIP2"}, {"cd3cd28+u0126", "Mek"}, {"cd3cd28+g0076", "PKC"}}

// A prediction is of a protein's log2 fold change, by the discovered and by the consensus graph.
type prediction struct {
	reagent, target, protein string
	observed                 float64
	predicted                [2]float64
}

func predict(ctx context.Context, folder, plot string) ([]prediction, error) {
	pooled, err := table.ReadFile(filepath.Join(folder, "pooled.csv"))
	if err != nil {
		return nil, fmt.Errorf("%w; pass --data DIR, the folder that holds data/graphs/sachs", err)
	}
	untreated := cells(pooled, "cd3cd28")
	found, err := discovery.Graph(ctx, untreated, discovery.Options{Exclude: []string{"experiment"}})
	if err != nil {
		return nil, err
	}
	consensus, err := dag.Load(filepath.Join(folder, "edges.csv"))
	if err != nil {
		return nil, err
	}
	var models [2]*scm.Model
	for k, graph := range []*dag.Graph{found.Graph.BestGuess(), consensus} {
		if models[k], err = scm.Fit(ctx, untreated, graph, scm.Options{}); err != nil {
			return nil, err
		}
	}
	var predictions []prediction
	for _, e := range experiments {
		some, err := compare(ctx, models, untreated, cells(pooled, e[0]), e[0], e[1])
		if err != nil {
			return nil, err
		}
		predictions = append(predictions, some...)
	}
	if plot == "" {
		return predictions, nil
	}
	figure, err := report.GraphFigure(ctx, found)
	if err != nil {
		return nil, err
	}
	return predictions, figure.WriteFile(plot)
}

// compare scales the target in the untreated cells as the reagent did, and looks at its discovered neighbours.
func compare(ctx context.Context, models [2]*scm.Model, untreated, treated *table.Table, reagent, target string) ([]prediction, error) {
	fold := func(after *table.Table, protein string) float64 {
		return math.Log2(median(after, protein) / median(untreated, protein))
	}
	query := causal.Query{Do: []causal.Intervention{causal.Scale(target, math.Exp2(fold(treated, target)))}, Extrapolate: true}
	var predictions []prediction
	for _, protein := range slices.Concat(models[0].Graph().Parents(target), models[0].Graph().Children(target)) {
		p := prediction{reagent: reagent, target: fmt.Sprintf("%s %+.1f", target, fold(treated, target)), protein: protein, observed: fold(treated, protein)}
		for k, model := range models {
			answer, err := query.Counterfactual(ctx, model, untreated)
			if err != nil {
				return nil, err
			}
			p.predicted[k] = fold(answer.Rows, protein)
		}
		predictions = append(predictions, p)
	}
	return predictions, nil
}

func cells(pooled *table.Table, condition string) *table.Table {
	labels := pooled.Columns()[len(pooled.Columns())-1]
	var rows []int
	for i := range pooled.Rows() {
		if labels.Text(i) == condition {
			rows = append(rows, i)
		}
	}
	return pooled.Take(rows)
}

func median(data *table.Table, name string) float64 {
	values := study.Numbers(data, name)
	slices.Sort(values)
	return values[len(values)/2]
}
