package main

import (
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/causalflow/causalflow/flows/catalog"
)

func newFlowCommand(a *app) *cobra.Command {
	return group("flow", "Model a table's joint density with any flow of the catalogue",
		newFlowListCommand(a), newFlowFitCommand(a), newFlowScoreCommand(a), newFlowSampleCommand(a), newFlowImputeCommand(a))
}

type listedKind struct {
	Name    string `json:"name"`
	Family  string `json:"family"`
	Summary string `json:"summary"`
	Layers  int    `json:"layers,omitempty"`
	Hidden  []int  `json:"hidden,omitempty"`
	Bins    int    `json:"bins,omitempty"`
}

func newFlowListCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "list",
		Short:   "List the kinds of flow, with their default sizes",
		Example: "  causalflow flow list",
		Args:    arguments(),
		RunE: func(*cobra.Command, []string) error {
			var kinds []listedKind
			var rows [][]string
			for _, k := range catalog.Kinds() {
				kinds = append(kinds, listedKind{k.Name, k.Family, k.Summary, k.Defaults.Layers, k.Defaults.Hidden, k.Defaults.Bins})
				rows = append(rows, []string{k.Name, k.Family, sizes(k.Defaults.Layers), sizes(k.Defaults.Hidden...), sizes(k.Defaults.Bins), k.Summary})
			}
			return a.answer(map[string]any{"kinds": kinds}, func(p *page) {
				p.table([]string{"kind", "family", "layers", "hidden", "bins", ""}, rows)
			})
		},
	}
}

// sizes words a flow's sizes as the flags take them, where zero is one that it does not have.
func sizes(values ...int) string {
	var words []string
	for _, value := range values {
		if value > 0 {
			words = append(words, strconv.Itoa(value))
		}
	}
	return strings.Join(words, ",")
}

// densityFlag gives a command the required flag --model.
func densityFlag(cmd *cobra.Command, path *string) {
	cmd.Flags().StringVar(path, "model", "", "a `MODEL` file saved by flow fit")
	_ = cmd.MarkFlagRequired("model") // It fails only for an unknown flag.
}

// logDensityLabel keeps a bound from passing for a density.
func logDensityLabel(bound bool) string {
	if bound {
		return "lower bound on the log-density"
	}
	return "log-density"
}
