package flows

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/causalflow/causalflow/flows/ad"
	"github.com/causalflow/causalflow/internal/parallel"
)

const (
	mostShares = 16   // each holds a gradient of its own
	adaptRows  = 2048 // shown to an Adapter
)

// step moves the parameters by one batch. The batch is cut into shares by its
// size alone, and their gradients are added in order.
func (r *run) step(ctx context.Context) error {
	batch := r.data.next()
	tiles := (len(batch) + tileRows - 1) / tileRows
	shares := min(tiles, mostShares)
	for len(r.tapes) < shares {
		t := ad.NewTape(ad.Float32)
		t.TrackParams, t.Training = true, true
		r.tapes = append(r.tapes, t)
	}
	err := parallel.For(ctx, shares, func(share int) error {
		t := r.tapes[share]
		t.Reset()
		t.Seed(r.options.Seed, uint64(1+r.report.Steps*mostShares+share))
		worker := r.workers.Get().(*ad.Tape)
		defer r.workers.Put(worker)
		for i := share; i < tiles; i += shares {
			worker.NestIn(t)
			if err := r.differentiate(worker, batch[i*tileRows:min((i+1)*tileRows, len(batch))]); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil {
		err = r.adam.Step(r.stepSize(), r.tapes[:shares]...)
	}
	if err == nil && r.AfterStep != nil {
		r.AfterStep()
	}
	return err
}

// differentiate adds some rows' part of a batch's gradient to the tape.
func (r *run) differentiate(t *ad.Tape, rows []int) error {
	loss, err := r.Loss(r.data.load(t, rows))
	if err != nil {
		return err
	}
	if r.options.Penalty != nil {
		t.Penalize(r.options.Penalty(t))
	}
	if penalty := t.Penalty(); penalty != nil {
		loss = loss.Add(penalty)
	}
	total := r.data.weigh(loss, rows).Scale(1 / float64(r.data.size))
	if notFinite(total.Values()[0]) {
		return ad.ErrNotFinite
	}
	return t.Backward(total)
}

// judge returns the mean loss of the monitored rows.
func (r *run) judge(ctx context.Context) (float64, error) {
	if err := r.adapt(Checkpoint); err != nil {
		return 0, err
	}
	rows := r.data.monitored
	totals := make([]float64, (len(rows)+tileRows-1)/tileRows)
	err := onTiles(ctx, ad.Float32, len(rows), tileRows, func(t *ad.Tape, from, to int) error {
		loss, err := r.Loss(r.data.load(t, rows[from:to]))
		if err == nil {
			totals[from/tileRows] = r.data.weigh(loss, rows[from:to]).Values()[0]
		}
		return err
	})
	mean := floats.Sum(totals) / r.data.weightOf(rows)
	if err == nil && notFinite(mean) {
		err = ad.ErrNotFinite
	}
	return mean, err
}

func (r *run) adapt(phase Phase) error {
	if r.Adapt == nil {
		return nil
	}
	sample := r.data.training[:min(len(r.data.training), adaptRows)]
	return onTiles(context.Background(), ad.Float64, 1, 1, func(t *ad.Tape, _, _ int) error {
		return r.Adapt(phase, r.data.load(t, sample))
	})
}
