// Command counterfactuals measures the error of counterfactuals whose true
// values are known, beside DoWhy-GCM, zuko and least squares.
package main

import (
	"context"
	"flag"
	"io"
	"os"
	"path/filepath"

	"github.com/causalflow/causalflow/examples/internal/study"
)

type settings struct {
	data, python, work, plot string
	rows, seeds              int
}

func main() {
	var s settings
	study.DataFlag(&s.data)
	flag.StringVar(&s.python, "python", "", "the `path` of a Python that has dowhy and zuko, to run them on the fresh models")
	flag.StringVar(&s.work, "work", "", "a `folder` in which to keep the fresh samples and the peers' answers for the next run")
	flag.StringVar(&s.plot, "plot", "", "draw the benchmark's errors in `file`, .svg or .png")
	flag.IntVar(&s.rows, "rows", 2500, "the training rows of each simulation")
	flag.IntVar(&s.seeds, "seeds", 3, "the samples of each fresh model; the linear models get ten in all")
	study.Main(s.run)
}

func (s *settings) run(ctx context.Context, out io.Writer) error {
	if s.work == "" {
		work, err := os.MkdirTemp("", "counterfactuals")
		if err != nil {
			return err
		}
		defer os.RemoveAll(work)
		s.work = work
	}
	if s.data != "" {
		if err := benchmark(ctx, out, filepath.Join(s.data, "data", "counterfactuals"), s.plot); err != nil {
			return err
		}
		if err := infantHealth(ctx, out, filepath.Join(s.data, "data", "effects", "ihdp")); err != nil {
			return err
		}
	}
	if err := s.fresh(ctx, out); err != nil {
		return err
	}
	return s.linear(ctx, out)
}
