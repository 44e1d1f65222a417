package main

import (
	"os"
	"strings"
	"testing"
)

func TestASmallStudyRuns(t *testing.T) {
	s := settings{data: os.Getenv("CAUSALFLOW_DATA"), most: 1, trials: 3, seed: 1}
	var out strings.Builder
	if err := s.run(t.Context(), &out); err != nil {
		t.Fatal(err)
	}
	want := []string{"| **All** | 24 |", "| linear-Gaussian | 3 | 100.0% | 0.0% |"}
	if s.data != "" {
		want = append(want, "| **Tübingen, weighted** | 1 | 100.0% |")
	}
	for _, row := range want {
		if !strings.Contains(out.String(), row) {
			t.Errorf("no row starts with %q:\n%s", row, &out)
		}
	}
}
