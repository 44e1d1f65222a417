// Command confounding measures effects and counterfactuals under a hidden cause, against known truth.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/causalflow/causalflow/examples/internal/study"
	"github.com/causalflow/causalflow/internal/parallel"
)

type settings struct {
	rows, experiment, samples, models int
	only, blockFlow, plot             string
	seed                              uint64
}

func main() {
	var s settings
	flag.IntVar(&s.rows, "rows", 4000, "observed rows in a sample")
	flag.IntVar(&s.experiment, "experiment", 100, "rows in an experiment")
	flag.IntVar(&s.samples, "samples", 25, "samples of each design")
	flag.IntVar(&s.models, "models", 2, "how many of them also get adjustment and a whole model")
	flag.StringVar(&s.only, "only", "", "run only the designs whose names contain this")
	flag.StringVar(&s.blockFlow, "block-flow", "", "the kind of flow that joins the noises")
	flag.StringVar(&s.plot, "plot", "", "draw each sample's error in this `file`")
	flag.Uint64Var(&s.seed, "seed", 1, "the seed of the first sample")
	study.Main(s.run)
}

func (s *settings) run(ctx context.Context, out io.Writer) error {
	var drawn figure
	routes := study.NewTable("design", "adjustment", "effect", "covers", "intervene", "counterfactual", "covers", "rows")
	err := s.each(ctx, slices.Concat(instruments(), frontDoors()), 0, func(d design, t trials) {
		drawn.add(d.name, t)
		routes.Add(d.name, t.error(adjustment), t.error(effect), t.coverage(effect), t.error(intervention),
			t.error(counterfactual), t.coverage(counterfactual), t.error(rowByRow))
	})
	if err != nil {
		return err
	}
	routes.Print(out)
	joint := study.NewTable("design", "adjustment", "experiment alone", "effect", "covers", "ratio", "intervene", "counterfactual", "rows")
	err = s.each(ctx, experiments(), s.experiment, func(d design, t trials) {
		drawn.add(d.name, t)
		joint.Add(d.name, t.error(adjustment), t.error(alone), t.error(effect), t.coverage(effect), fmt.Sprintf("%.2f", t.rms(effect)/t.rms(alone)),
			t.error(intervention), t.error(counterfactual), t.error(rowByRow))
	})
	joint.Print(out)
	if err != nil || s.plot == "" {
		return err
	}
	return drawn.save(s.plot)
}

func (s *settings) each(ctx context.Context, designs []design, experiment int, report func(design, trials)) error {
	for _, d := range designs {
		if !strings.Contains(d.name, s.only) {
			continue
		}
		truth, err := d.effect()
		if err != nil {
			return err
		}
		t := make(trials, s.samples)
		if err := parallel.For(ctx, len(t), func(k int) (err error) {
			t[k], err = s.try(ctx, d, truth, experiment, k)
			return err
		}); err != nil {
			return fmt.Errorf("%s: %w", d.name, err)
		}
		report(d, t)
	}
	return nil
}

// trials hold, for each sample, the score of each method that gave an answer.
type trials []map[method]score

func (t trials) scores(m method) (scores []score) {
	for _, trial := range t {
		if s, answered := trial[m]; answered {
			scores = append(scores, s)
		}
	}
	return scores
}

func (t trials) rms(m method) float64 {
	scores, squares := t.scores(m), 0.0
	for _, s := range scores {
		squares += s.miss * s.miss
	}
	return math.Sqrt(squares / float64(len(scores)))
}

func (t trials) error(m method) string {
	if t.scores(m) == nil {
		return "-"
	}
	return study.Percent(t.rms(m), 1)
}

func (t trials) coverage(m method) string {
	scores := t.scores(m)
	missed := slices.DeleteFunc(slices.Clone(scores), func(s score) bool { return s.covers })
	return study.Percent(float64(len(scores)-len(missed)), float64(len(scores)))
}
