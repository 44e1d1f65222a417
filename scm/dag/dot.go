package dag

import (
	"bytes"
	"cmp"
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"
)

const maxNesting = 100

var dotStart = regexp.MustCompile(`(?i)^(?:\s|#.*\n|//.*\n|/\*(?s:.*?)\*/)*(?:strict\s+)?` +
	`(?:digraph|graph|dag|pdag|mag|pag)(?:\s+[\pL\pN_.]+|\s*"[^"]*")?\s*\{`)

var dotDialect = dialect{
	marks: "{}[]=;,:<>@",
	comment: func(rest string) int {
		if body, ok := strings.CutPrefix(rest, "/*"); ok {
			_, after, _ := strings.Cut(body, "*/")
			return len(rest) - len(after)
		}
		return max(lineComment(rest, "//"), lineComment(rest, "#"))
	},
	escapes: strings.NewReplacer(`\"`, `"`, `\\`, `\`, `\n`, "\n", `\r`, "\r", "\\\n", ""),
}

// attributes are those of a DOT node or edge that bear on the graph's meaning.
type attributes struct {
	dir, head, tail, style, decided string
	label                           string
	latent, unobserved              bool
}

func (a *attributes) set(key, value string) {
	switch key {
	case "dir":
		a.dir = value
	case "arrowhead":
		a.head = value
	case "arrowtail":
		a.tail = value
	case "style":
		a.style = value
	case "decided":
		a.decided = value
	case "label":
		a.label = value
	case "latent":
		a.latent = value != "false"
	case "unobserved":
		a.unobserved = value != "false"
	case "observed":
		a.unobserved = value == "no" || value == "false"
	}
}

// drawn returns the arrow that Graphviz shows for one written with these attributes.
func (a *attributes) drawn(written arrow) arrow {
	head := a.head != "none" && (a.dir == "both" || a.dir == "forward" || a.dir == "" && written.kind == Directed)
	tail := a.tail != "none" && (a.dir == "both" || a.dir == "back")
	switch {
	case written.backward || written.kind == Bidirected:
		return written
	case head && tail:
		return arrow{kind: Bidirected}
	case head == tail || a.decided == "false":
		return arrow{kind: Undecided, backward: tail}
	}
	return arrow{kind: Directed, backward: tail}
}

// A dotParser reads DOT and its close relative, dagitty. gonum's parser
// rejects dagitty's header and misreads its <->.
type dotParser struct {
	parser
	dagitty bool
	labels  map[string]string // the names of numbered nodes
}

func readDOT(text string) (draft, error) {
	p := dotParser{parser: parser{scanner: newScanner(text, dotDialect)}, labels: map[string]string{}}
	if p.keyword("strict") {
		p.take()
	}
	if p.keyword("mag", "pag") {
		p.fail(p.next.line, "a %s describes many graphs; write one as dag { … }", p.next.text)
	}
	p.dagitty = p.keyword("dag", "pdag")
	p.take()
	if p.next.isName() {
		p.take()
	}
	p.block(attributes{}, 0)
	p.accept(";")
	if p.next.kind != endToken {
		p.expected("the end of the text")
	}
	if p.err != nil {
		return draft{}, p.err
	}
	return p.draft, p.rename(p.labels)
}

func (p *dotParser) keyword(words ...string) bool {
	return p.next.kind == wordToken && slices.Contains(words, strings.ToLower(p.next.text))
}

// block reads { statements }. Edges start from the defaults, which it may change for itself.
func (p *dotParser) block(defaults attributes, depth int) {
	if depth > maxNesting {
		p.fail(p.next.line, "braces nest deeper than the limit of %d", maxNesting)
	}
	if !p.accept("{") {
		p.expected(`"{"`)
	}
	for p.err == nil && !p.accept("}") {
		if !p.accept(";") {
			p.statement(&defaults, depth)
		}
	}
}

func (p *dotParser) statement(defaults *attributes, depth int) {
	ahead := *p.scanner
	ahead.take()
	switch {
	case p.next.isName() && ahead.next.is("="):
		p.take()
		p.value()
	case !p.dagitty && p.keyword("edge") && ahead.next.is("["):
		p.take()
		p.attributes(defaults)
	case !p.dagitty && p.keyword("node", "graph") && ahead.next.is("["):
		p.take()
		p.attributes(&attributes{})
	default:
		p.chain(*defaults, depth)
	}
}

func (p *dotParser) chain(defaults attributes, depth int) {
	groups := [][]string{p.group(defaults, depth)}
	var written []arrow
	for p.next.kind == arrowToken {
		written = append(written, p.take().arrow())
		groups = append(groups, p.group(defaults, depth))
	}
	if len(written) == 0 {
		p.describe(groups[0])
		return
	}
	a := defaults
	p.attributes(&a)
	if a.head == "odot" || a.tail == "odot" {
		p.fail(p.next.line, "an edge that ends in a circle stands for several graphs; choose one")
	}
	for i := 0; i < len(written) && !strings.Contains(a.style, "invis"); i++ {
		p.link(groups[i], a.drawn(written[i]), groups[i+1])
	}
}

func (p *dotParser) describe(names []string) {
	var a attributes
	p.attributes(&a)
	if a.unobserved || a.latent && p.dagitty {
		p.hidden = append(p.hidden, names...)
	} else if a.latent {
		p.latent = append(p.latent, names...)
	}
	for _, name := range names {
		if a.label != "" && a.label != `\N` && strings.Trim(name, "0123456789") == "" {
			p.labels[name] = a.label
		}
	}
}

// group reads a subgraph or a list of names, and returns the nodes that it mentions.
func (p *dotParser) group(defaults attributes, depth int) []string {
	first := len(p.nodes)
	if !p.dagitty && p.keyword("subgraph") {
		p.take()
		if p.next.isName() {
			p.take()
		}
	}
	if p.next.is("{") {
		p.block(defaults, depth+1)
		return slices.Compact(slices.Sorted(slices.Values(p.nodes[first:])))
	}
	for more := true; more; more = p.accept(",") && p.next.isName() {
		p.nodes = append(p.nodes, p.name())
		for !p.dagitty && p.accept(":") { // a port
			p.name()
		}
	}
	return p.nodes[first:]
}

func (p *dotParser) name() string {
	if !p.next.isName() {
		p.expected(`a name or "}"`)
	}
	return p.take().text
}

func (p *dotParser) attributes(into *attributes) {
	for p.accept("[") {
		for p.err == nil && !p.accept("]") {
			if !p.accept(",") && !p.accept(";") {
				into.set(p.name(), p.value())
			}
		}
	}
}

// value reads "= value", if it is there. An HTML label counts as no value.
func (p *dotParser) value() string {
	if !p.accept("=") {
		return ""
	}
	if !p.next.is("<") {
		return p.name()
	}
	for open := 1; open > 0 && p.rest != ""; {
		switch p.cut(1) {
		case "<":
			open++
		case ">":
			open--
		}
	}
	p.take()
	return ""
}

// rename replaces the identifiers of nodes with their labels.
func (d *draft) rename(labels map[string]string) error {
	owner := map[string]string{}
	for _, id := range d.nodes {
		name := cmp.Or(labels[id], id)
		if other, taken := owner[name]; taken && other != id {
			return fmt.Errorf("the nodes %q and %q are both labelled %q; give each its column's name", other, id, name)
		}
		owner[name] = id
	}
	for _, ids := range [][]string{d.nodes, d.latent, d.hidden} {
		for i, id := range ids {
			ids[i] = cmp.Or(labels[id], id)
		}
	}
	for i, e := range d.edges {
		d.edges[i] = Edge{cmp.Or(labels[e.From], e.From), cmp.Or(labels[e.To], e.To), e.Kind}
	}
	return nil
}

func dotQuote(text string) string { return `"` + arrowEscaper.Replace(text) + `"` }

// dotLabel keeps Graphviz from reading an entity such as &amp; into the text.
func dotLabel(text string) string { return "label=" + dotQuote(html.EscapeString(text)) }

func writeDOT(out *bytes.Buffer, g *Graph, columns []Column) error {
	line := func(subject string, attributes []string) {
		if len(attributes) > 0 {
			subject += " [" + strings.Join(attributes, ", ") + "]"
		}
		fmt.Fprintf(out, "  %s;\n", subject)
	}
	out.WriteString("digraph {\n  node [shape=box, style=rounded];\n")
	for v, name := range g.names {
		var attributes []string
		if strings.Contains(name, "&") {
			attributes = append(attributes, dotLabel(name))
		}
		if g.latent[v] {
			attributes = append(attributes, "latent=true", "shape=ellipse")
		}
		line(dotQuote(name), attributes)
	}
	for _, e := range g.edges {
		attributes := map[EdgeKind][]string{
			Bidirected: {"dir=both", "style=dashed", "constraint=false"},
			Undecided:  {"decided=false", "style=dotted", "arrowhead=empty"},
		}[e.Kind]
		if note := caption(e, columns); note != "" {
			attributes = append(attributes, dotLabel(note))
		}
		line(dotQuote(e.From)+" -> "+dotQuote(e.To), attributes)
	}
	out.WriteString("}\n")
	return nil
}
