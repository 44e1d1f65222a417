package causal_test

import (
	"context"
	"fmt"
	"log"

	"github.com/causalflow/causalflow/causal"
	"github.com/causalflow/causalflow/scm"
	"github.com/causalflow/causalflow/scm/dag"
	"github.com/causalflow/causalflow/scm/simulate"
	"github.com/causalflow/causalflow/scm/table"
)

func ExampleCounterfactual() {
	ctx := context.Background()
	fields := simulate.Rows(simulate.Farm(), 1000, 1) // or table.ReadFile("fields.csv")
	graph, err := dag.Parse("rain_mm -> irrigation_mm -> yield_t; rain_mm -> yield_t")
	if err != nil {
		log.Fatal(err)
	}
	model, err := scm.Fit(ctx, fields, graph, scm.Options{})
	if err != nil {
		log.Fatal(err)
	}
	wetter, err := causal.Counterfactual(ctx, model, fields, causal.Shift("irrigation_mm", 20))
	if err != nil {
		log.Fatal(err)
	}
	for _, c := range wetter.Changes {
		fmt.Printf("%s: %+.1f\n", c.Variable, c.Change)
	}
	// Output:
	// irrigation_mm: +20.0
	// yield_t: +0.3
}

func ExampleIntervene() {
	// A model whose equations are known needs no data.
	model, err := scm.New([]scm.Node{
		scm.Equation("price", nil, func(_ []float64, noise float64) float64 { return 10 + noise }),
		scm.Equation("sales", []string{"price"}, func(parents []float64, noise float64) float64 { return 100 - 4*parents[0] + noise }),
	})
	if err != nil {
		log.Fatal(err)
	}
	dearer, err := causal.Intervene(context.Background(), model, 0, causal.Set("price", 12))
	if err != nil {
		log.Fatal(err)
	}
	sales := dearer.Changes[1]
	fmt.Printf("sales go from %.0f to %.0f\n", sales.Before, sales.After)
	// Output: sales go from 60 to 52
}

func ExampleExplain() {
	model, err := scm.New([]scm.Node{
		scm.Equation("database", nil, func(_ []float64, noise float64) float64 { return 20 + noise }),
		scm.Equation("page", []string{"database"}, func(parents []float64, noise float64) float64 { return 30 + 2*parents[0] + noise }),
	})
	if err != nil {
		log.Fatal(err)
	}
	incident, err := table.New(table.NumberColumn("database", []float64{25}), table.NumberColumn("page", []float64{81}))
	if err != nil {
		log.Fatal(err)
	}
	why, err := causal.Explain(context.Background(), model, incident, "page", causal.ExplainOptions{})
	if err != nil {
		log.Fatal(err)
	}
	for k, source := range why.Sources {
		fmt.Printf("%s: %+.0f\n", source, why.Rows[0].Contributions[k])
	}
	// Output:
	// database: +10
	// page: +1
}

func ExampleCheck() {
	ctx := context.Background()
	fields := simulate.Rows(simulate.Farm(), 1000, 1)
	graph, err := dag.Parse("rain_mm -> irrigation_mm; rain_mm -> yield_t") // It omits that irrigation raises yield.
	if err != nil {
		log.Fatal(err)
	}
	model, err := scm.Fit(ctx, fields, graph, scm.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fresh := simulate.Rows(simulate.Farm(), 1000, 2)
	diagnosis, err := causal.Check(ctx, model, fresh, causal.CheckOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("contradicted:", diagnosis.Contradicted, "missing edges:", len(diagnosis.MissingEdges))
	// Output: contradicted: true missing edges: 1
}
