package dag

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
)

var jsonStart = regexp.MustCompile(`^\s*\{\s*"[^"]*"\s*:`)

// kindOf gives the kind that an edge's two flags stand for in JSON and CSV.
func kindOf(decided, hiddenCause bool) EdgeKind {
	switch {
	case hiddenCause:
		return Bidirected
	case decided:
		return Directed
	}
	return Undecided
}

func readJSON(text string) (draft, error) {
	var file struct {
		Nodes  []string `json:"nodes"`
		Latent []string `json:"latent"`
		Edges  []struct {
			From        string `json:"from"`
			To          string `json:"to"`
			Decided     *bool  `json:"decided"`
			HiddenCause bool   `json:"hidden_cause"`
		} `json:"edges"`
	}
	if err := json.Unmarshal([]byte(text), &file); err != nil {
		return draft{}, fmt.Errorf("the graph's JSON: %w", err)
	}
	if file.Edges == nil {
		return draft{}, errors.New(`the JSON is not a graph: it has no "edges" array`)
	}
	d := draft{nodes: append(file.Nodes, file.Latent...), latent: file.Latent}
	for i, e := range file.Edges {
		if e.From == "" || e.To == "" {
			return draft{}, fmt.Errorf(`edge %d of the graph needs "from" and "to"`, i+1)
		}
		d.edges = append(d.edges, Edge{e.From, e.To, kindOf(e.Decided == nil || *e.Decided, e.HiddenCause)})
	}
	return d, nil
}

func writeJSON(out *bytes.Buffer, g *Graph, columns []Column) error {
	file := struct {
		Nodes  []string         `json:"nodes"`
		Latent []string         `json:"latent,omitempty"`
		Edges  []map[string]any `json:"edges"`
	}{g.names, g.Latent(), []map[string]any{}}
	for _, e := range g.edges {
		fields := map[string]any{}
		for _, c := range columns {
			if value, ok := c.value(e); ok {
				fields[c.Name] = value
			}
		}
		fields["from"], fields["to"], fields["decided"] = e.From, e.To, e.Kind != Undecided
		if e.Kind == Bidirected {
			fields["hidden_cause"] = true
		}
		file.Edges = append(file.Edges, fields)
	}
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	return encoder.Encode(file)
}
