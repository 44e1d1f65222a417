package main

import (
	"github.com/causalflow/causalflow/scm/table"
)

// A rowSource gives DATA in chunks, of which the first is at hand from the start.
type rowSource struct {
	first    *table.Table
	rest     func() (*table.Table, error)
	close    func()
	progress func(done, total int)
	rows     int
}

func (a *app) openRows(path string) (*rowSource, error) {
	reader, err := table.Open(path)
	if err != nil {
		return nil, err
	}
	next := func() (*table.Table, error) {
		chunk, err := reader.Next()
		if err == nil {
			a.warn(chunk.Warnings()...)
		}
		return chunk, err
	}
	first, err := next()
	if err != nil {
		reader.Close()
		return nil, err
	}
	return &rowSource{first: first, rest: next, close: reader.Close, progress: a.progress("Rows answered")}, nil
}

func (s *rowSource) next() (chunk *table.Table, err error) {
	s.progress(s.rows, 0)
	chunk = s.first
	if s.rows > 0 {
		chunk, err = s.rest()
	}
	if err == nil {
		s.rows += chunk.Rows()
	}
	return chunk, err
}

// A rowSink writes chunks to -o, if that was given, and keeps the first to show.
type rowSink struct {
	first  *table.Table
	writer *table.Writer
}

func (a *app) createRows() (*rowSink, error) {
	if a.output == "" {
		return &rowSink{}, nil
	}
	writer, err := table.Create(a.output)
	return &rowSink{writer: writer}, err
}

func (s *rowSink) write(chunk *table.Table) error {
	if s.first == nil {
		s.first = chunk
	}
	if s.writer == nil {
		return nil
	}
	return s.writer.Write(chunk)
}

func (s *rowSink) commit() error {
	if s.writer == nil {
		return nil
	}
	return s.writer.Commit()
}

// close discards the file unless it was committed.
func (s *rowSink) close() {
	if s.writer != nil {
		s.writer.Close()
	}
}
