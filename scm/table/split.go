package table

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
)

const (
	whitespace  = ' ' // as a separator, any run of spaces and tabs
	noSeparator = 0   // the format has cells of its own
)

// A splitter cuts delimited text into records. Unlike encoding/csv it takes any
// line end, runs of whitespace, and quotes inside a bare cell, while still
// refusing a quote that never closes.
type splitter struct {
	name      string
	separator byte
	endsCell  [256]bool
	lines     *bufio.Scanner

	record   record // valid until the next call
	unquoted []byte // holds its cells that had doubled quotes
	nextLine int
	inQuotes bool
}

func newSplitter(in io.Reader, name string, separator byte) *splitter {
	s := &splitter{name: name, separator: separator, lines: bufio.NewScanner(in), nextLine: 1}
	s.endsCell['\n'], s.endsCell['\r'], s.endsCell[separator] = true, true, true
	s.endsCell['\t'] = separator == '\t' || separator == whitespace
	s.lines.Buffer(make([]byte, 1<<16), maxLineBytes)
	s.lines.Split(s.split)
	return s
}

var (
	errOpenQuote      = errors.New(`a quote opens and is never closed; close it, or write it as "" inside a quoted cell`)
	errTooManyColumns = fmt.Errorf("there are more than %d columns, which is the limit", maxColumns)
)

func (s *splitter) next() (record, error) {
	if s.lines.Scan() {
		return s.record, nil
	}
	err := s.lines.Err()
	switch {
	case err == nil:
		return record{}, io.EOF
	case errors.Is(err, bufio.ErrTooLong) && s.inQuotes:
		err = errOpenQuote
	case errors.Is(err, bufio.ErrTooLong):
		err = fmt.Errorf("the line is longer than %d MiB, which is the limit", maxLineBytes>>20)
	case !errors.Is(err, errOpenQuote) && !errors.Is(err, errTooManyColumns):
		return record{}, cannotRead(s.name, err)
	}
	return record{}, fmt.Errorf("%s, line %d: %w", s.name, s.nextLine, err)
}

// split is a bufio.SplitFunc that leaves the cells of one record in s.record.
func (s *splitter) split(data []byte, atEOF bool) (advance int, token []byte, err error) {
	if err := s.lines.Err(); err != nil || len(data) == 0 {
		return 0, nil, err // after a failed read, what is left may be half a line
	}
	end, breaks := s.splitLine(data)
	rest := data[end:]
	switch {
	case len(s.record.cells) > maxColumns:
		return 0, nil, errTooManyColumns
	case !atEOF && (len(rest) == 0 || string(rest) == "\r"):
		return 0, nil, nil
	case s.inQuotes:
		return 0, nil, errOpenQuote
	case len(rest) > 1 && rest[0] == '\r' && rest[1] == '\n':
		end += 2
	case len(rest) > 0:
		end++
	}
	s.record.line = s.nextLine
	s.nextLine += 1 + breaks
	return end, data[:end], nil
}

// splitLine returns where the record ends, and how many line breaks its cells hold.
func (s *splitter) splitLine(data []byte) (at, breaks int) {
	cells := s.record.cells[:0]
	s.unquoted, s.inQuotes = s.unquoted[:0], false
	for len(cells) <= maxColumns {
		if s.separator == whitespace {
			at = s.skipBlanks(data, at)
			if at == len(data) || s.endsCell[data[at]] {
				break
			}
		}
		start := at
		for at < len(data) && !s.endsCell[data[at]] {
			at++
		}
		cell := data[start:at]
		if len(cell) > 0 && cell[0] <= '"' { // a quote, or a space that may lead to one
			if inner, end, ok := s.quotedCell(data, start); ok {
				cell, at = inner, end
				breaks += bytes.Count(inner, []byte("\n"))
			}
		}
		cells = append(cells, cell)
		if at == len(data) || data[at] == '\n' || data[at] == '\r' {
			break
		}
		at++
	}
	s.record.cells = cells
	return at, breaks
}

func (s *splitter) skipBlanks(data []byte, at int) int {
	for at < len(data) && (data[at] == ' ' || data[at] == '\t' && s.separator == whitespace) {
		at++
	}
	return at
}

// quotedCell reads the cell at start if quotes enclose the whole of it.
func (s *splitter) quotedCell(data []byte, start int) (cell []byte, end int, ok bool) {
	open := s.skipBlanks(data, start)
	if open == len(data) || data[open] != '"' {
		return nil, 0, false
	}
	doubled := false
	for end = open + 1; ; end++ {
		i := bytes.IndexByte(data[end:], '"')
		if i < 0 {
			s.inQuotes = true
			return nil, len(data), true
		}
		end += i + 1
		if end == len(data) || data[end] != '"' {
			break
		}
		doubled = true
	}
	cell = data[open+1 : end-1]
	if s.separator != whitespace {
		end = s.skipBlanks(data, end)
	}
	if end < len(data) && !s.endsCell[data[end]] {
		// "Big" Jim is a bare cell, but across lines the quote was left open.
		s.inQuotes = s.inQuotes || bytes.ContainsAny(cell, "\r\n")
		return nil, 0, false
	}
	if doubled {
		cell = s.undouble(cell)
	}
	return cell, end, true
}

func (s *splitter) undouble(cell []byte) []byte {
	from := len(s.unquoted)
	for i := 0; i < len(cell); i++ {
		s.unquoted = append(s.unquoted, cell[i])
		if cell[i] == '"' {
			i++
		}
	}
	return s.unquoted[from:]
}
