package dag

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func mustParse(t testing.TB, text string) *Graph {
	t.Helper()
	g, err := Parse(text)
	if err != nil {
		t.Fatalf("Parse(%q): %v", text, err)
	}
	return g
}

func wantText(t *testing.T, got any, want string) {
	t.Helper()
	if fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got error %v, want one with %q", err, part)
		}
	}
}

func TestQueries(t *testing.T) {
	g := mustParse(t, "z -> x -> y; b -> y; y <-> x; y <-> b; lone; y -- a")
	wantText(t, g.Nodes(), "[a b lone x y z]")
	wantText(t, g.Order(), "[b lone z x y a]")
	wantText(t, g.Parents(" y "), "[b x]")
	wantText(t, g.Children("y"), "[a]")
	wantText(t, g.Parents("typo"), "[]")
	wantText(t, g.Descendants("x"), "[x y a]")
	wantText(t, g.Ancestors("x", "b"), "[b z x]")
	wantText(t, g.Blocks(), "[[b x y]]")
	wantText(t, g.Undecided(), "[y -- a]")
	wantText(t, g.BestGuess(), "lone; b -> y; b <-> y; x -> y; x <-> y; y -> a; z -> x")
}

func TestWithOrientsAnUndecidedEdge(t *testing.T) {
	g, err := mustParse(t, "a -- b; f [latent]").With(Edge{From: "b", To: "a"})
	wantText(t, fmt.Sprint(g, err), "f [latent]; b -> a <nil>")
}

func TestCycleIsPrinted(t *testing.T) {
	_, err := Parse("r -> b -> c -> d -> b; d -> a")
	wantError(t, err, "cycle: d -> b -> c -> d")
	edges, err := ParseEdges("a -> b -> a")
	wantText(t, fmt.Sprint(edges, err), "[a -> b b -> a] <nil>")
}

func TestLoad(t *testing.T) {
	path := filepath.Join(t.TempDir(), "graph")
	if err := os.WriteFile(path, []byte("\ufeffx -> y\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, source := range []string{path, "x->y", "y <- x"} {
		g, err := Load(source)
		wantText(t, fmt.Sprint(g, err), "x -> y <nil>")
	}
	for _, typo := range []string{"grpah", "my graph.dot", "old--graph.txt", "~/graph", path + "x"} {
		_, err := Load(typo)
		wantError(t, err, typo, "no such file")
	}
}
