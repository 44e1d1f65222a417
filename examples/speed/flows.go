package main

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/ad"
	"github.com/causalflow/causalflow/flows/catalog"
	"github.com/causalflow/causalflow/internal/suggest"
)

//go:embed peers/flows.py
var flowPeers string

// A flowJob is one flow with its data. The peers read it as JSON.
type flowJob struct {
	Spec    catalog.Spec `json:"spec"`
	Batch   int          `json:"batch"`
	Columns [][]float64  `json:"columns"`
	Params  []float64    `json:"params"` // nil for an untrained flow
	size    string
}

var flowSizes = map[string]struct{ dim, hidden, layers, batch int }{
	"one-layer": {8, 64, 1, 256}, "small": {2, 32, 3, 128}, "medium": {8, 64, 5, 256}, "large": {43, 256, 5, 512},
}

// Training is in float32 for all; the number after the other tasks is their precision.
var flowTasks = []string{"train", "density32", "sample32", "density64", "sample64"}

// flowRates holds rows a second, by task.
type flowRates map[string]float64

// timeFlows prints a Markdown table of rates on one core, and our ratio to the faster peer.
func timeFlows(ctx context.Context, python, kinds, sizes string) error {
	jobs, err := flowJobs(ctx, kinds, sizes)
	if err != nil {
		return err
	}
	peers, err := timeFlowPeers(ctx, python, jobs)
	if err != nil {
		return err
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	fmt.Print("Thousands of rows a second on one core.\n\n")
	fmt.Print("| Flow | Size | Task | causalflow | FlowJAX | zuko | Ratio |\n|---|---|---|--:|--:|--:|--:|\n")
	for i, job := range jobs {
		ours, err := job.time(ctx)
		if err != nil {
			return fmt.Errorf("%s, %s: %w", job.Spec.Kind, job.size, err)
		}
		for _, task := range flowTasks {
			flowJAX, zuko := peers[i]["flowjax"][task], peers[i]["zuko"][task]
			fmt.Printf("| %s | %s | %s | %s | %s | %s | %s |\n", job.Spec.Kind, job.size, task,
				figure(ours[task]/1000), figure(flowJAX/1000), figure(zuko/1000), figure(ours[task]/max(flowJAX, zuko)))
		}
	}
	return nil
}

// figure gives a measurement at least three digits, and a dash if there was none.
func figure(v float64) string {
	if v == 0 || math.IsInf(v, 0) {
		return "-"
	}
	return fmt.Sprintf("%.*f", max(0, 2-int(math.Floor(math.Log10(v)))), v)
}

func flowJobs(ctx context.Context, kinds, sizes string) ([]flowJob, error) {
	names := strings.Split(kinds, ",")
	if kinds == "all" {
		names = nil
		for _, kind := range catalog.Kinds() {
			names = append(names, kind.Name)
		}
	}
	var jobs []flowJob
	for size := range strings.SplitSeq(sizes, ",") {
		s, ok := flowSizes[size]
		if !ok {
			return nil, fmt.Errorf("there is no size %q; %s", size, suggest.Remedy(size, slices.Sorted(maps.Keys(flowSizes))))
		}
		columns := curvedColumns(s.dim, 16*s.batch)
		for _, name := range names {
			model, err := catalog.New(catalog.Spec{Kind: name, Dim: s.dim, Layers: s.layers, Hidden: []int{s.hidden, s.hidden}, Bins: 8})
			if err != nil {
				return nil, err
			}
			job := flowJob{Spec: model.Spec, Batch: s.batch, Columns: columns, size: size}
			if name == "cnf" {
				if err := job.trainContinuous(ctx); err != nil {
					return nil, err
				}
			}
			jobs = append(jobs, job)
		}
	}
	return jobs, nil
}

// curvedColumns makes each column a noisy sine of the one before.
func curvedColumns(dim, rows int) [][]float64 {
	rng, columns := rand.New(rand.NewPCG(1, 2)), make([][]float64, dim)
	for range rows {
		var value float64
		for j := range columns {
			value = math.Sin(2*value) + 0.7*rng.NormFloat64()
			columns[j] = append(columns[j], value)
		}
	}
	return columns
}

// timeFlowPeers returns each job's rates by peer.
func timeFlowPeers(ctx context.Context, python string, jobs []flowJob) ([]map[string]flowRates, error) {
	rates := make([]map[string]flowRates, len(jobs))
	if python == "" {
		return rates, nil
	}
	input, err := json.Marshal(jobs)
	if err != nil {
		return nil, err
	}
	command := exec.CommandContext(ctx, python, "-c", flowPeers)
	command.Stdin, command.Stderr = bytes.NewReader(input), os.Stderr
	output, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("timing FlowJAX and zuko with %s: %w", python, err)
	}
	err = json.Unmarshal(output, &rates)
	return rates, err
}

// time goes through the public API, so its checks, shuffling and checkpoints all count.
func (job flowJob) time(ctx context.Context) (flowRates, error) {
	model, err := catalog.New(job.Spec)
	if err != nil {
		return nil, err
	}
	if job.Params != nil {
		ad.Restore(model.Params(), job.Params)
	}
	const epochs = 4
	rates, rng := flowRates{}, rand.New(rand.NewPCG(3, 4))
	measure := func(task string, rows int, call func() error) {
		var spent time.Duration
		for calls := 0; err == nil && (calls < 2 || spent < 150*time.Millisecond); calls++ {
			start := time.Now()
			err = call()
			took := time.Since(start)
			spent, rates[task] = spent+took, max(rates[task], float64(rows)/took.Seconds())
		}
	}
	measure("train", epochs*len(job.Columns[0]), func() error {
		_, err := model.Fit(ctx, job.Columns, nil, flows.Options{Epochs: epochs, Tuning: flows.Tuning{Batch: job.Batch, LearningRate: 1e-3}})
		return err
	})
	for _, rows := range []int{job.Batch, len(job.Columns[0])} { // the better counts, as for the peers
		var x [][]float64
		for _, column := range job.Columns {
			x = append(x, column[:rows])
		}
		for bits, precision := range map[string]ad.Precision{"32": ad.Float32, "64": ad.Float64} {
			model.Precision = precision
			measure("density"+bits, rows, func() error {
				_, err := model.LogDensity(ctx, x, nil)
				return err
			})
			measure("sample"+bits, rows, func() error {
				_, err := model.Sample(ctx, rows, nil, rng)
				return err
			})
		}
	}
	return rates, err
}
