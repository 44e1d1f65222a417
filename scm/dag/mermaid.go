package dag

import (
	"bytes"
	"fmt"
	"html"
	"regexp"
	"strings"
)

var (
	mermaidStart = regexp.MustCompile(`^(?:\s|%%.*\n)*(?:flowchart|graph)[ \t]+(?:TB|TD|BT|LR|RL)[ \t\r]*(?:[;\n]|$)`)
	// mermaidFiller is whatever lies between statements, or only styles them.
	mermaidFiller = regexp.MustCompile(
		`^(?:[\s;]|%%.*|(?:classDef|class|style|linkStyle|click|subgraph|direction)[ \t]+[\pL\pN_"].*|end\b)*`)
	mermaidNode = regexp.MustCompile(`^[ \t]*([\pL\pN_.]+)(?:[\[({]+(?:"([^"]*)"|([^"\])}\n]*))[\])}]+)?(?::::(\w+))?[ \t]*`)
	mermaidLink = regexp.MustCompile(`^(<?)(-{2,}>|={2,}>|-\.+->|-{3,}|-\.+-)[ \t]*(?:\|(?:"[^"]*"|[^|\n]*)\|)?`)
	mermaidEnd  = regexp.MustCompile(`^(?:[;\r\n]|%%|$)`)

	mermaidEntity = regexp.MustCompile(`#\w+;`)
	mermaidUnsafe = regexp.MustCompile(`[^\pL\pM\pN .,_-]|\b_|_\b`)
)

type mermaidParser struct {
	draft
	rest   string
	labels map[string]string
}

func readMermaid(text string) (draft, error) {
	p := mermaidParser{rest: text, labels: map[string]string{}}
	p.match(mermaidStart)
	for p.match(mermaidFiller); p.rest != ""; p.match(mermaidFiller) {
		if err := p.chain(); err != nil {
			line := 1 + strings.Count(text[:len(text)-len(p.rest)], "\n")
			return draft{}, fmt.Errorf("line %d of the graph: %w", line, err)
		}
	}
	return p.draft, p.rename(p.labels)
}

// match consumes the pattern and returns its groups, or nil.
func (p *mermaidParser) match(pattern *regexp.Regexp) []string {
	groups := pattern.FindStringSubmatch(p.rest)
	if groups != nil {
		p.rest = p.rest[len(groups[0]):]
	}
	return groups
}

func (p *mermaidParser) chain() error {
	left := p.group()
	for left != nil && !mermaidEnd.MatchString(p.rest) {
		link := p.match(mermaidLink)
		if link == nil {
			return fmt.Errorf("expected -->, <--> or -.-> but found %.20q", p.rest)
		}
		var a arrow
		if link[1] != "" {
			a.kind = Bidirected
		} else if strings.Contains(link[2], ".") || !strings.HasSuffix(link[2], ">") {
			a.kind = Undecided
		}
		right := p.group()
		if err := p.connect(left, a, right); err != nil {
			return err
		}
		left = right
	}
	if left == nil {
		return fmt.Errorf("expected a node but found %.20q", p.rest)
	}
	return nil
}

// group reads nodes joined by "&", and returns nil if one is malformed.
func (p *mermaidParser) group() []string {
	var ids []string
	for more := true; more; p.rest, more = strings.CutPrefix(p.rest, "&") {
		node := p.match(mermaidNode)
		if node == nil {
			return nil
		}
		id, label, class := node[1], node[2]+node[3], node[4]
		if label != "" {
			p.labels[id] = mermaidEntity.ReplaceAllStringFunc(label, decodeMermaidEntity)
		}
		if class == "latent" {
			p.latent = append(p.latent, id)
		}
		ids, p.nodes = append(ids, id), append(p.nodes, id)
	}
	return ids
}

// decodeMermaidEntity reads #34; or #quot;.
func decodeMermaidEntity(entity string) string {
	var code rune
	if _, err := fmt.Sscanf(entity, "#%d;", &code); err == nil {
		return string(code)
	}
	return html.UnescapeString("&" + entity[1:])
}

// mermaidQuote keeps Mermaid from reading markup into the text.
func mermaidQuote(text string) string {
	encode := func(unsafe string) string { return fmt.Sprintf("#%d;", []rune(unsafe)[0]) }
	return `"` + mermaidUnsafe.ReplaceAllStringFunc(text, encode) + `"`
}

func writeMermaid(out *bytes.Buffer, g *Graph, columns []Column) error {
	out.WriteString("flowchart LR\n")
	for v, name := range g.names {
		if g.latent[v] {
			fmt.Fprintf(out, "  n%d([%s]):::latent\n", v, mermaidQuote(name))
		} else {
			fmt.Fprintf(out, "  n%d[%s]\n", v, mermaidQuote(name))
		}
	}
	links := map[EdgeKind]string{Directed: "-->", Bidirected: "<-->", Undecided: "-.->"}
	for _, e := range g.edges {
		link := links[e.Kind]
		if note := caption(e, columns); note != "" {
			link += "|" + mermaidQuote(note) + "|"
		}
		fmt.Fprintf(out, "  n%d %s n%d\n", g.index[e.From], link, g.index[e.To])
	}
	return nil
}
