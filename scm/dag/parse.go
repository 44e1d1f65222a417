package dag

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"
	"strings"
)

// MaxTextBytes is the length past which a graph's text is refused.
const MaxTextBytes = 16 << 20

// A draft is what a text says, before it is checked to be a graph.
type draft struct {
	nodes  []string
	edges  []Edge
	latent []string
}

func (d draft) graph() (*Graph, error) {
	g, err := New(d.nodes, d.edges)
	if err != nil {
		return nil, err
	}
	return g.WithLatent(d.latent...)
}

// Parse reads a graph in any of the formats of the package's documentation.
func Parse(text string) (*Graph, error) {
	d, err := read(text)
	if err != nil {
		return nil, err
	}
	if len(d.nodes)+len(d.edges) == 0 {
		return nil, errors.New(`the graph is empty; write edges such as "x -> y"`)
	}
	return d.graph()
}

// ParseEdges reads the same formats as [Parse], but allows cycles.
func ParseEdges(text string) ([]Edge, error) {
	d, err := read(text)
	return canonicalEdges(d.edges), err
}

// Load is [Parse] on a file or, if there is no such file, on the argument itself.
func Load(fileOrText string) (*Graph, error) { return LoadWith(fileOrText, Parse) }

// LoadEdges is [ParseEdges] on a file or, if there is no such file, on the argument itself.
func LoadEdges(fileOrText string) ([]Edge, error) { return LoadWith(fileOrText, ParseEdges) }

var (
	graphSyntax = regexp.MustCompile(`[\n;{"<>~→←↔]|--|:=|==`)
	fileName    = regexp.MustCompile(`(?i)^~?/|^[^\n;<>]*\.(txt|dot|gv|csv|json|mmd|mermaid|dag|dagitty|lav|lavaan)$`)
)

// LoadWith is [Load] with another parser, for a text that says more than its graph.
func LoadWith[T any](fileOrText string, parse func(text string) (T, error)) (T, error) {
	var none T
	file, err := os.Open(fileOrText)
	if err != nil {
		looksLikeText := graphSyntax.MatchString(fileOrText) && !fileName.MatchString(fileOrText)
		switch {
		case looksLikeText || strings.Contains(fileOrText, "\n") || fileOrText == "":
			return parse(fileOrText)
		case errors.Is(err, fs.ErrNotExist):
			return none, fmt.Errorf(`%s: no such file; give a graph file, or edges such as "x -> y"`, fileOrText)
		}
		return none, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, MaxTextBytes+1))
	if err != nil {
		return none, err
	}
	parsed, err := parse(string(text))
	if err != nil {
		return none, fmt.Errorf("%s: %w", fileOrText, err)
	}
	return parsed, nil
}

func read(text string) (draft, error) {
	if len(text) > MaxTextBytes {
		return draft{}, fmt.Errorf("the graph's text is longer than the limit of %d MiB", MaxTextBytes>>20)
	}
	return readArrows(strings.TrimPrefix(text, "\ufeff"))
}
