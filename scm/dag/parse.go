package dag

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"
	"strings"

	"github.com/causalflow/causalflow/internal/lavaan"
)

// MaxTextBytes is the length past which a graph's text is refused.
const MaxTextBytes = 16 << 20

// A draft is what a text says, before it is checked to be a graph.
type draft struct {
	nodes  []string
	edges  []Edge
	latent []string
	hidden []string // nodes that stand only for the edges that they induce
}

// connect adds the arrow from every name on its left to every name on its right.
func (d *draft) connect(left []string, a arrow, right []string) error {
	if len(d.edges)+len(left)*len(right) > MaxEdges {
		return errTooManyEdges
	}
	if a.backward {
		left, right = right, left
	}
	for _, from := range left {
		for _, to := range right {
			d.edges = append(d.edges, Edge{from, to, a.kind})
		}
	}
	return nil
}

func (d *draft) graph() (*Graph, error) {
	g, err := New(d.nodes, d.edges)
	if err != nil {
		return nil, err
	}
	g.latent = g.setOf(d.hidden)
	if g, err = g.Observed(); err != nil {
		return nil, err
	}
	g.latent = g.setOf(d.latent)
	return g, nil
}

// Parse reads a graph in any of the formats of the package's documentation.
func Parse(text string) (*Graph, error) {
	d, err := read(text)
	if err != nil {
		return nil, err
	}
	g, err := d.graph()
	if err == nil && len(g.names) == 0 {
		return nil, errors.New(`the graph is empty; write edges such as "x -> y"`)
	}
	return g, err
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
	text = strings.TrimPrefix(text, "\ufeff")
	if read := readerByHeader(text); read != nil {
		return read(text)
	}
	if lavaan.Detect(text) {
		return readLavaan(text)
	}
	return readArrows(text)
}

// readerByHeader returns the reader of a format that announces itself, or nil.
func readerByHeader(text string) func(string) (draft, error) {
	const longestHeader = 64 << 10
	text = text[:min(len(text), longestHeader)]
	switch {
	case jsonStart.MatchString(text):
		return readJSON
	case dotStart.MatchString(text):
		return readDOT
	case mermaidStart.MatchString(text):
		return readMermaid
	case csvStart.MatchString(text):
		return readCSV
	}
	return nil
}

// IsLavaan reports whether [Parse] takes the text for lavaan syntax.
func IsLavaan(text string) bool {
	return len(text) <= MaxTextBytes && readerByHeader(text) == nil && lavaan.Detect(text)
}

// readLavaan keeps the edges that the text writes, and none of lavaan's default covariances.
func readLavaan(text string) (draft, error) {
	model, err := lavaan.Parse(text)
	if err != nil {
		return draft{}, err
	}
	d := draft{latent: model.Latent()}
	for _, t := range model.Terms {
		d.nodes = append(d.nodes, t.Left)
		switch key := t.Key(); {
		case t.Op == lavaan.Intercept:
		case t.Absent() || t.Left == t.Right:
			d.nodes = append(d.nodes, t.Right)
		case t.Op == lavaan.Covariance:
			d.edges = append(d.edges, Edge{t.Left, t.Right, Bidirected})
		default:
			d.edges = append(d.edges, Edge{key.Right, key.Left, Directed})
		}
	}
	return d, nil
}
