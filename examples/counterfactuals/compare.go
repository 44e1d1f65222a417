package main

import (
	"context"
	_ "embed"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/causalflow/causalflow/examples/internal/study"
	"github.com/causalflow/causalflow/internal/chart"
	"github.com/causalflow/causalflow/scm/mechanism"
	"github.com/causalflow/causalflow/scm/table"
)

//go:embed peers.py
var peersScript string

var (
	// The default comes last.
	families = []mechanism.Family{mechanism.Linear, mechanism.MAF, mechanism.NSF, mechanism.Smooth, mechanism.Auto}
	methods  = []string{"DoWhy-GCM", "zuko MAF", "zuko NSF", "linear", "maf", "nsf", "smooth", "default"}
	peers    = []string{"dowhy_gcm", "zuko_maf", "zuko_nsf"}
)

// A comparison is a table of errors: the peers', then those of each family.
type comparison struct {
	study.Table
	ratios []float64
}

func newComparison() *comparison {
	header := []any{"Model"}
	for _, method := range methods {
		header = append(header, method)
	}
	return &comparison{Table: study.NewTable(append(header, "Default / best peer")...)}
}

// add takes the errors of the peers, which may be none, and of the families.
func (c *comparison) add(name string, theirs, ours []float64) {
	cells, ratio := []any{name}, "-"
	if theirs == nil {
		cells = append(cells, "-", "-", "-")
	} else {
		c.ratios = append(c.ratios, ours[len(ours)-1]/floats.Min(theirs))
		ratio = fmt.Sprintf("%.2f", c.ratios[len(c.ratios)-1])
	}
	for _, e := range slices.Concat(theirs, ours) {
		cells = append(cells, fmt.Sprintf("%.4f", e))
	}
	c.Add(append(cells, ratio)...)
}

func (c *comparison) print(out io.Writer, title string) {
	fmt.Fprintf(out, "## %s\n\n", title)
	c.Print(out)
	if c.ratios != nil {
		printRatios(out, c.ratios)
	}
}

func printRatios(out io.Writer, ratios []float64) {
	fmt.Fprintf(out, "Geometric mean of the ratio: %.2f. Largest: %.2f.\n\n", stat.GeometricMean(ratios, nil), floats.Max(ratios))
}

func (p *problem) errors(ctx context.Context) (errs []float64, err error) {
	errs = make([]float64, len(families))
	for k, family := range families {
		if errs[k], err = p.errorOf(ctx, family); err != nil {
			return nil, err
		}
	}
	return errs, nil
}

// benchmark compares on the published problems, which come with the peers' errors.
func benchmark(ctx context.Context, out io.Writer, dir, plot string) error {
	published, err := table.ReadFile(filepath.Join(dir, "peers.csv"))
	if err != nil {
		return err
	}
	c := newComparison()
	var panels []chart.Panel
	for row := range published.Rows() {
		name := published.Columns()[0].Text(row)
		p, err := readProblem(filepath.Join(dir, name))
		if err != nil {
			return err
		}
		ours, err := p.errors(ctx)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		var theirs []float64
		for _, peer := range peers {
			theirs = append(theirs, study.Numbers(published, peer)[row])
		}
		c.add(name, theirs, ours)
		panels = append(panels, drawErrors(name, slices.Concat(theirs, ours)))
	}
	c.print(out, "The benchmark")
	if plot == "" {
		return nil
	}
	return chart.Grid(3, panels...).WriteFile(plot)
}

func drawErrors(name string, errs []float64) chart.Panel {
	c := chart.New(name, "error, in standard deviations", "")
	for k, e := range errs {
		ink := chart.Blue
		if k < len(peers) {
			ink = chart.Grey
		}
		c.Bar(-float64(k), 0.7, e, ink)
	}
	c.Rows(methods)
	return c.Panel()
}

// fresh compares on samples of this study's own models.
func (s *settings) fresh(ctx context.Context, out io.Writer) error {
	c := newComparison()
	for _, m := range freshModels {
		theirs, ours := make([]float64, len(peers)), make([]float64, len(families))
		for seed := range s.seeds {
			p, err := simulateProblem(ctx, m.model, s.rows, uint64(seed))
			if err != nil {
				return err
			}
			errs, err := p.errors(ctx)
			if err != nil {
				return fmt.Errorf("%s: %w", m.name, err)
			}
			floats.AddScaled(ours, 1/float64(s.seeds), errs)
			if s.python == "" {
				theirs = nil
				continue
			}
			if errs, err = s.peerErrors(ctx, p, filepath.Join(s.work, fmt.Sprintf("%s-%d-%d", m.name, s.rows, seed))); err != nil {
				return err
			}
			floats.AddScaled(theirs, 1/float64(s.seeds), errs)
		}
		c.add(m.name, theirs, ours)
	}
	c.print(out, "Fresh models")
	return nil
}

// peerErrors has the peers answer in dir, unless an earlier run left their answers there.
func (s *settings) peerErrors(ctx context.Context, p *problem, dir string) (errs []float64, err error) {
	if _, err := os.Stat(filepath.Join(dir, peers[len(peers)-1]+".csv")); err != nil {
		if err := p.write(dir); err != nil {
			return nil, err
		}
		if output, err := exec.CommandContext(ctx, s.python, "-c", peersScript, dir).CombinedOutput(); err != nil {
			return nil, fmt.Errorf("running DoWhy-GCM and zuko with %s: %w\n%s", s.python, err, output)
		}
	}
	for _, peer := range peers {
		answers, err := table.ReadFile(filepath.Join(dir, peer+".csv"))
		if err != nil {
			return nil, err
		}
		errs = append(errs, p.score(answers))
	}
	return errs, nil
}
