package lavaan

import (
	"cmp"
	"errors"
)

// The limits past which a text is refused.
const (
	MaxTerms = 250_000
	MaxBytes = 1 << 20
)

type parser struct {
	scanner
	Model
	position map[Relation]int // of each term, by key
	written  int
}

// Parse reads a model. A parameter written twice has its modifiers merged.
func Parse(text string) (*Model, error) {
	if len(text) > MaxBytes {
		return nil, errors.New("the model's text is longer than the limit of 1 MiB")
	}
	p := parser{scanner: scanner{rest: text, line: 1}, position: map[Relation]int{}}
	for p.take(); p.next.kind != endToken; {
		if p.accept("\n") || p.accept(";") {
			continue
		}
		p.statement()
		if !p.next.endsStatement() {
			p.expected(`"+" or a new line (a name with spaces or signs needs "quotes")`)
		}
	}
	if p.err != nil {
		return nil, p.err
	}
	return &p.Model, nil
}

func (p *parser) statement() {
	line := p.next.line
	switch op := p.operatorAhead(); op {
	case Defined:
		name := p.name()
		p.require(string(op))
		p.Definitions = append(p.Definitions, Definition{name, p.expression()})
	case Equal:
		left := p.expression()
		p.require(string(op))
		p.Constraints = append(p.Constraints, Constraint{left, p.expression()})
	case "":
		p.fail(line, "the statement has no operator; use ~, =~, ~~, := or ==")
	default:
		p.formula(op)
	}
}

// operatorAhead finds the statement's operator without consuming anything.
func (p *parser) operatorAhead() Op {
	for ahead := p.scanner; !ahead.next.endsStatement(); ahead.take() {
		if ahead.next.kind != markToken {
			continue
		}
		if reason, known := unsupported[ahead.next.text]; known {
			p.fail(ahead.next.line, "%s", reason)
			break
		}
		switch op := Op(ahead.next.text); op {
		case Regression, Loading, Covariance, Defined, Equal:
			return op
		}
	}
	return ""
}

func (p *parser) name() string {
	if !p.next.isName() || p.next.text == "" {
		p.expected("a name")
	}
	name := p.take()
	if p.next.is("(") {
		p.fail(name.line, "%.40s() is not supported here", name.text)
	}
	return name.text
}

func (p *parser) formula(op Op) {
	lefts := []string{p.name()}
	for p.accept("+") {
		lefts = append(lefts, p.name())
	}
	p.require(string(op))
	line := p.next.line
	rights := []Term{p.term(op)}
	for p.accept("+") {
		rights = append(rights, p.term(op))
	}
	p.written += len(lefts) * len(rights)
	if p.written > MaxTerms {
		p.fail(line, "the model has more than the limit of %d terms", MaxTerms)
		return
	}
	for _, left := range lefts {
		for _, t := range rights {
			t.Left = left
			p.add(t, line)
		}
	}
}

// term reads modifiers, each followed by "*", and then a variable or the 1 of an intercept.
func (p *parser) term(op Op) Term {
	t := Term{Relation: Relation{Op: op}}
	for p.err == nil {
		first := p.next
		var modifier Term
		if first.isName() {
			p.take()
			if !p.next.is("*") && !p.next.is("(") && first.text != "" {
				t.Right = first.text
				break
			}
			modifier = p.namedModifier(first)
		} else {
			modifier.Fixed = p.signedNumber()
			if first.text == "1" && op == Regression && !p.next.is("*") {
				t.Op = Intercept
				break
			}
		}
		if modifier.Fixed != nil && p.accept("?") {
			modifier = Term{Start: modifier.Fixed}
		} else {
			p.require("*")
		}
		if !t.merge(modifier) {
			p.fail(first.line, "a term has modifiers that contradict each other")
		}
	}
	return t
}

func (p *parser) namedModifier(name token) (modifier Term) {
	if !p.accept("(") {
		if name.kind == nameToken && name.text == "NA" {
			return Term{Freed: true}
		}
		return Term{Label: name.text}
	}
	switch name.text {
	case "start":
		modifier.Start = p.constantExpression()
	case "label":
		modifier.Label = p.name()
	case "c":
		p.fail(name.line, "c() gives a value for each group, and groups are not supported")
	case "equal":
		p.fail(name.line, "equal() is not supported; give both parameters the same label, as in a*x1 + a*x2")
	default:
		p.fail(name.line, "%.40s() is not supported; use a number, a label, NA or start()", name.text)
	}
	p.require(")")
	return modifier
}

func (p *parser) add(t Term, line int) {
	at, seen := p.position[t.Key()]
	switch {
	case t.Left == t.Right && t.Op != Covariance:
		p.fail(line, "%s makes a variable its own cause", t.Relation)
	case !seen:
		p.position[t.Key()] = len(p.Terms)
		p.Terms = append(p.Terms, t)
	case p.Terms[at].Op != t.Op || !p.Terms[at].merge(t):
		p.fail(line, "%s is written twice, in ways that contradict each other", t.Relation)
	}
}

// merge adds the modifiers of u, and reports whether they agree with the term's own.
func (t *Term) merge(u Term) bool {
	clash := t.Label != "" && u.Label != "" && t.Label != u.Label ||
		t.Fixed != nil && u.Fixed != nil && *t.Fixed != *u.Fixed
	t.Label, t.Fixed, t.Start = cmp.Or(t.Label, u.Label), cmp.Or(t.Fixed, u.Fixed), cmp.Or(u.Start, t.Start)
	t.Freed = t.Freed || u.Freed
	return !clash && (!t.Freed || t.Fixed == nil)
}
