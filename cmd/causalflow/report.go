package main

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"github.com/causalflow/causalflow/causal/report"
	"github.com/causalflow/causalflow/discovery"
	"github.com/causalflow/causalflow/scm/table"
)

type reportFlags struct {
	fit      fitFlags
	discover discoverFlags
	query    queryFlags
}

func newReportCommand(a *app) *cobra.Command {
	var flags reportFlags
	cmd := &cobra.Command{
		Use:   "report DATA [--graph GRAPH] [--do INTERVENTION] -o FILE.html",
		Short: "Write the whole analysis as one self-contained page",
		Long: `Report discovers the graph unless one is given, fits and checks a model, and
estimates the strongest effects. With --do it adds each row's counterfactual.
The page loads nothing from outside. It plots a sample of DATA's rows.`,
		Example: `  causalflow report cars.csv -o cars.html
  causalflow report cars.csv --tiers 'year, origin; weight, horsepower; mpg' --do 'weight*=0.9' -o cars.html
  causalflow report cars.csv --graph cars.dot --do 'weight*=0.9' -o cars.html`,
		Args: arguments("DATA"),
		RunE: func(cmd *cobra.Command, args []string) error { return flags.run(cmd.Context(), a, args[0]) },
	}
	flags.fit.register(cmd)
	flags.discover.registerKnowledge(cmd)
	flags.query.register(cmd)
	for _, searching := range []string{"columns", "exclude", "forbid", "require", "tiers"} {
		cmd.MarkFlagsMutuallyExclusive("graph", searching)
	}
	a.outputFlag(cmd, "write the page to `FILE.html`")
	_ = cmd.MarkFlagRequired("output") // It fails only for an unknown flag.
	return cmd
}

func (f *reportFlags) options(a *app) (opts report.Options, err error) {
	if extension := strings.ToLower(filepath.Ext(a.output)); !a.outputIsStdout() && !slices.Contains([]string{".html", ".htm"}, extension) {
		return opts, usagef("the report is a web page; end the name after -o in .html")
	}
	opts.Command = shellquote.Join(append([]string{"causalflow"}, os.Args[1:]...)...)
	if opts.Fit, err = f.fit.options(a); err != nil {
		return opts, err
	}
	if f.fit.graph != "" {
		opts.Graph, err = f.fit.loadGraph()
		return opts, err
	}
	f.discover.opts.Intervened, f.discover.opts.MaxRows = f.fit.intervened, discovery.DefaultMaxRows
	if f.fit.weights != "" {
		f.discover.opts.Exclude = append(f.discover.opts.Exclude, f.fit.weights)
	}
	opts.Discovery, err = f.discover.options(a)
	return opts, err
}

func (f *reportFlags) run(ctx context.Context, a *app, path string) error {
	opts, err := f.options(a)
	if err != nil {
		return err
	}
	data, hash, err := readAndHash(path)
	if err != nil {
		return err
	}
	a.warn(data.Warnings()...)
	opts.DataHash = hash
	r, err := report.New(ctx, data, opts)
	if err != nil {
		return err
	}
	query, err := f.query.query(a, r.Model, data.Names())
	if err == nil && len(query.Do)+len(query.Where) > 0 {
		err = r.Intervene(ctx, query)
	}
	if err == nil {
		err = r.WriteFile(ctx, a.output)
	}
	if err != nil {
		return err
	}
	a.warn(r.Warnings()...)
	result := map[string]any{"findings": r.Findings(), "assumptions": r.Assumptions(), "graph": r.Model.Graph().String(), "sha256": hash}
	return a.answer(result, func(p *page) {
		for _, finding := range r.Findings() {
			p.linef("%s", finding)
		}
		p.saved(a, "the report, with what it assumes,")
	})
}

// readAndHash hashes the bytes as it reads them, since standard input passes only once.
func readAndHash(path string) (*table.Table, string, error) {
	in, name := os.Stdin, "standard input"
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, "", err
		}
		defer file.Close()
		in, name = file, path
	}
	hash := sha256.New()
	data, err := table.Read(io.TeeReader(in, hash), name)
	return data, hex.EncodeToString(hash.Sum(nil)), err
}
