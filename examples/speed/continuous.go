package main

import (
	"context"

	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/ad"
	"github.com/causalflow/causalflow/flows/catalog"
)

// trainContinuous gives a job one trained continuous layer. A solver's work
// depends on the velocity, so zuko must be given the very same one.
func (job *flowJob) trainContinuous(ctx context.Context) error {
	job.Spec.Layers = 1
	model, err := catalog.New(job.Spec)
	if err != nil {
		return err
	}
	model.Layers.Params()[0].Freeze() // the affine layer, which zuko's CNF lacks, stays the identity
	_, err = model.Fit(ctx, job.Columns, nil, flows.Options{Epochs: 16, RawUnits: true, Tuning: flows.Tuning{Batch: job.Batch}})
	job.Params = ad.Flatten(model.Params())
	return err
}
