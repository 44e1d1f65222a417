package main

import (
	"os"
	"testing"
)

func TestRowEffectsBeatLeastSquares(t *testing.T) {
	dir := os.Getenv("CAUSALFLOW_DATA")
	if dir == "" {
		t.Skip("CAUSALFLOW_DATA is not set")
	}
	r, truth, err := estimate(t.Context(), dir, 1)
	if err != nil {
		t.Fatal(err)
	}
	const leastSquares = 0.58 // fitted to each arm
	if got := rowError(r, truth); got > 0.75*leastSquares {
		t.Errorf("the error is %v, want at most three quarters of %v", got, leastSquares)
	}
}
