package dag

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

const latentTag = "[latent]"

var arrowDialect = dialect{
	marks:   "\n;,{}<>",
	spaced:  true,
	comment: func(rest string) int { return lineComment(rest, "#") },
	escapes: strings.NewReplacer(`\"`, `"`, `\\`, `\`, `\n`, "\n", `\r`, "\r"),
}

var (
	plainName    = regexp.MustCompile(`^[\pL\pN_][\pL\pM\pN_.]*$`)
	arrowEscaper = strings.NewReplacer(`"`, `\"`, `\`, `\\`, "\n", `\n`, "\r", `\r`)
)

// quote writes a name as arrow syntax reads it.
func quote(name string) string {
	if plainName.MatchString(name) {
		return name
	}
	return `"` + arrowEscaper.Replace(name) + `"`
}

func quoteAll(names []string) []string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = quote(name)
	}
	return quoted
}

// String returns the graph in arrow syntax, on one line, as [Parse] reads it.
func (g *Graph) String() string {
	statements := g.declarations()
	for _, e := range g.edges {
		statements = append(statements, e.String())
	}
	return strings.Join(statements, "; ")
}

func writeArrows(out *bytes.Buffer, g *Graph, columns []Column) error {
	for _, statement := range g.declarations() {
		fmt.Fprintln(out, statement)
	}
	for _, e := range g.edges {
		out.WriteString(e.String())
		if note := caption(e, columns); note != "" {
			out.WriteString("  # " + note)
		}
		out.WriteByte('\n')
	}
	return nil
}

// declarations returns the statements for what the edges leave unsaid.
func (g *Graph) declarations() []string {
	var statements []string
	for v, name := range g.names {
		if g.latent[v] {
			statements = append(statements, quote(name)+" "+latentTag)
		} else if g.isolated(v) {
			statements = append(statements, quote(name))
		}
	}
	return statements
}

func (g *Graph) isolated(v int) bool {
	return len(g.parents[v])+len(g.children[v])+len(g.spouses[v]) == 0
}

// A parser gathers a draft from a scanner's tokens.
type parser struct {
	*scanner
	draft
}

func (p *parser) link(left []string, a arrow, right []string) {
	if err := p.connect(left, a, right); err != nil {
		p.fail(p.next.line, "%v", err)
	}
}

type arrowParser struct{ parser }

func readArrows(text string) (draft, error) {
	p := arrowParser{parser{scanner: newScanner(text, arrowDialect)}}
	for p.next.kind != endToken {
		if !p.accept(";") && !p.accept("\n") {
			p.chain()
		}
	}
	return p.draft, p.err
}

func (p *arrowParser) chain() {
	left, _ := p.group()
	for p.next.kind == arrowToken {
		spelling := p.take()
		p.skipLines()
		right, braced := p.group()
		if len(right) > 1 && !braced && p.next.kind == arrowToken {
			p.fail(spelling.line, `a list between two arrows is ambiguous; separate edges with ";", or write {%s}`,
				strings.Join(quoteAll(right), ", "))
		}
		p.link(left, spelling.arrow(), right)
		left = right
	}
	if p.next.kind != endToken && !p.next.is(";") && !p.next.is("\n") {
		p.expected(`an arrow (->, <- or <->) or ";"`)
	}
}

// group reads "a, b", "{a, b}" or "{a b}".
func (p *arrowParser) group() (names []string, braced bool) {
	braced = p.accept("{")
	items, commas := p.items(braced)
	if braced && !p.accept("}") {
		p.expected(`"}"`)
	}
	for _, item := range items {
		name, latent := item.text, false
		if item.kind == wordToken {
			name, latent = strings.CutSuffix(name, latentTag)
		}
		if braced && !commas && item.kind == wordToken {
			names = append(names, strings.Fields(name)...)
		} else if item.text != latentTag || item.kind == quotedToken {
			names = append(names, strings.TrimSpace(name))
		}
		if latent && len(names) > 0 {
			p.latent = append(p.latent, names[len(names)-1])
		}
	}
	if slices.Contains(names, "") || len(names) == 0 {
		p.fail(p.next.line, "a name is empty")
	}
	p.nodes = append(p.nodes, names...)
	return names, braced
}

func (p *arrowParser) items(braced bool) (items []token, commas bool) {
	for {
		if braced {
			p.skipLines()
		}
		if !p.next.isName() {
			p.expected("a name")
			return items, commas
		}
		items = append(items, p.take())
		if braced {
			p.skipLines()
		}
		if p.accept(",") {
			commas = true
			p.skipLines()
		} else if !p.next.isName() || !braced && p.next.text != latentTag {
			return items, commas
		}
	}
}

func (p *arrowParser) skipLines() {
	for p.next.is("\n") {
		p.take()
	}
}
