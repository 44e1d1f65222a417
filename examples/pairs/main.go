// Pairs measures how often discovery finds the direction of a pair, on the
// public suites and on fresh simulations, and whether its confidence holds.
package main

import (
	"context"
	"flag"
	"io"

	"github.com/causalflow/causalflow/discovery"
	"github.com/causalflow/causalflow/examples/internal/study"
	"github.com/causalflow/causalflow/internal/parallel"
	"github.com/causalflow/causalflow/scm/table"
)

type settings struct {
	data, family string
	most, trials int
	seed         uint64
}

func main() {
	var s settings
	study.DataFlag(&s.data)
	flag.StringVar(&s.family, "family", "auto", "the family of equations")
	flag.IntVar(&s.most, "most", 200, "the most pairs to take from a suite")
	flag.IntVar(&s.trials, "trials", 180, "the pairs to simulate for each row of the tables")
	flag.Uint64Var(&s.seed, "seed", 1, "the seed of the simulations")
	study.Main(s.run)
}

func (s *settings) run(ctx context.Context, out io.Writer) error {
	if s.data != "" {
		if err := s.suites(ctx, out); err != nil {
			return err
		}
	}
	return s.simulations(ctx, out)
}

// A trial is a pair whose first column, x, is the cause if either is.
type trial struct {
	data   *table.Table
	weight float64
	result *discovery.PairResult
}

func newTrial(cause, effect []float64, weight float64) (trial, error) {
	data, err := table.New(table.NumberColumn("x", cause), table.NumberColumn("y", effect))
	return trial{data: data, weight: weight}, err
}

// try makes and tests the given number of trials.
func (s *settings) try(ctx context.Context, count int, draw func(k int) (trial, error)) ([]trial, error) {
	family, err := discovery.ParseFamily(s.family)
	if err != nil {
		return nil, err
	}
	trials := make([]trial, count)
	return trials, parallel.For(ctx, count, func(k int) (err error) {
		if trials[k], err = draw(k); err == nil {
			trials[k].result, err = discovery.Pair(ctx, trials[k].data, "x", "y", discovery.Options{Family: family})
		}
		return err
	})
}

// A score sums the weights of trials.
type score struct{ all, right, related, decided, decidedRight, confidence float64 }

func scoreOf(trials []trial) (s score) {
	for _, t := range trials {
		r, right := t.result, 0.0
		if r.Edge.From == "x" {
			right = t.weight
		}
		s.all, s.right, s.confidence = s.all+t.weight, s.right+right, s.confidence+t.weight*r.Edge.Confidence
		if r.Verdict != discovery.Independent {
			s.related += t.weight
		}
		if r.Verdict == discovery.Decided {
			s.decided, s.decidedRight = s.decided+t.weight, s.decidedRight+right
		}
	}
	return s
}

func accuracyTable(subject string) study.Table {
	return study.NewTable(subject, "Pairs", "Right, forced choice", "Decided", "Right when decided")
}

func addAccuracy(t study.Table, name string, trials []trial) {
	s := scoreOf(trials)
	t.Add(name, len(trials), study.Percent(s.right, s.all), study.Percent(s.decided, s.all), study.Percent(s.decidedRight, s.decided))
}
