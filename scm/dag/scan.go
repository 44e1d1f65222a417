package dag

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind int

const (
	endToken tokenKind = iota
	wordToken
	quotedToken
	arrowToken
	markToken
)

type token struct {
	kind tokenKind
	text string
	line int
}

func (t token) isName() bool { return t.kind == wordToken || t.kind == quotedToken }

func (t token) is(mark string) bool { return t.kind == markToken && t.text == mark }

func (t token) arrow() arrow {
	a, _ := leadingArrow(t.text)
	return a
}

func (t token) String() string {
	switch {
	case t.kind == endToken:
		return "the end of the text"
	case t.is("\n"):
		return "the end of the line"
	}
	return fmt.Sprintf("%.40q", t.text)
}

type arrow struct {
	text     string
	kind     EdgeKind
	backward bool
}

// arrows has each spelling before its own prefixes.
var arrows = []arrow{
	{"<-->", Bidirected, false}, {"<->", Bidirected, false}, {"↔", Bidirected, false},
	{"-->", Directed, false}, {"->", Directed, false}, {"→", Directed, false},
	{"<--", Directed, true}, {"<-", Directed, true}, {"←", Directed, true},
	{"--", Undecided, false},
}

func leadingArrow(text string) (arrow, bool) {
	for _, a := range arrows {
		if strings.HasPrefix(text, a.text) {
			return a, true
		}
	}
	return arrow{}, false
}

// A dialect is what the scanner must know of arrow syntax or of DOT.
type dialect struct {
	marks   string                // characters that are tokens by themselves
	spaced  bool                  // whether a word may hold spaces
	comment func(rest string) int // the length of a leading comment, or 0
	escapes *strings.Replacer     // undoes the escapes between quotes
}

// A scanner yields a text's tokens one at a time. After an error it yields only the end.
type scanner struct {
	dialect
	rest string
	line int
	next token
	err  error
}

func newScanner(text string, d dialect) *scanner {
	s := &scanner{dialect: d, rest: text, line: 1}
	s.take()
	return s
}

func (s *scanner) fail(line int, format string, args ...any) {
	if s.err == nil {
		s.err = fmt.Errorf("line %d of the graph: %s", line, fmt.Sprintf(format, args...))
	}
	s.rest, s.next = "", token{line: line}
}

func (s *scanner) expected(what string) {
	s.fail(s.next.line, "expected %s but found %s", what, s.next)
}

// accept takes the next token if it is the mark.
func (s *scanner) accept(mark string) bool {
	found := s.next.is(mark)
	if found {
		s.take()
	}
	return found
}

func (s *scanner) take() token {
	taken := s.next
	s.skipBlanks()
	s.next = token{line: s.line}
	switch a, isArrow := leadingArrow(s.rest); {
	case s.rest == "":
	case isArrow:
		s.next.kind, s.next.text = arrowToken, s.cut(len(a.text))
	case s.rest[0] == '"':
		s.scanQuoted()
	case strings.IndexByte(s.marks, s.rest[0]) >= 0:
		s.next.kind, s.next.text = markToken, s.cut(1)
	default:
		s.next.kind, s.next.text = wordToken, strings.TrimSpace(s.cut(s.wordLength()))
	}
	return taken
}

func (s *scanner) cut(n int) string {
	head := s.rest[:n]
	s.rest, s.line = s.rest[n:], s.line+strings.Count(head, "\n")
	return head
}

func (s *scanner) skipBlanks() {
	for {
		r, n := utf8.DecodeRuneInString(s.rest)
		if !unicode.IsSpace(r) || strings.ContainsRune(s.marks, r) {
			n = s.comment(s.rest)
		}
		if n == 0 {
			return
		}
		s.cut(n)
	}
}

func (s *scanner) scanQuoted() {
	for i := 1; i < len(s.rest); i++ {
		switch s.rest[i] {
		case '\\':
			i++
		case '"':
			s.next.kind, s.next.text = quotedToken, s.escapes.Replace(s.cut(i + 1)[1:i])
			return
		}
	}
	s.fail(s.line, "a quote is never closed")
}

func (s *scanner) wordLength() int {
	for i, r := range s.rest {
		_, isArrow := leadingArrow(s.rest[i:])
		ends := isArrow || r == '"' || strings.ContainsRune(s.marks, r) || !s.spaced && unicode.IsSpace(r)
		if i > 0 && (ends || s.comment(s.rest[i:]) > 0) {
			return i
		}
	}
	return len(s.rest)
}

// lineComment returns the length of a leading comment that runs to the end of the line.
func lineComment(rest, opener string) int {
	if !strings.HasPrefix(rest, opener) {
		return 0
	}
	line, _, _ := strings.Cut(rest, "\n")
	return len(line)
}
