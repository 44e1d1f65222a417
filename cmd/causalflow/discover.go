package main

import (
	"context"
	"encoding/csv"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/causalflow/causalflow/causal/report"
	"github.com/causalflow/causalflow/discovery"
	"github.com/causalflow/causalflow/scm/dag"
	"github.com/causalflow/causalflow/scm/table"
)

func newDiscoverCommand(a *app) *cobra.Command {
	var flags discoverFlags
	cmd := &cobra.Command{
		Use:   "discover DATA",
		Short: "Find which columns cause which",
		Long: `Discover finds which columns are direct causes of which, and says how sure it is
of each edge. Where the data cannot tell the direction, the edge is undecided and
carries the best guess. It assumes no cycles and no hidden common causes.`,
		Example: `  causalflow discover cars.csv --columns weight,mpg
  causalflow discover cars.csv --tiers 'year, origin; weight, horsepower; mpg' -o cars.dot
  causalflow discover cells.csv --intervened target --forbid 'Akt -> PKA' --bootstrap 50`,
		Args: arguments("DATA"),
		RunE: func(cmd *cobra.Command, args []string) error {
			opts, err := flags.options(a)
			if err == nil && a.output != "" {
				_, err = dag.FormatOf(a.output) // before the long work
			}
			if err != nil {
				return err
			}
			data, err := a.readTable(args[0])
			if err != nil {
				return err
			}
			found, err := flags.discover(cmd.Context(), data, opts)
			if err == nil {
				err = a.draw(func() (report.Figure, error) { return drawDiscovery(cmd.Context(), data, found, opts) })
			}
			if err == nil && a.output != "" {
				err = found.WriteFile(a.output)
			}
			if err != nil {
				return err
			}
			a.warn(found.Warnings...)
			return a.answer(found, func(p *page) {
				p.discovered(found)
				p.saved(a, "the graph")
			})
		},
	}
	flags.register(cmd)
	a.plotFlag(cmd, "the graph or, for two columns, both directions' fits")
	a.outputFlag(cmd, "save the graph as `GRAPH`: .dot, .mmd, .csv, .json or .txt")
	return cmd
}

func drawDiscovery(ctx context.Context, data *table.Table, found *discovery.Result, opts discovery.Options) (report.Figure, error) {
	if len(found.Nodes) != 2 || !data.Has(found.Nodes[0]) || !data.Has(found.Nodes[1]) { // a group is no column
		return report.GraphFigure(ctx, found)
	}
	pair, err := discovery.Pair(ctx, data, found.Nodes[0], found.Nodes[1], opts)
	if err != nil {
		return report.Figure{}, err
	}
	return report.PairFigure(pair), nil
}

type discoverFlags struct {
	opts                   discovery.Options
	family                 string
	forbid, require, tiers []string
	between, and           []string
}

// registerKnowledge adds the flags for what the analyst knows.
func (f *discoverFlags) registerKnowledge(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringSliceVar(&f.opts.Columns, "columns", nil, "use only these `COLUMNS`")
	flags.StringSliceVar(&f.opts.Exclude, "exclude", nil, "leave out these `COLUMNS`")
	flags.StringArrayVar(&f.forbid, "forbid", nil, "edges that cannot exist, as a `GRAPH`; a -- b forbids both directions")
	flags.StringArrayVar(&f.require, "require", nil, "edges that do exist, as a `GRAPH`; a <-> b declares a hidden common cause")
	flags.StringArrayVar(&f.tiers, "tiers", nil, "`GROUPS` of columns from the earliest to the latest, such as 'a,b; c; d'")
}

func (f *discoverFlags) register(cmd *cobra.Command) {
	f.registerKnowledge(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.family, "family", "auto", "the `FAMILY` of equations: "+strings.Join(discovery.Families(), ", "))
	flags.StringVar(&f.opts.Intervened, "intervened", "", "the `COLUMN` that names the variable that an experiment set in each row")
	flags.IntVar(&f.opts.Bootstrap, "bootstrap", 0, "search `N` more times on random halves of the rows, for each edge's frequency")
	flags.IntVar(&f.opts.MaxRows, "max-rows", discovery.DefaultMaxRows, "use a random `N` rows of a longer table")
	flags.StringSliceVar(&f.between, "between", nil, "test these `COLUMNS`, as one variable, against those of --and")
	flags.StringSliceVar(&f.and, "and", nil, "the `COLUMNS` on the other side of --between")
	cmd.MarkFlagsRequiredTogether("between", "and")
	for _, other := range []string{"columns", "exclude", "bootstrap"} {
		cmd.MarkFlagsMutuallyExclusive("between", other)
	}
	// It fails only for an unknown flag.
	_ = cmd.RegisterFlagCompletionFunc("family", cobra.FixedCompletions(discovery.Families(), cobra.ShellCompDirectiveNoFileComp))
}

func (f *discoverFlags) options(a *app) (opts discovery.Options, err error) {
	opts = f.opts
	opts.Seed, opts.Progress = a.seed, a.progress("Searching")
	if opts.Family, err = discovery.ParseFamily(f.family); err != nil {
		return opts, usagef("--family: %w", err)
	}
	if opts.Bootstrap < 0 || opts.MaxRows < discovery.MinRows {
		return opts, usagef("--bootstrap must be at least 0, and --max-rows at least %d", discovery.MinRows)
	}
	if opts.Tiers, err = parseTiers(strings.Join(f.tiers, ";")); err != nil {
		return opts, usagef("--tiers: %w", err)
	}
	if opts.Forbid, err = loadEdges(f.forbid); err != nil {
		return opts, fmt.Errorf("--forbid: %w", err)
	}
	if opts.Require, err = loadEdges(f.require); err != nil {
		return opts, fmt.Errorf("--require: %w", err)
	}
	return opts, nil
}

// discover answers for two groups in the form of a graph, with a node for each.
func (f *discoverFlags) discover(ctx context.Context, data *table.Table, opts discovery.Options) (*discovery.Result, error) {
	if len(f.between)+len(f.and) == 0 {
		return discovery.Graph(ctx, data, opts)
	}
	pair, err := discovery.Groups(ctx, data, f.between, f.and, opts)
	if err != nil {
		return nil, err
	}
	r := &discovery.Result{Nodes: []string{pair.Forward.Cause, pair.Forward.Effect}, Rows: pair.Rows, Warnings: pair.Warnings}
	var edges []dag.Edge
	if pair.Verdict != discovery.Independent {
		r.Edges, edges = []discovery.Edge{pair.Edge}, []dag.Edge{pair.Edge.InGraph()}
	}
	r.Graph, err = dag.New(r.Nodes, edges)
	return r, err
}

func loadEdges(graphs []string) (all []dag.Edge, err error) {
	for _, graph := range graphs {
		edges, err := dag.LoadEdges(graph)
		if err != nil {
			return nil, err
		}
		all = append(all, edges...)
	}
	return all, nil
}

// parseTiers reads CSV in which a semicolon outside quotes ends a line.
func parseTiers(text string) ([][]string, error) {
	parts := strings.Split(text, `"`)
	for k := 0; k < len(parts); k += 2 {
		parts[k] = strings.ReplaceAll(parts[k], ";", "\n")
	}
	reader := csv.NewReader(strings.NewReader(strings.TrimSpace(strings.Join(parts, `"`))))
	reader.FieldsPerRecord, reader.TrimLeadingSpace = -1, true
	return reader.ReadAll()
}
