package main

import (
	"io"
	"os"
	"testing"
)

func TestIntervalHoldsThePublishedEstimates(t *testing.T) {
	dir := os.Getenv("CAUSALFLOW_DATA")
	if dir == "" {
		t.Skip("CAUSALFLOW_DATA is not set")
	}
	r, err := estimate(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	if r.Low > 3.4 || r.High < 3.5 || r.High-r.Low > 2.5 {
		t.Errorf("got %+v, want an interval under 2.5 kg wide around 3.4 to 3.5", r.Estimate)
	}
	describe(io.Discard, r)
}
