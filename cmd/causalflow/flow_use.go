package main

import (
	"context"
	"math/rand/v2"
	"strconv"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/stat"

	"github.com/causalflow/causalflow/causal/report"
	"github.com/causalflow/causalflow/scm/density"
	"github.com/causalflow/causalflow/scm/table"
)

const (
	rowsShown   = 5
	sampleChunk = 65_536
)

// loadDensity returns a saved model and DATA.
func (a *app) loadDensity(modelPath, dataPath string) (*density.Model, *table.Table, error) {
	model, err := density.Load(modelPath)
	if err != nil {
		return nil, nil, err
	}
	data, err := a.readTable(dataPath)
	return model, data, err
}

func newFlowScoreCommand(a *app) *cobra.Command {
	var model string
	cmd := &cobra.Command{
		Use:   "score DATA --model MODEL",
		Short: "Give each row's log-density and anomaly rank",
		Long: `Score gives each row's log-density in DATA's own units, and ranks the rows from
the least likely. A row with gaps gets the density of its other values, and no rank.`,
		Example: "  causalflow flow score today.csv --model sensors.flow -o scored.csv",
		Args:    arguments("DATA"),
		RunE:    func(cmd *cobra.Command, args []string) error { return runFlowScore(cmd.Context(), a, model, args[0]) },
	}
	densityFlag(cmd, &model)
	a.plotFlag(cmd, "the spread of the scores")
	a.tableFlag(cmd, "write DATA with log_density and anomaly_rank to `FILE`")
	return cmd
}

type scoredRow struct {
	Row        int     `json:"row"`
	LogDensity float64 `json:"log_density"`
}

func runFlowScore(ctx context.Context, a *app, modelPath, dataPath string) error {
	model, data, err := a.loadDensity(modelPath, dataPath)
	if err != nil {
		return err
	}
	scores, err := model.Score(ctx, data)
	if err == nil {
		err = a.draw(func() (report.Figure, error) {
			scored, err := table.New(table.NumberColumn("log_density", scores.LogDensity))
			return report.DensityFigure(nil, scored, "scored rows"), err
		})
	}
	if err == nil && a.output != "" {
		err = table.WriteFile(a.output, scores.Table(data))
	}
	if err != nil {
		return err
	}
	if model.Bound() {
		a.warn("this kind of flow has no exact density: log_density is a lower bound")
	}
	least, ranked := make([]scoredRow, rowsShown), 0
	for i, rank := range scores.AnomalyRank {
		if rank <= rowsShown {
			least[int(rank)-1], ranked = scoredRow{i + 1, scores.LogDensity[i]}, ranked+1
		}
	}
	mean := stat.Mean(scores.LogDensity, nil)
	result := map[string]any{"rows": data.Rows(), "mean_log_density": mean, "bound": model.Bound(), "least_likely": least[:ranked]}
	return a.answer(result, func(p *page) {
		p.linef("The mean %s of %s is %s. The least likely are:", logDensityLabel(model.Bound()), count(data.Rows(), "row"), number(mean))
		p.gap()
		var rows [][]string
		for _, r := range least[:ranked] {
			rows = append(rows, append([]string{strconv.Itoa(r.Row), number(r.LogDensity)}, briefCells(data, model.Columns(), r.Row-1)...))
		}
		p.table(append([]string{"row", "log-density"}, firstColumns(model.Columns())...), rows)
		p.saved(a, "every row's score")
	})
}

func firstColumns(names []string) []string {
	const mostShown = 8
	return names[:min(len(names), mostShown)]
}

func briefCells(data *table.Table, names []string, row int) (cells []string) {
	for _, name := range firstColumns(names) {
		column, _ := data.Column(name) // The model has read it.
		cells = append(cells, brief(column.Text(row)))
	}
	return cells
}

func newFlowSampleCommand(a *app) *cobra.Command {
	var model string
	var samples int
	cmd := &cobra.Command{
		Use:     "sample --model MODEL -n N",
		Short:   "Draw new rows",
		Example: "  causalflow flow sample --model sensors.flow -n 10000 -o synthetic.csv",
		Args:    arguments(),
		RunE:    func(cmd *cobra.Command, _ []string) error { return runFlowSample(cmd.Context(), a, model, samples) },
	}
	densityFlag(cmd, &model)
	cmd.Flags().IntVarP(&samples, "samples", "n", 1000, "draw `N` rows")
	a.plotFlag(cmd, "the rows")
	a.tableFlag(cmd, "write the rows to `FILE`")
	return cmd
}

func runFlowSample(ctx context.Context, a *app, modelPath string, samples int) error {
	if samples < 1 {
		return usagef("-n must be at least 1")
	}
	model, err := density.Load(modelPath)
	if err != nil {
		return err
	}
	out, err := a.createRows()
	if err != nil {
		return err
	}
	defer out.close()
	rng, progress := rand.New(rand.NewPCG(a.seed, 0)), a.progress("Sampling")
	for done := 0; done < samples; done += sampleChunk {
		progress(done, samples)
		rows, err := model.Sample(ctx, min(sampleChunk, samples-done), rng)
		if err == nil {
			err = out.write(rows)
		}
		if err != nil {
			return err
		}
	}
	if err := a.draw(func() (report.Figure, error) { return report.DensityFigure(nil, out.first, "sampled"), nil }); err != nil {
		return err
	}
	if err := out.commit(); err != nil {
		return err
	}
	return a.answer(map[string]any{"rows": samples, "columns": model.Columns()}, func(p *page) {
		p.linef("Drew %s. The first are:", count(samples, "row"))
		p.gap()
		var rows [][]string
		for i := range min(samples, rowsShown) {
			rows = append(rows, briefCells(out.first, model.Columns(), i))
		}
		p.table(firstColumns(model.Columns()), rows)
		p.saved(a, "the rows")
	})
}

func newFlowImputeCommand(a *app) *cobra.Command {
	var model string
	var sample bool
	cmd := &cobra.Command{
		Use:   "impute DATA --model MODEL",
		Short: "Fill the gaps in a table",
		Long: `Impute fills each gap in a modelled column with its mean, or its likeliest level,
given the rest of the row. Every other cell stays as typed.`,
		Example: `  causalflow flow impute survey.csv --model survey.flow -o filled.csv
  causalflow flow impute survey.csv --model survey.flow --sample --seed 2 -o filled-2.csv`,
		Args: arguments("DATA"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return runFlowImpute(cmd.Context(), a, model, args[0], density.ImputeOptions{Sample: sample, Seed: a.seed})
		},
	}
	densityFlag(cmd, &model)
	cmd.Flags().BoolVar(&sample, "sample", false, "fill with a random draw, which keeps the spread of the data")
	a.plotFlag(cmd, "the filled columns over the observed")
	a.tableFlag(cmd, "write the filled table to `FILE`")
	return cmd
}

func runFlowImpute(ctx context.Context, a *app, modelPath, dataPath string, opts density.ImputeOptions) error {
	model, data, err := a.loadDensity(modelPath, dataPath)
	if err != nil {
		return err
	}
	filled, counts, err := model.Impute(ctx, data, opts)
	if err == nil {
		err = a.draw(func() (report.Figure, error) { return report.DensityFigure(data, filled, "filled"), nil })
	}
	if err == nil && a.output != "" {
		err = table.WriteFile(a.output, filled)
	}
	if err != nil {
		return err
	}
	byColumn, total := map[string]int{}, 0
	var rows [][]string
	for j, name := range model.Columns() {
		byColumn[name] = counts[j]
		total += counts[j]
		if counts[j] > 0 {
			rows = append(rows, []string{name, strconv.Itoa(counts[j])})
		}
	}
	return a.answer(map[string]any{"rows": data.Rows(), "filled": byColumn}, func(p *page) {
		p.linef("Filled %s in %s.", count(total, "gap"), count(data.Rows(), "row"))
		p.gap()
		if rows != nil {
			p.table([]string{"column", "filled"}, rows)
		}
		p.saved(a, "the filled table")
	})
}
