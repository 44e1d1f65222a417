package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/causalflow/causalflow/scm"
)

func newFitCommand(a *app) *cobra.Command {
	var flags fitFlags
	cmd := &cobra.Command{
		Use:   "fit DATA --graph GRAPH -o MODEL",
		Short: "Fit an equation to each variable of a graph, and save the model",
		Long: `Fit learns an equation for each variable of the graph from its parents, and
saves them in one model file. The file holds no rows of DATA.`,
		Example: `  causalflow fit cars.csv --graph 'weight -> mpg; year -> weight; year -> mpg' -o cars.model
  causalflow fit sales.csv --graph sales.dot --type visits=count --mechanism revenue=nsf -o sales.model
  causalflow fit sales.csv --graph sales.dot --define 'profit = revenue - cost' -o sales.model`,
		Args: arguments("DATA"),
		RunE: func(cmd *cobra.Command, args []string) error {
			model, data, err := flags.fit(cmd.Context(), a, args[0])
			if err == nil && a.output != "" {
				err = model.Save(a.output)
			}
			if err != nil {
				return err
			}
			result := describeFit(model, data.Rows())
			return a.answer(result, func(p *page) {
				result.print(p)
				p.saved(a, "the model")
			})
		},
	}
	flags.register(cmd)
	a.outputFlag(cmd, "save the model as `MODEL`")
	_ = cmd.MarkFlagRequired("graph") // It fails only for an unknown flag.
	return cmd
}

type fitResult struct {
	Rows      int           `json:"rows"`
	Variables []fitVariable `json:"variables"`
	Blocks    []fitBlock    `json:"blocks"`
}

type fitVariable struct {
	scm.Node
	Equation string `json:"mechanism"`
}

func describeFit(model *scm.Model, rows int) fitResult {
	result := fitResult{Rows: rows, Blocks: describeBlocks(model)}
	for _, n := range model.Nodes() {
		equation := n.Mechanism.String()
		if n.Formula != "" {
			equation = "= " + n.Formula
		}
		result.Variables = append(result.Variables, fitVariable{n, equation})
	}
	return result
}

func (r fitResult) print(p *page) {
	p.linef("Fitted %s to %s.", count(len(r.Variables), "variable"), count(r.Rows, "row"))
	p.gap()
	var rows [][]string
	for _, v := range r.Variables {
		rows = append(rows, []string{v.Name, string(v.Type), strings.Join(v.Parents, ", "), v.Equation})
	}
	p.table([]string{"variable", "type", "parents", "mechanism"}, rows)
	r.printConfounding(p)
}
