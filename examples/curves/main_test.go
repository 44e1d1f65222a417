package main

import (
	"io"
	"path/filepath"
	"testing"

	"github.com/causalflow/causalflow/examples/internal/study"
)

func TestTheFittedCurvesFollowTheTrueOnes(t *testing.T) {
	curves, err := trace(t.Context(), 800)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range curves {
		if miss := study.RMSE(c.answers[1], c.answers[0]); miss > 0.4 {
			t.Errorf("%s under do(%s) is off by %v", c.outcome, c.cause, miss)
		}
	}
	if err := show(io.Discard, curves, filepath.Join(t.TempDir(), "curves.svg")); err != nil {
		t.Error(err)
	}
}
