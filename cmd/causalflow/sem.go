package main

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/causalflow/causalflow/causal/report"
	"github.com/causalflow/causalflow/scm/linear"
	"github.com/causalflow/causalflow/scm/table"
)

type semFlags struct {
	graph         string
	options       linear.Options
	skipLinearity bool
}

type semResult struct {
	*linear.Result
	Modifications []linear.Modification  `json:"modification_indices"`
	Linearity     []linear.LinearityTest `json:"linearity"`
}

func newSEMCommand(a *app) *cobra.Command {
	var flags semFlags
	cmd := &cobra.Command{
		Use:   "sem DATA --graph GRAPH",
		Short: "Fit a linear structural equation model, written as for lavaan",
		Long: `Sem fits a linear model, with any latent variables, by maximum likelihood. It
gives estimates, standard errors, fit indices and modification indices, and
tests each equation among observed variables for linearity.

GRAPH is lavaan syntax (~, =~, ~~, ~ 1, := and ==) or any other graph. Rows with
missing cells count for the cells that they have.`,
		Example: `  causalflow sem survey.csv --graph 'm ~ a*x; y ~ b*m + x; indirect := a*b'
  causalflow sem tests.csv --graph 'verbal =~ v1 + v2 + v3; grade ~ verbal' -o tests.model
  causalflow counterfactual tests.csv --model tests.model --do 'verbal+=1'`,
		Args: arguments("DATA"),
		RunE: func(cmd *cobra.Command, args []string) error { return flags.run(cmd.Context(), a, args[0]) },
	}
	cmd.Flags().StringVar(&flags.graph, "graph", "", "the model as a `GRAPH`: a file, or text such as 'f =~ a + b + c; y ~ f'")
	cmd.Flags().BoolVar(&flags.options.Listwise, "listwise", false, "leave out every row with a missing cell, as lavaan does by default")
	cmd.Flags().BoolVar(&flags.skipLinearity, "skip-linearity", false, "do not test the equations against flows")
	a.plotFlag(cmd, "the path diagram")
	a.outputFlag(cmd, "save the `MODEL`; a name that ends in .csv, .tsv, .xlsx or .parquet gets the estimates instead")
	_ = cmd.MarkFlagRequired("graph") // It fails only for an unknown flag.
	return cmd
}

func (f *semFlags) run(ctx context.Context, a *app, path string) error {
	spec, err := linear.Load(f.graph)
	if err != nil {
		return err
	}
	data, err := a.readTable(path)
	if err != nil {
		return err
	}
	a.progress("Fitting")(0, 0)
	result, err := f.analyse(ctx, data, spec, a.seed)
	if err == nil {
		err = a.draw(func() (report.Figure, error) { return report.PathFigure(ctx, result.Result) })
	}
	if err != nil {
		return err
	}
	a.warn(result.Warnings...)
	saved, err := result.save(ctx, a)
	if err != nil {
		return err
	}
	return a.answer(result, func(p *page) {
		result.print(p)
		p.saved(a, saved)
	})
}

func (f *semFlags) analyse(ctx context.Context, data *table.Table, spec *linear.Spec, seed uint64) (r semResult, err error) {
	if r.Result, err = linear.Fit(ctx, data, spec, f.options); err != nil {
		return r, err
	}
	r.Modifications, err = r.Result.Modifications(ctx)
	if err != nil || f.skipLinearity {
		return r, err
	}
	r.Linearity, err = r.Result.Linearity(ctx, seed)
	return r, err
}

// save writes what -o asks for, and says what that is.
func (r semResult) save(ctx context.Context, a *app) (string, error) {
	extension := strings.ToLower(filepath.Ext(a.output))
	if a.outputIsStdout() || slices.Contains([]string{".csv", ".tsv", ".xlsx", ".parquet"}, extension) {
		return "the estimates", table.WriteFile(a.output, r.Table())
	}
	if a.output == "" {
		return "the model for counterfactual and intervene", nil
	}
	model, err := r.Model(ctx)
	if err != nil {
		return "", err
	}
	return "the model", model.Save(a.output)
}
