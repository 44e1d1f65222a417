package flows

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/causalflow/causalflow/flows/ad"
)

const (
	fewestRows   = 10
	heldOutShare = 0.15
	mostHeldOut  = 10_000
	mostSampled  = 512 // training rows that are monitored when none is held out
)

// batches deal out the numbers of the training rows, in a new order on each pass.
type batches struct {
	columns   [][]float64
	weights   []float64 // of mean one, or nil
	training  []int
	monitored []int // judged at checkpoints
	size      int
	dealt     int
	rng       *rand.Rand
}

func newBatches(objective Objective, options Options) (*batches, error) {
	b := &batches{columns: objective.Columns, weights: slices.Clone(options.Weights), rng: rand.New(rand.NewPCG(options.Seed, 0))}
	rows := slices.DeleteFunc(b.rng.Perm(max(objective.Rows, 0)), func(i int) bool { return b.weights != nil && b.weights[i] == 0 })
	if len(rows) < fewestRows {
		return nil, fmt.Errorf("%d rows are too few to train on; at least %d are needed", len(rows), fewestRows)
	}
	floats.Scale(float64(len(rows))/floats.Sum(b.weights), b.weights)
	if options.Epochs > 0 {
		b.monitored, b.training = slices.Clone(rows[:min(len(rows), mostSampled)]), rows
	} else {
		held := min(int(heldOutShare*float64(len(rows))), mostHeldOut)
		b.monitored, b.training = rows[:held], rows[held:]
	}
	b.size = min(options.Batch, len(b.training))
	return b, nil
}

func (b *batches) perPass() int { return (len(b.training) + b.size - 1) / b.size }

func (b *batches) next() []int {
	if b.dealt == len(b.training) {
		b.rng.Shuffle(b.dealt, func(i, j int) { b.training[i], b.training[j] = b.training[j], b.training[i] })
		b.dealt = 0
	}
	batch := b.training[b.dealt:min(b.dealt+b.size, len(b.training))]
	b.dealt += len(batch)
	return batch
}

func (b *batches) load(t *ad.Tape, rows []int) *ad.Tensor { return gather(t, rows, b.columns...) }

// weigh returns the weighted sum of the rows' losses.
func (b *batches) weigh(loss *ad.Tensor, rows []int) *ad.Tensor {
	if b.weights != nil {
		loss = loss.Mul(gather(loss.Tape(), rows, b.weights))
	}
	return loss.Sum()
}

func (b *batches) weightOf(rows []int) float64 {
	if b.weights == nil {
		return float64(len(rows))
	}
	var total float64
	for _, i := range rows {
		total += b.weights[i]
	}
	return total
}

func gather(t *ad.Tape, rows []int, columns ...[]float64) *ad.Tensor {
	values := t.Floats(len(columns) * len(rows))
	for j, column := range columns {
		for k, i := range rows {
			values[j*len(rows)+k] = column[i]
		}
	}
	return t.New(len(columns), len(rows), values)
}
