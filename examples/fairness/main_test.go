package main

import (
	"math"
	"os"
	"testing"

	"github.com/causalflow/causalflow/examples/internal/study"
)

func TestOnlyTheCounterfactualScoresAreFair(t *testing.T) {
	students, err := study.ReadEffects(os.Getenv("CAUSALFLOW_DATA"), "law_school/law_data.csv")
	if err != nil {
		t.Skip(err)
	}
	var some []int
	for i := 0; i < students.Rows(); i += 8 {
		some = append(some, i)
	}
	audits, err := audit(t.Context(), students.Take(some), "")
	if err != nil || audits[0].change < 0.3 || math.Abs(audits[1].change) > 0.01 {
		t.Errorf("got %+v and %v", audits, err)
	}
}
