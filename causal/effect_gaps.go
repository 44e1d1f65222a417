package causal

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/causalflow/causalflow/scm/mechanism"
)

// throughGaps runs the estimator on a study whose gaps are filled.
func (s *study) throughGaps(ctx context.Context, estimate estimator) (*Findings, error) {
	for _, c := range slices.Concat(s.covariates, s.instruments, s.mediators, []mechanism.Column{s.treatment, s.outcome}) {
		if slices.ContainsFunc(c.Data, math.IsNaN) {
			return nil, errors.New("missing values cannot be used")
		}
	}
	if s.OutcomeLevel != "" {
		s = s.atLevel(s.OutcomeLevel)
	}
	return estimate(ctx, s)
}
