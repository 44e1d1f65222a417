package main

import "testing"

func TestExplainNamesEachFaultMostOfTheTime(t *testing.T) {
	scores, err := diagnose(t.Context(), 20, "")
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range scores {
		if s.explained < 15 {
			t.Errorf("%s was named %v times in 20", s.fault, s.explained)
		}
	}
}
