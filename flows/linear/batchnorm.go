package linear

import (
	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/ad"
)

// NewBatchNorm returns layers that standardise each channel, and then give it a
// learned centre and scale (Dinh and others, 2017). A training step uses the
// moments of the rows at hand. All else uses those stored at the last
// checkpoint, so that a row's density never depends on other rows.
//
// It suits Flow.Fit. Variational inference trains the inverse, which has no
// batch to standardise: use an ActNorm there.
func NewBatchNorm(channels int) flows.Chain {
	stored := NewActNorm(channels)
	stored.centre.Freeze()
	stored.logSpread.Freeze()
	return flows.Chain{batchMoments{stored}, struct{ flows.Bijector }{NewActNorm(channels)}} // the second must not adapt
}

type batchMoments struct{ *ActNorm }

// fewestValues is the least that a channel needs for moments of its own. The end of a batch may have fewer.
const fewestValues = 16

func (b batchMoments) Forward(x, _ *ad.Tensor) (y, logDet *ad.Tensor, err error) {
	if channels := b.centre.Len(); x.Tape().Training && x.Len() >= fewestValues*channels {
		centre, logSpread := moments(x, channels)
		return standardise(x, centre, logSpread)
	}
	return b.ActNorm.Forward(x, nil)
}

func (b batchMoments) Adapt(_ flows.Phase, x, _ *ad.Tensor) error {
	b.measure(x)
	return nil
}
