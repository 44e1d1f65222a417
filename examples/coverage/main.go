// Command coverage counts how often the intervals of causal.Effect hold the
// truth in simulated data, and compares their width with the least possible.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"regexp"

	"gonum.org/v1/gonum/stat"

	"github.com/causalflow/causalflow/causal"
	"github.com/causalflow/causalflow/examples/internal/study"
	"github.com/causalflow/causalflow/internal/parallel"
	"github.com/causalflow/causalflow/scm/dag"
)

type settings struct {
	sets, rows int
	only       string
	seed       uint64
}

func main() {
	var s settings
	flag.IntVar(&s.sets, "sets", 200, "data sets for each design")
	flag.IntVar(&s.rows, "rows", 1000, "rows in each data set")
	flag.StringVar(&s.only, "only", "", "run only the designs whose name matches this `pattern`")
	flag.Uint64Var(&s.seed, "seed", 1, "seed of the simulations")
	study.Main(s.run)
}

func (s *settings) run(ctx context.Context, out io.Writer) error {
	wanted, err := regexp.Compile(s.only)
	if err != nil {
		return err
	}
	results := study.NewTable("Design", "Quantity", "Covered", "Bias / SD", "Width / own", "Width / oracle")
	for _, d := range designs() {
		if !wanted.MatchString(d.name) {
			continue
		}
		trials, err := s.repeat(ctx, d)
		if err != nil {
			return fmt.Errorf("%s: %w", d.name, err)
		}
		for k, q := range d.quantities {
			results.Add(append([]any{d.name, q.name}, score(trials[k], q.truth)...)...)
		}
	}
	results.Print(out)
	return nil
}

// A trial is one quantity in one data set.
type trial struct {
	causal.Estimate
	oracle float64
}

// repeat returns trials[quantity][set].
func (s *settings) repeat(ctx context.Context, d design) ([][]trial, error) {
	graph, err := dag.Parse(d.graph)
	if err != nil {
		return nil, err
	}
	trials := make([][]trial, len(d.quantities))
	for k := range trials {
		trials[k] = make([]trial, s.sets)
	}
	d.options.Treatment, d.options.Outcome = "t", "y"
	return trials, parallel.For(ctx, s.sets, func(set int) error {
		rows := d.simulate(s.rows, rand.New(rand.NewPCG(s.seed, uint64(set))))
		data, err := rows.table()
		if err != nil {
			return err
		}
		result, err := causal.Effect(ctx, data, graph, d.options)
		if err != nil {
			return err
		}
		for k, q := range d.quantities {
			trials[k][set] = trial{q.read(result), math.NaN()}
			if q.oracle != nil {
				trials[k][set].oracle = q.oracle(rows)
			}
		}
		return nil
	})
}

// score compares the mean width with that of an exact 95% interval around our
// own estimate, and around the oracle's.
func score(trials []trial, truth float64) []any {
	var covered, width float64
	var values, oracles []float64
	for _, t := range trials {
		if t.Low <= truth && truth <= t.High {
			covered++
		}
		width += (t.High - t.Low) / float64(len(trials))
		values, oracles = append(values, t.Value), append(oracles, t.oracle)
	}
	relative := func(estimates []float64) string {
		if math.IsNaN(estimates[0]) {
			return ""
		}
		return fmt.Sprintf("%.2f", width/(2*1.96*stat.StdDev(estimates, nil)))
	}
	mean, sd := stat.MeanStdDev(values, nil)
	return []any{study.Percent(covered, float64(len(trials))), fmt.Sprintf("%+.2f", (mean-truth)/sd), relative(values), relative(oracles)}
}
