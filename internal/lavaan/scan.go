package lavaan

import (
	"fmt"
	"regexp"
	"strings"
)

type tokenKind int

// The kinds after the first are numbered as the groups of tokenPattern.
const (
	endToken tokenKind = iota
	numberToken
	nameToken
	quotedToken
	markToken
)

var (
	blanks       = regexp.MustCompile(`^(?:[\pZ\t\r\f]|[#!].*)*`)
	tokenPattern = regexp.MustCompile(`^(?:((?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)` +
		`|([\pL_.][\pL\pM\pN_.]*)` +
		"|(\"[^\"\n]*\"|'[^'\n]*'|`[^`\n]*`)" +
		`|(~\*~|=[ \t]*~|~[ \t]*~|<~|:=|==|(?s:.)))`)
)

// unsupported names what lavaan means by the marks that this package refuses.
var unsupported = map[string]string{
	"<~":  "composites (<~) are not supported; use a regression (~)",
	"~*~": "scaling factors (~*~) are not supported",
	"|":   "thresholds (|) are not supported",
	"<":   "inequality constraints (<) are not supported; use == or a fixed value",
	">":   "inequality constraints (>) are not supported; use == or a fixed value",
	":":   "groups, levels and interactions (:) are not supported; for an interaction, add the product as a column",
}

type token struct {
	kind tokenKind
	text string
	line int
}

func (t token) is(mark string) bool { return t.kind == markToken && t.text == mark }

func (t token) isName() bool { return t.kind == nameToken || t.kind == quotedToken }

func (t token) endsStatement() bool { return t.kind == endToken || t.is("\n") || t.is(";") }

// A scanner yields a text's tokens one at a time. After an error it yields only the end.
type scanner struct {
	rest string
	line int
	next token
	err  error
}

func (s *scanner) fail(line int, format string, args ...any) {
	if s.err == nil {
		s.err = fmt.Errorf("line %d of the model: %s", line, fmt.Sprintf(format, args...))
	}
	s.rest, s.next = "", token{line: line}
}

func (s *scanner) expected(what string) {
	switch reason, known := unsupported[s.next.text]; {
	case known && s.next.kind == markToken:
		s.fail(s.next.line, "%s", reason)
	case s.next.endsStatement():
		s.fail(s.next.line, "expected %s but the statement ends", what)
	default:
		s.fail(s.next.line, "expected %s but found %.40q", what, s.next.text)
	}
}

// take moves on by one token. A line break counts only where a statement could
// end: not after an operator, and not before a line that starts with "+".
func (s *scanner) take() token {
	taken := s.next
	s.next = s.scan()
	if s.next.is("\n") {
		s.skipLines()
		if taken.kind == markToken && !taken.is(")") || strings.HasPrefix(s.rest, "+") {
			s.next = s.scan()
		}
	}
	return taken
}

func (s *scanner) skipLines() {
	for s.skipBlanks(); strings.HasPrefix(s.rest, "\n"); s.skipBlanks() {
		s.rest, s.line = s.rest[1:], s.line+1
	}
}

func (s *scanner) skipBlanks() { s.rest = s.rest[len(blanks.FindString(s.rest)):] }

func (s *scanner) scan() token {
	s.skipBlanks()
	t := token{line: s.line}
	for kind, text := range tokenPattern.FindStringSubmatch(s.rest) {
		if text != "" {
			t.kind, t.text = tokenKind(kind), text
		}
	}
	s.rest = s.rest[len(t.text):]
	switch {
	case t.is("\n"):
		s.line++
	case t.kind == quotedToken:
		t.text = strings.TrimSpace(t.text[1 : len(t.text)-1])
	case t.kind == markToken:
		t.text = strings.Join(strings.Fields(t.text), "")
	}
	return t
}

// accept takes the next token if it is the mark.
func (s *scanner) accept(mark string) bool {
	found := s.next.is(mark)
	if found {
		s.take()
	}
	return found
}

func (s *scanner) require(mark string) {
	if !s.accept(mark) {
		s.expected(fmt.Sprintf("%q", mark))
	}
}
