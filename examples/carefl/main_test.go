package main

import (
	"regexp"
	"strings"
	"testing"
)

func TestASmallStudyRuns(t *testing.T) {
	s := settings{trials: 2, seed: 1}
	var out strings.Builder
	if err := s.run(t.Context(), &out); err != nil {
		t.Fatal(err)
	}
	if !regexp.MustCompile(`(?m)^\| modulated noise .* 100\.0% \|$`).MatchString(out.String()) {
		t.Errorf("modulated noise is not found in 500 rows:\n%s", &out)
	}
}
