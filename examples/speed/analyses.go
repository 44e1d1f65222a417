package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/causalflow/causalflow/causal"
	"github.com/causalflow/causalflow/discovery"
	"github.com/causalflow/causalflow/examples/internal/study"
	"github.com/causalflow/causalflow/scm"
	"github.com/causalflow/causalflow/scm/linear"
	"github.com/causalflow/causalflow/scm/table"
)

const pathModel = "b ~ a; c ~ a + b; d ~ b; y ~ c + d"

// An analysis is one job through the API and the command line. The peers know it by its key.
type analysis struct {
	key, name, file, line string
	call                  func(ctx context.Context, data *table.Table) error
}

var analyses = []analysis{
	{"answer", "Fit and answer, 5 × 2,500", "five", "counterfactual five.csv --graph five.edges.csv --do a=0.5 -o out.csv", func(ctx context.Context, data *table.Table) error {
		model, err := scm.Fit(ctx, data, five().Graph(), scm.Options{})
		if err == nil {
			_, err = causal.Counterfactual(ctx, model, data, causal.Set("a", 0.5))
		}
		return err
	}},
	{"effect", "An effect with its interval, 1,000 rows", "treated", "effect treated.csv --graph treated.edges.csv --treatment t --outcome y", func(ctx context.Context, data *table.Table) error {
		_, err := causal.Effect(ctx, data, treated(3).Graph(), causal.EffectOptions{Treatment: "t", Outcome: "y"})
		return err
	}},
	{"pair", "The direction of a pair, 1,000 rows", "pair", "discover pair.csv --columns a,b", func(ctx context.Context, data *table.Table) error {
		_, err := discovery.Pair(ctx, data, "a", "b", discovery.Options{})
		return err
	}},
	{"graph", "A graph, 20 × 1,000", "twenty", "discover twenty.csv", func(ctx context.Context, data *table.Table) error {
		_, err := discovery.Graph(ctx, data, discovery.Options{})
		return err
	}},
	{"sem", "A path model, 5 × 2,500", "five", "sem five.csv --skip-linearity --graph '" + pathModel + "'", func(ctx context.Context, data *table.Table) error {
		spec, err := linear.Parse(pathModel)
		if err == nil {
			_, err = linear.Fit(ctx, data, spec, linear.Options{})
		}
		return err
	}},
}

func (b *bench) timeAnalyses(ctx context.Context, out io.Writer) error {
	err := errors.Join(b.saveModel("five", five(), 2500), b.saveModel("pair", five(), 1000), b.saveModel("treated", treated(3), 1000), b.saveRandom("twenty", 20, 1000))
	if err != nil {
		return err
	}
	theirs, err := b.timeAnalysisPeers(ctx)
	if err != nil {
		return err
	}
	results := study.NewTable("Seconds", "API, one core", "Command, all cores", "Peer", "Peer, one core", "Peer / API", "Peer / command")
	for _, a := range analyses {
		data, err := table.ReadFile(b.path(a.file + ".csv"))
		if err != nil {
			return err
		}
		cores := runtime.GOMAXPROCS(1)
		api, err := fastest(func() error { return a.call(ctx, data) })
		if runtime.GOMAXPROCS(cores); err != nil {
			return err
		}
		command, err := b.best(ctx, a.line)
		if err != nil {
			return err
		}
		if len(theirs[a.key]) == 0 {
			results.Add(a.name, figure(api), figure(command.seconds), "-", "-", "-", "-")
		}
		for _, peer := range slices.Sorted(maps.Keys(theirs[a.key])) {
			seconds := theirs[a.key][peer]
			results.Add(a.name, figure(api), figure(command.seconds), peer, figure(seconds), figure(seconds/api), figure(seconds/command.seconds))
		}
	}
	results.Print(out)
	return nil
}

// timeAnalysisPeers returns seconds by analysis and peer.
func (b *bench) timeAnalysisPeers(ctx context.Context) (map[string]map[string]float64, error) {
	seconds := map[string]map[string]float64{}
	if b.peers == "" {
		return seconds, nil
	}
	scripts := filepath.Join(b.checkout, "examples", "speed", "peers")
	for _, args := range [][]string{
		{b.peer("python"), "-B", filepath.Join(scripts, "analyses.py")},
		{b.peer("Rscript"), filepath.Join(scripts, "sem.R"), pathModel},
	} {
		command := exec.CommandContext(ctx, args[0], args[1:]...)
		command.Dir, command.Stderr = b.folder, os.Stderr
		// The peers fit and answer exactly as they do in the study of accuracy.
		command.Env = append(os.Environ(), "PYTHONPATH="+filepath.Join(b.checkout, "examples", "counterfactuals"), "OMP_NUM_THREADS=1", "MKL_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1")
		output, err := command.Output()
		if err == nil {
			err = json.Unmarshal(output, &seconds)
		}
		if err != nil {
			return nil, fmt.Errorf("timing the peers with %s: %w", args[0], err)
		}
	}
	return seconds, nil
}
