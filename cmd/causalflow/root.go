package main

import (
	"io"
	"runtime/debug"

	"github.com/spf13/cobra"
)

const defaultSeed = 1

// An app holds what every command shares.
type app struct {
	stdout, stderr io.Writer

	json   bool
	seed   uint64
	plot   string // --plot, on the commands that call plotFlag
	output string // -o, on the commands that call outputFlag

	warnings []string
	bar      progressBar
}

func newRootCommand(a *app) *cobra.Command {
	root := &cobra.Command{
		Use:   "causalflow",
		Short: "Causal discovery, interventions and counterfactuals from a table",
		Long: `Causalflow answers causal questions about a table: what causes what, what
happens if something is changed, and what would have happened to each row.

DATA is a CSV, TSV, whitespace-separated, Parquet or xlsx file, or - for
standard input. GRAPH is a file or the text itself, such as 'z -> x; x -> y'.`,
		Example: `  causalflow demo
  causalflow discover cars.csv
  causalflow counterfactual cars.csv --graph 'weight -> mpg' --do 'weight*=0.9'`,
		Version:           version(),
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: func(*cobra.Command, []string) error { return a.checkFlags() },
	}
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print the answer as one JSON object")
	root.PersistentFlags().Uint64Var(&a.seed, "seed", defaultSeed, "seed `N` for random draws")

	root.AddCommand(
		newDemoCommand(a),
		newDiscoverCommand(a),
		newFitCommand(a),
		newCounterfactualCommand(a),
		newInterveneCommand(a),
		newEffectCommand(a),
		newExplainCommand(a),
		newCheckCommand(a),
		newSEMCommand(a),
		newReportCommand(a),
		newFlowCommand(a),
	)
	return root
}

// version is the module's version as the Go tool recorded it.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
