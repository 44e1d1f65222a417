package main

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestASmallStudyRuns(t *testing.T) {
	s := settings{graphs: 1, variables: 3, rows: 200, seed: 1}
	var out strings.Builder
	if err := s.run(t.Context(), &out); err != nil {
		t.Fatal(err)
	}
	if !regexp.MustCompile(`\*\*All\*\* \| [012]\.`).MatchString(out.String()) {
		t.Errorf("the mean SHD is not below 3:\n%s", &out)
	}
}

func TestSachsExperimentsNameTheirTargets(t *testing.T) {
	s := settings{data: os.Getenv("CAUSALFLOW_DATA")}
	if s.data == "" {
		t.Skip("CAUSALFLOW_DATA is not set")
	}
	data, err := s.sachsExperiments()
	if err != nil {
		t.Fatal(err)
	}
	column, _ := data.Column("experiment")
	if _, targets := column.Categories(); strings.Join(targets, " ") != "Akt Mek PIP2 PIP3 PKA PKC" {
		t.Errorf("got the targets %q", targets)
	}
}
