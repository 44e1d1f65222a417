// Training asks whether survey controls can recover the result of a job-training experiment.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"slices"

	"github.com/causalflow/causalflow/causal"
	"github.com/causalflow/causalflow/examples/internal/study"
	"github.com/causalflow/causalflow/internal/chart"
	"github.com/causalflow/causalflow/scm/table"
)

var covariates = []string{"age", "educ", "black", "hisp", "marr", "nodegree", "re74", "re75"}

// psidNames are the PSID file's own names for two columns.
var psidNames = map[string]string{"treat": "trt", "nodegree": "nodeg"}

func main() {
	var dir string
	study.DataFlag(&dir)
	plot := flag.String("plot", "", "draw the effects in this SVG or PNG `file`")
	study.Main(func(ctx context.Context, out io.Writer) error { return run(ctx, out, dir, *plot) })
}

func run(ctx context.Context, out io.Writer, dir, plot string) error {
	figure, names := chart.New("Effect of training, by control group", "dollars earned in 1978", ""), []string(nil)
	results := study.NewTable("Controls", "Rows", "Worth", "Effect on the treated, $", "95% interval")
	for _, controls := range []struct{ name, file string }{{"Experiment", "nsw.csv"}, {"CPS", "cps_controls.csv"}, {"PSID", "psid_controls.csv"}} {
		r, err := estimate(ctx, dir, controls.file)
		if err != nil {
			return err
		}
		figure.Range(-float64(len(names)), r.Low, r.Value, r.High, chart.Blue)
		names = append(names, controls.name)
		arm := r.Overlap.Arms[0]
		results.Add(controls.name, arm.Rows, int(arm.Effective), fmt.Sprintf("%.0f", r.Value), fmt.Sprintf("%.0f to %.0f", r.Low, r.High))
	}
	results.Print(out)
	if plot == "" {
		return nil
	}
	figure.Rows(names)
	figure.Guide([]float64{0, 0}, chart.Everywhere)
	return figure.Panel().WriteFile(plot)
}

// estimate compares the experiment's trainees with the untreated rows of a file.
func estimate(ctx context.Context, dir, controlFile string) (*causal.EffectResult, error) {
	names := append([]string{"treat", "re78"}, covariates...)
	trainees, err := readArm(dir, "nsw.csv", names, 1)
	if err != nil {
		return nil, err
	}
	controls, err := readArm(dir, controlFile, names, 0)
	if err != nil {
		return nil, err
	}
	columns := make([]*table.Column, len(names))
	for j, name := range names {
		columns[j] = table.NumberColumn(name, slices.Concat(trainees[j], controls[j]))
	}
	data, err := table.New(columns...)
	if err != nil {
		return nil, err
	}
	return causal.Effect(ctx, data, nil, causal.EffectOptions{Treatment: "treat", Outcome: "re78", AdjustFor: covariates, OnTreated: true})
}

// readArm returns the named columns in the rows where the first has the given value.
func readArm(dir, file string, names []string, treatment float64) ([][]float64, error) {
	data, err := study.ReadEffects(dir, "lalonde/"+file)
	if err != nil {
		return nil, err
	}
	all, arm := make([][]float64, len(names)), make([][]float64, len(names))
	for j, name := range names {
		if data.Has(psidNames[name]) {
			name = psidNames[name]
		}
		column, err := data.Column(name)
		if err == nil {
			all[j], err = column.Numbers()
		}
		if err != nil {
			return nil, err
		}
		for i, value := range all[j] {
			if all[0][i] == treatment {
				arm[j] = append(arm[j], value)
			}
		}
	}
	return arm, nil
}
