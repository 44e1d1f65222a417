package dag

import (
	"errors"
	"strings"
	"testing"
)

func TestIdentify(t *testing.T) {
	for text, want := range map[string]string{
		"x <-> y":                                                               "no causal path",
		"z -> x -> y <- w":                                                      "no confounding, adjusting for w",
		"x <- a <- b -> c -> m; x -> m -> y":                                    "back door, adjusting for c",
		"x -> y; x <-> m <-> y":                                                 "no confounding",
		"z -> x -> m -> n -> y; x <-> y":                                        "front door (n)",
		"x -> m -> y; x <-> y; c -> x, m":                                       "front door (m), adjusting for c",
		"a -> z -> x -> y; x <-> y; v -> x":                                     "instrument (v, z)",
		"z -> x -> y; x <-> y; c -> z, x, y; w -> y":                            "instrument (z), adjusting for c, w",
		"u [latent]; z -> x -> y; u -> x, y":                                    "instrument (z)",
		"x -> a, b; a, b -> y; x <-> y; a <-> b":                                "front door (a, b)",
		"x -> m -> y; x -> w -> y; x <-> y; x <-> z; w -> z":                    "front door (m, w)",
		"x -> m -> y; x -> y; x <-> z; z -> m; z -> y; z <-> y; x -> w; w -> y": "",
		"x -> m -> y; z -> y; z -> m; x -> z; x <-> y; z <-> w":                 "front door (z, m)",
	} {
		id, err := mustParse(t, text).Identify([]string{"x"}, "y")
		if (err != nil) != (want == "") || id.String() != want || err == nil && len(id.Assumptions) == 0 {
			t.Errorf("%s: got %q, %v; want %q", text, id, err, want)
		}
	}
}

func TestSequentialTreatmentsNeedTheWholeModel(t *testing.T) {
	g := mustParse(t, "a -> l -> b -> y; l -> y")
	id, err := g.Identify([]string{"a", "b"}, "y")
	if err != nil || id.Route != DoCalculus {
		t.Errorf("got %v, %v", id, err)
	}
	_, err = g.AdjustmentSet([]string{"a", "b"}, "y")
	wantError(t, err, "b <- l -> y")
}

func TestIdentifyRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"x -> y; x <-> y":              "the path x <-> y stays open|hidden cause of x and y|instrument|experiment",
		"x -> m -> y; x <-> m":         "x <-> m -> y",
		"z -> x -> y; z -> y; x <-> y": "x <-> y",
		"x -- y":                       "x -- y undecided",
		"xx -> y":                      `did you mean "xx"`,
		"x [latent] -> y":              "x is latent",
	} {
		_, err := mustParse(t, text).Identify([]string{"x"}, "y")
		wantError(t, err, strings.Split(want, "|")...)
	}
}

func TestEveryRefusalShowsAPath(t *testing.T) {
	for g := range randomGraphs(500, 7, 0.25) {
		for _, treatments := range [][]string{{"a"}, {"a", "b"}} {
			_, err := g.Identify(treatments, "g")
			for _, err := range []error{err, g.CheckDistribution(treatments)} {
				refusal, ok := errors.AsType[*UnidentifiedError](err)
				if err != nil && (!ok || !overlap(refusal.Path.Nodes[:1], treatments) || !overlap(refusal.Path.Arrows, []string{"<->"})) {
					t.Fatalf("%s: %v", g, err)
				}
			}
		}
	}
}

// An instrument gives no distribution without assumptions on the equations; a front door does.
func TestCheckDistribution(t *testing.T) {
	x := []string{"x"}
	wantError(t, mustParse(t, "z -> x -> y; x <-> y").CheckDistribution(x), "x <-> y")
	wantText(t, mustParse(t, "x -> m -> y; x <-> y").CheckDistribution(x), "<nil>")
	napkin := mustParse(t, "w -> z -> x -> y; w <-> x; w <-> y")
	wantText(t, napkin.CheckDistribution(x, "y"), "<nil>")
}
