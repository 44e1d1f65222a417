package flows

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync"

	"github.com/causalflow/causalflow/flows/ad"
)

// An Objective is a loss to be averaged over rows. Fit makes one from a flow's
// likelihood; variational inference and regression can make their own.
type Objective struct {
	// Params holds all the state that the loss depends on.
	Params []*ad.Param

	// Rows is the length of each column. A loss that draws its own noise from
	// the tape needs no columns, and Rows is then the number of draws in a pass.
	Rows    int
	Columns [][]float64

	// Loss is given some rows as a tensor, with a row for each of Columns, and
	// returns one value for each. It is called from several goroutines at once.
	Loss func(rows *ad.Tensor) (*ad.Tensor, error)

	// Adapt and AfterStep, if set, are called as those of an Adapter and a Stepper are.
	Adapt     func(phase Phase, rows *ad.Tensor) error
	AfterStep func()
}

// ErrDiverged reports training that kept failing however small its steps became.
var ErrDiverged = errors.New("training diverged")

const (
	longestGradient = 10
	mostFailures    = 3    // steps in a row, before going back
	mostRecoveries  = 8    // each of which quarters the learning rate
	leastGain       = 1e-3 // of the loss, to count as progress
	setback         = 5    // a rise in the loss, for each column, that counts as divergence
)

// Minimize trains the objective's parameters with Adam, in float32. The result
// depends on the seed and never on the number of threads. After an error the
// parameters are the best that it had found.
func Minimize(ctx context.Context, objective Objective, options Options) (Report, error) {
	options.Tuning = options.or(defaultTuning)
	if err := errors.Join(options.check(objective.Rows), checkColumns("column", objective.Columns, objective.Rows)); err != nil {
		return Report{}, err
	}
	data, err := newBatches(objective, options)
	if err != nil {
		return Report{}, err
	}
	r := &run{Objective: objective, options: options, data: data, rate: options.LearningRate}
	r.workers.New = func() any { return ad.NewTape(ad.Float32) }
	if err := r.start(ctx); err != nil {
		return Report{}, err
	}
	defer func() { ad.Restore(r.Params, r.kept) }()
	for r.report.Steps < r.limit() && r.stale < options.Patience {
		if err := r.round(ctx); err != nil {
			return r.report, err
		}
	}
	r.report.Exhausted = options.Epochs == 0 && r.stale < options.Patience
	return r.report, nil
}

// A run is the state of one training.
type run struct {
	Objective
	options Options
	data    *batches
	tapes   []*ad.Tape // hold the gradient of each share of a batch
	workers sync.Pool  // of the tapes that compute them
	adam    *ad.Adam
	rate    float64

	kept   []float64 // the parameters that report.Loss belongs to
	report Report
	bar    float64 // the loss at the last real gain
	stale  int     // checkpoints since then
}

func (r *run) start(ctx context.Context) error {
	err := r.adapt(Start)
	if err == nil {
		r.report.Loss, err = r.judge(ctx)
	}
	if err != nil {
		return fmt.Errorf("at the start of training: %w", err)
	}
	r.report.Total = r.options.Epochs * r.data.perPass()
	r.kept, r.bar = ad.Flatten(r.Params), r.report.Loss
	r.resetOptimiser()
	return nil
}

func (r *run) resetOptimiser() {
	r.adam = ad.NewAdam(r.Params)
	r.adam.MaxNorm, r.adam.WeightDecay = longestGradient, r.options.WeightDecay
}

func (r *run) limit() int {
	if r.options.Epochs > 0 {
		return r.report.Total
	}
	return r.options.MaxSteps
}

// round trains up to the next checkpoint, and recovers if that goes wrong.
func (r *run) round(ctx context.Context) error {
	err := r.descend(ctx, min(r.report.Steps+min(max(r.data.perPass(), 16), 256), r.limit()))
	if err == nil {
		err = r.checkpoint(ctx)
	}
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil && (r.report.Recoveries == mostRecoveries || r.report.Steps == r.report.Total):
		return fmt.Errorf("%w (%w); try a smaller learning rate, or look for extreme values in the data", ErrDiverged, err)
	case err != nil:
		r.report.Recoveries++
		r.rate /= 4
		ad.Restore(r.Params, r.kept)
		r.resetOptimiser()
	}
	if r.options.Progress != nil {
		r.options.Progress(r.report)
	}
	return nil
}

// descend takes steps up to the given count. It passes over a batch that fails, unless several do in a row.
func (r *run) descend(ctx context.Context, until int) error {
	for failures := 0; r.report.Steps < until; {
		err := r.step(ctx)
		r.report.Steps++
		failures++
		if err == nil {
			failures = 0
		}
		if failures == mostFailures || ctx.Err() != nil {
			return err
		}
	}
	return nil
}

// stepSize falls along half a cosine when the number of steps is known.
func (r *run) stepSize() float64 {
	if r.report.Total > 0 {
		return r.rate * (1 + math.Cos(math.Pi*float64(r.report.Steps)/float64(r.report.Total))) / 2
	}
	return r.rate
}

// checkpoint judges the moving average of the parameters, and keeps it if it
// deserves that. The learning rate halves after each quarter of the patience.
func (r *run) checkpoint(ctx context.Context) error {
	r.adam.SwapAverage()
	defer r.adam.SwapAverage()
	loss, err := r.judge(ctx)
	if err != nil {
		return err
	}
	fixed := r.options.Epochs > 0
	if loss > r.report.Loss+setback*float64(max(len(r.Columns), 1)) {
		return fmt.Errorf("the loss rose from %.4g to %.4g", r.report.Loss, loss)
	}
	if loss < r.report.Loss || fixed {
		r.kept, r.report.Loss = ad.Flatten(r.Params), loss
	}
	r.stale++
	if loss < r.bar-leastGain || fixed {
		r.bar, r.stale = loss, 0
	} else if r.stale%max(r.options.Patience/4, 1) == 0 {
		r.rate /= 2
	}
	return nil
}
