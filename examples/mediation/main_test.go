package main

import (
	"io"
	"math"
	"os"
	"testing"
)

func TestIndirectEffectIsNearThePublishedOne(t *testing.T) {
	dir := os.Getenv("CAUSALFLOW_DATA")
	if dir == "" {
		t.Skip("CAUSALFLOW_DATA is not set")
	}
	r, err := estimate(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	if got := r.Mediation.Indirect.Value; math.Abs(got+0.016) > 0.01 {
		t.Errorf("the indirect effect is %v, want -0.016 ± 0.01", got)
	}
	describe(io.Discard, r)
}
