package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/causalflow/causalflow/scm"
	"github.com/causalflow/causalflow/scm/dag"
	"github.com/causalflow/causalflow/scm/mechanism"
	"github.com/causalflow/causalflow/scm/table"
)

// fitFlags are the flags of every command that fits a model.
type fitFlags struct {
	graph, intervened, weights     string
	mechanisms, types, definitions []string
	vectors                        []string
	blockFlow                      string
	bestGuess                      bool
}

func (f *fitFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.graph, "graph", "", "the causal `GRAPH`: a file, or text such as 'z -> x; x -> y'")
	flags.StringArrayVar(&f.mechanisms, "mechanism", nil, "`FAMILY` of equation for all variables, or y=FAMILY for one: auto, linear, smooth, maf, nsf")
	typeFlag(cmd, &f.types)
	flags.StringArrayVar(&f.definitions, "define", nil, "a variable that follows exactly from others, as `'NAME = FORMULA'`")
	flags.StringArrayVar(&f.vectors, "vector", nil, "a variable of the graph that is made of several columns, as `NAME=A,B,C`")
	flags.StringVar(&f.blockFlow, "block-flow", "", "`KIND` of flow for a vector or for noises joined by <->: any of 'flow list', or gaussian (default "+scm.DefaultBlockFlow+")")
	flags.StringVar(&f.intervened, "intervened", "", "`COLUMN` that names the variable an experiment set in each row")
	flags.StringVar(&f.weights, "weights", "", "`COLUMN` of sampling weights")
	flags.BoolVar(&f.bestGuess, "best-guess", false, "direct the graph's undecided edges as discovery guessed")
}

func (f *fitFlags) loadGraph() (*dag.Graph, error) {
	graph, err := dag.Load(f.graph)
	if err == nil && f.bestGuess {
		graph = graph.BestGuess()
	}
	return graph, err
}

func (f *fitFlags) options(a *app) (opts scm.Options, err error) {
	opts = scm.Options{
		Families: map[string]mechanism.Family{},
		Vectors:  map[string][]string{}, BlockFlow: f.blockFlow,
		Intervened: f.intervened, Weights: f.weights, Seed: a.seed, Progress: a.progress("Fitting"),
	}
	for _, text := range f.mechanisms {
		name, value, named := cutAssignment(text)
		family, err := mechanism.ParseFamily(value)
		switch {
		case err != nil:
			return opts, usageError{err}
		case named:
			opts.Families[name] = family
		default:
			opts.Family = family
		}
	}
	if opts.Types, err = parseTypes(f.types); err != nil {
		return opts, err
	}
	for _, text := range f.vectors {
		name, list, named := cutAssignment(text)
		if !named || opts.Vectors[name] != nil {
			return opts, usagef("--vector %s: write NAME=A,B,C once for each vector, such as position=x,y,z", text)
		}
		for column := range strings.SplitSeq(list, ",") {
			opts.Vectors[name] = append(opts.Vectors[name], strings.TrimSpace(column))
		}
	}
	for _, text := range f.definitions {
		name, formula, named := cutAssignment(text)
		if !named {
			return opts, usagef("--define %s: write NAME = FORMULA, such as 'profit = revenue - cost'", text)
		}
		node, err := scm.Define(name, formula)
		if err != nil {
			return opts, err
		}
		opts.Known = append(opts.Known, node)
	}
	return opts, nil
}

func typeFlag(cmd *cobra.Command, types *[]string) {
	cmd.Flags().StringArrayVar(types, "type", nil, "`NAME=TYPE`: continuous, positive, bounded:LOW,HIGH, zero-inflated, count, binary, ordinal[:A,B,C], unordered")
}

func parseTypes(texts []string) (map[string]mechanism.Type, error) {
	types := map[string]mechanism.Type{}
	for _, text := range texts {
		kind, list, _ := strings.Cut(text, ":") // The levels of an order may hold "=", as in "<=50".
		name, value, named := cutAssignment(kind)
		if !named { // Then the colon was part of the name.
			name, value, named = cutAssignment(text)
		} else if list != "" {
			value += ":" + list
		}
		if !named {
			return nil, usagef("--type %s: write NAME=TYPE, such as visits=count", text)
		}
		types[name] = mechanism.Type(value)
	}
	return types, nil
}

// cutAssignment splits at the last "=", since a name may hold one. Without one, all is value.
func cutAssignment(text string) (name, value string, named bool) {
	at := strings.LastIndex(text, "=")
	return strings.Trim(text[:max(at, 0)], ` "`), strings.TrimSpace(text[at+1:]), at > 0
}

// fit reads DATA and fits the model that the flags describe.
func (f *fitFlags) fit(ctx context.Context, a *app, path string) (*scm.Model, *table.Table, error) {
	opts, err := f.options(a)
	if err != nil {
		return nil, nil, err
	}
	graph, err := f.loadGraph()
	if err != nil {
		return nil, nil, err
	}
	data, err := a.readTable(path)
	if err != nil {
		return nil, nil, err
	}
	model, err := scm.Fit(ctx, data, graph, opts)
	if err != nil {
		return nil, nil, err
	}
	a.warn(model.Warnings()...)
	return model, data, nil
}

func (a *app) readTable(path string) (*table.Table, error) {
	data, err := table.ReadFile(path)
	if err == nil {
		a.warn(data.Warnings()...)
	}
	return data, err
}

// modelFlags are for a command that either loads a model or fits one.
type modelFlags struct {
	fitFlags
	model string
}

func (f *modelFlags) register(cmd *cobra.Command) {
	f.fitFlags.register(cmd)
	cmd.Flags().StringVar(&f.model, "model", "", "a `MODEL` file saved by fit")
	cmd.MarkFlagsOneRequired("model", "graph")
	for _, fitting := range []string{"graph", "mechanism", "type", "define", "vector", "block-flow", "best-guess", "weights"} {
		cmd.MarkFlagsMutuallyExclusive("model", fitting)
	}
}

// load returns the model and the whole of DATA.
func (f *modelFlags) load(ctx context.Context, a *app, path string) (*scm.Model, *table.Table, error) {
	if f.model == "" {
		return f.fit(ctx, a, path)
	}
	model, err := scm.Load(f.model)
	if err != nil {
		return nil, nil, err
	}
	data, err := a.readTable(path)
	return model, data, err
}
