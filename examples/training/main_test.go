package main

import (
	"os"
	"testing"
)

func TestSurveyControlsRecoverTheExperiment(t *testing.T) {
	dir := os.Getenv("CAUSALFLOW_DATA")
	if dir == "" {
		t.Skip("CAUSALFLOW_DATA is not set")
	}
	file := "cps_controls.csv"
	if testing.Short() {
		file = "nsw.csv"
	}
	r, err := estimate(t.Context(), dir, file)
	if err != nil {
		t.Fatal(err)
	}
	if r.Low > 1794 || r.High < 1794 || r.High-r.Low > 3500 {
		t.Errorf("got %+v, want an interval under 3500 wide around 1794", r.Estimate)
	}
}
