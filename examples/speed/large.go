package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/causalflow/causalflow/causal"
	"github.com/causalflow/causalflow/examples/internal/study"
	"github.com/causalflow/causalflow/scm"
	"github.com/causalflow/causalflow/scm/simulate"
	"github.com/causalflow/causalflow/scm/table"
)

// timeLarge times the biggest jobs, and what a second core and the vector kernels are worth.
func (b *bench) timeLarge(ctx context.Context, out io.Writer) error {
	model, err := scm.Fit(ctx, simulate.Rows(five(), 2500, 1), five().Graph(), scm.Options{})
	if err != nil {
		return err
	}
	err = errors.Join(model.Save(b.path("five.model")), b.saveTenMillion(), b.saveModel("million", five(), 1_000_000),
		b.saveRandom("wide", 20, 1_000_000), b.saveRandom("medium", 20, 20_000), b.saveRandom("twenty", 20, 1000), b.saveRandom("hundred", 100, 5000))
	if err != nil {
		return err
	}
	results := study.NewTable("Command", "Seconds", "MiB", "Gain from all cores", "Gain from the vector kernels")
	for _, job := range []struct {
		name, line string
		varied     bool
	}{
		{"Counterfactuals, 1 million rows, file to file", "counterfactual million.csv --model five.model --do a=0.5 -o out.csv", true},
		{"The same, 10 million rows", "counterfactual ten.csv --model five.model --do a=0.5 -o out.csv", false},
		{"Fit, 20 × 20,000", "fit medium.csv --graph medium.edges.csv -o out.model", true},
		{"Fit, 20 × 1 million", "fit wide.csv --graph wide.edges.csv -o out.model", false},
		{"Discover, 20 × 1,000", "discover twenty.csv", true},
		{"Discover, 100 × 5,000", "discover hundred.csv", false},
		{"Train a flow, 20 × 20,000, 3 epochs", "flow fit medium.csv --epochs 3 --batch 512", true},
	} {
		usual, err := b.best(ctx, job.line)
		gains := []string{"-", "-"}
		for k, env := range []string{"GOMAXPROCS=1", "CAUSALFLOW_KERNELS=go"} {
			if job.varied && err == nil {
				var without cost
				without, err = b.best(ctx, job.line, env)
				gains[k] = figure(without.seconds / usual.seconds)
			}
		}
		if err != nil {
			return err
		}
		results.Add(job.name, figure(usual.seconds), figure(usual.mebibytes), gains[0], gains[1])
	}
	results.Print(out)

	row := simulate.Rows(five(), 1, 2)
	seconds, err := fastest(func() error {
		_, err := causal.Counterfactual(ctx, model, row, causal.Set("a", 0.5))
		return err
	})
	fmt.Fprintf(out, "One row's counterfactual through the API takes %s µs.\n\n", figure(1e6*seconds))
	return err
}

func (b *bench) saveTenMillion() error {
	w, err := table.Create(b.path("ten.csv"))
	if err != nil {
		return err
	}
	defer w.Close()
	for seed := range uint64(100) {
		if err := w.Write(rounded(simulate.Rows(five(), 100_000, seed))); err != nil {
			return err
		}
	}
	return w.Commit()
}
