package main

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestRaisingPKCIsPredictedToRaiseP38(t *testing.T) {
	dir := os.Getenv("CAUSALFLOW_DATA")
	if dir == "" {
		t.Skip("CAUSALFLOW_DATA is not set")
	}
	predictions, err := predict(t.Context(), filepath.Join(dir, "data", "graphs", "sachs"), "")
	if err != nil || !slices.ContainsFunc(predictions, func(p prediction) bool { return p.protein == "P38" && p.observed > 1 && p.predicted[1] > 1 }) {
		t.Errorf("got %+v and %v", predictions, err)
	}
}
