package flows

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/causalflow/causalflow/flows/ad"
)

// Tuning holds the settings of training that suit one kind of flow better than
// another. A zero means the default.
type Tuning struct {
	// LearningRate is Adam's first step size. The default is 0.005.
	LearningRate float64

	// Batch is the number of rows in a step. The default is 256.
	Batch int

	// Patience is the number of checkpoints without gain after which training
	// stops. The default is 20. A checkpoint comes after each pass over the
	// rows, but no sooner than 16 steps and no later than 256.
	Patience int

	// MaxSteps ends training that has not stopped by itself. The default is 50,000.
	MaxSteps int

	// WeightDecay shrinks the parameters by this share of the learning rate each step.
	WeightDecay float64
}

var defaultTuning = Tuning{LearningRate: 0.005, Batch: 256, Patience: 20, MaxSteps: 50_000}

func (t Tuning) or(other Tuning) Tuning {
	return Tuning{
		LearningRate: cmp.Or(t.LearningRate, other.LearningRate),
		Batch:        cmp.Or(t.Batch, other.Batch),
		Patience:     cmp.Or(t.Patience, other.Patience),
		MaxSteps:     cmp.Or(t.MaxSteps, other.MaxSteps),
		WeightDecay:  cmp.Or(t.WeightDecay, other.WeightDecay),
	}
}

// Options control training. By default it holds out 15% of the rows (at most
// 10,000), stops when their loss no longer falls, and keeps the best parameters.
type Options struct {
	Tuning

	// Epochs, if positive, asks for exactly that many passes over all the rows instead.
	Epochs int

	// Weights, if set, gives each row's importance.
	Weights []float64

	// Seed fixes the held-out rows, the order of the batches and any noise.
	Seed uint64

	// RawUnits keeps a flow's first Fit from standardising the columns.
	RawUnits bool

	// Penalty, if set, returns a 1×1 term to add to the mean loss in training.
	// It is called from several goroutines at once.
	Penalty func(t *ad.Tape) *ad.Tensor

	// Progress, if set, is called at each checkpoint.
	Progress func(Report)
}

// A Report tells how far training has come.
type Report struct {
	// Steps counts the batches so far, out of Total; that is zero under early stopping.
	Steps, Total int

	// Loss is the mean loss of the parameters kept, on the held-out rows or,
	// given Epochs, on a sample of the training rows. For Fit it is the
	// negative log-density in the data's own units.
	Loss float64

	// Recoveries counts the times that training diverged, and went back to the
	// parameters kept with a smaller learning rate.
	Recoveries int

	// Exhausted is true if MaxSteps ended training.
	Exhausted bool
}

const mostEpochs = 1_000_000

func (o Options) check(rows int) error {
	if min(o.Batch, o.Patience, o.MaxSteps, o.Epochs) < 0 || !(min(o.LearningRate, o.WeightDecay) >= 0) {
		return errors.New("the training options must not be negative")
	}
	if o.Epochs > mostEpochs {
		return fmt.Errorf("%d epochs are over the limit of %d", o.Epochs, mostEpochs)
	}
	if o.Weights == nil {
		return nil
	}
	if len(o.Weights) != rows {
		return fmt.Errorf("there are %d weights for %d rows", len(o.Weights), rows)
	}
	if i := slices.IndexFunc(o.Weights, func(w float64) bool { return w < 0 || notFinite(w) }); i >= 0 {
		return fmt.Errorf("row %d has the weight %v; a weight must be finite and not negative", i+1, o.Weights[i])
	}
	return nil
}
