// Infants measures the error of each row's effect on the IHDP benchmark, whose
// outcomes are simulated so that the truth is known.
package main

import (
	"context"
	"fmt"
	"io"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/causalflow/causalflow/causal"
	"github.com/causalflow/causalflow/examples/internal/study"
	"github.com/causalflow/causalflow/scm/table"
)

const replications = 5

func main() {
	var dir string
	study.DataFlag(&dir)
	study.Main(func(ctx context.Context, out io.Writer) error { return run(ctx, out, dir) })
}

func run(ctx context.Context, out io.Writer, dir string) error {
	results := study.NewTable("Replication", "Error of row effects", "True average", "Estimate", "95% interval")
	for k := 1; k <= replications; k++ {
		r, truth, err := estimate(ctx, dir, k)
		if err != nil {
			return err
		}
		results.Add(k, fmt.Sprintf("%.2f", rowError(r, truth)), fmt.Sprintf("%.2f", stat.Mean(truth, nil)),
			fmt.Sprintf("%.2f", r.Value), fmt.Sprintf("%.2f to %.2f", r.Low, r.High))
	}
	results.Print(out)
	return nil
}

func estimate(ctx context.Context, dir string, replication int) (result *causal.EffectResult, truth []float64, err error) {
	data, err := study.ReadEffects(dir, fmt.Sprintf("ihdp/ihdp_%d.csv", replication))
	if err != nil {
		return nil, nil, err
	}
	opts := causal.EffectOptions{Treatment: "treatment", Outcome: "y_factual"}
	for j := 1; j <= 25; j++ {
		opts.AdjustFor = append(opts.AdjustFor, fmt.Sprint("x", j))
	}
	if result, err = causal.Effect(ctx, data, nil, opts); err != nil {
		return nil, nil, err
	}
	truth, err = trueEffects(data)
	return result, truth, err
}

func trueEffects(data *table.Table) ([]float64, error) {
	var means [2][]float64
	for arm := range means {
		column, err := data.Column(fmt.Sprint("mu", arm))
		if err == nil {
			means[arm], err = column.Numbers()
		}
		if err != nil {
			return nil, err
		}
	}
	return floats.SubTo(means[1], means[1], means[0]), nil
}

// rowError is the root mean square error of the rows' effects.
func rowError(r *causal.EffectResult, truth []float64) float64 {
	return floats.Distance(r.RowEffects, truth, 2) / math.Sqrt(float64(len(truth)))
}
