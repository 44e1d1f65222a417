package main

import (
	"context"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/causalflow/causalflow/causal/report"
	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/catalog"
	"github.com/causalflow/causalflow/internal/suggest"
	"github.com/causalflow/causalflow/scm/density"
)

const plottedSamples = 10_000

type flowFitFlags struct {
	density.Options
	types []string
}

func newFlowFitCommand(a *app) *cobra.Command {
	var f flowFitFlags
	cmd := &cobra.Command{
		Use:   "fit DATA --kind KIND -o MODEL",
		Short: "Fit a flow to a table's columns, and save the model",
		Long: `Fit trains a flow on the columns of DATA, leaving out ids, free text and
constants. It stops when held-out rows no longer gain, unless --epochs is given.
"causalflow flow list" shows the kinds and their default sizes.`,
		Example: `  causalflow flow fit sensors.csv -o sensors.flow
  causalflow flow fit sensors.csv --kind maf --layers 5 --hidden 64,64 --epochs 20 -o sensors.flow`,
		Args: arguments("DATA"),
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd.Context(), a, args[0]) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.Spec.Kind, "kind", density.DefaultKind, "the `KIND` of flow")
	flags.IntVar(&f.Spec.Layers, "layers", 0, "use `N` layers")
	flags.IntSliceVar(&f.Spec.Hidden, "hidden", nil, "the `WIDTHS` of each network's hidden layers, such as 64,64")
	flags.IntVar(&f.Spec.Bins, "bins", 0, "use `N` bins in each spline")
	flags.StringVar(&f.Spec.Base, "base", "", "the `NOISE`: normal, laplace, logistic, student-t or uniform")
	flags.IntVar(&f.Training.Batch, "batch", 0, "use `N` rows in each step")
	flags.IntVar(&f.Training.Epochs, "epochs", 0, "make exactly `N` passes over all rows")
	flags.StringSliceVar(&f.Columns, "columns", nil, "model only these `COLUMNS`, such as a,b")
	flags.StringVar(&f.Intervened, "intervened", "", "leave out rows in which this `COLUMN` names a variable that an experiment set")
	typeFlag(cmd, &f.types)
	_ = cmd.RegisterFlagCompletionFunc("kind", cobra.FixedCompletions(kindNames(), cobra.ShellCompDirectiveNoFileComp))
	a.plotFlag(cmd, "rows of the model over those of DATA")
	a.outputFlag(cmd, "save the model as `MODEL`")
	return cmd
}

func kindNames() (names []string) {
	for _, kind := range catalog.Kinds() {
		names = append(names, kind.Name)
	}
	return names
}

type flowFitResult struct {
	Rows    int          `json:"rows"`
	Columns []string     `json:"columns"`
	Flow    catalog.Spec `json:"flow"`
	Steps   int          `json:"steps"`
	// LogDensity is the mean over the held-out rows or, with --epochs, the training rows.
	LogDensity float64 `json:"log_density"`
	Bound      bool    `json:"bound"`
}

func (f *flowFitFlags) run(ctx context.Context, a *app, path string) (err error) {
	if !slices.Contains(kindNames(), f.Spec.Kind) {
		return usagef("no kind of flow %q: %s", f.Spec.Kind, suggest.Remedy(f.Spec.Kind, kindNames()))
	}
	if f.Types, err = parseTypes(f.types); err != nil {
		return err
	}
	data, err := a.readTable(path)
	if err != nil {
		return err
	}
	progress := a.progress("Training steps")
	f.Training.Seed, f.Training.Progress = a.seed, func(r flows.Report) { progress(r.Steps, r.Total) }
	model, err := density.Fit(ctx, data, f.Options)
	if err == nil {
		err = a.draw(func() (report.Figure, error) {
			drawn, err := model.Sample(ctx, plottedSamples, rand.New(rand.NewPCG(a.seed, 0)))
			if err != nil {
				return report.Figure{}, err
			}
			return report.DensityFigure(data, drawn, "model"), nil
		})
	}
	if err == nil && a.output != "" {
		err = model.Save(a.output)
	}
	if err != nil {
		return err
	}
	a.warn(model.Warnings()...)
	r := flowFitResult{data.Rows(), model.Columns(), model.Spec(), model.Report().Steps, -model.Report().Loss, model.Bound()}
	return a.answer(r, func(p *page) {
		p.linef("Fitted %s to %s of %s in %s.", r.Flow.Kind, count(r.Rows, "row"), strings.Join(r.Columns, ", "), count(r.Steps, "step"))
		judged := "held-out"
		if f.Training.Epochs > 0 {
			judged = "training"
		}
		p.linef("The mean %s of the %s rows is %s.", logDensityLabel(r.Bound), judged, number(r.LogDensity))
		p.saved(a, "the model")
	})
}
