package table

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
)

// Limits, far above real use, past which a file is refused at once.
const (
	maxColumns   = 1 << 14 // as in Excel
	maxLineBytes = 1 << 20 // a page of such cells fits the offsets in a page
)

const chunkRows = 4 * pageRows

// A decoder reads one format.
type decoder interface {
	// decode returns up to limit rows, and none at the end, with the warnings
	// that have arisen since the last call.
	decode(limit int) (columns []*Column, warnings []string, err error)
}

// ReadFile reads a whole file, or standard input for "-".
func ReadFile(path string) (*Table, error) {
	r, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return r.read(math.MaxInt)
}

// Read reads a whole table, in the format that its content shows. The name
// appears in messages.
func Read(in io.Reader, name string) (*Table, error) {
	d, err := newDecoder(in, name)
	if err != nil {
		return nil, err
	}
	return (&Reader{name: name, decoder: d}).read(math.MaxInt)
}

// A Reader reads a file in chunks, holding only a few at a time. It is not safe
// for concurrent use.
type Reader struct {
	name    string
	file    *os.File // nil for standard input
	decoder decoder
	started bool

	readsAhead bool
	ahead      chan chunk // delivers the chunk that is being read
	err        error
}

type chunk struct {
	table *Table
	err   error
}

// Open starts reading a file, or standard input for "-".
func Open(path string) (*Reader, error) {
	r, in := &Reader{name: "standard input"}, os.Stdin
	var err error
	if path != "-" {
		if in, err = os.Open(path); err != nil {
			return nil, cannotRead(path, err)
		}
		r.name, r.file = path, in
	}
	// Close waits for a read in progress, which on a pipe could be for ever.
	info, err := in.Stat()
	r.readsAhead = err == nil && info.Mode().IsRegular()
	if r.decoder, err = newDecoder(in, r.name); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

// Next returns the next 16,384 rows, or those that are left, and then io.EOF.
// The file is closed by then, so a Writer can replace it on any system.
func (r *Reader) Next() (*Table, error) {
	if r.err != nil {
		return nil, r.err
	}
	if r.ahead == nil {
		r.startChunk()
	}
	next := <-r.ahead
	r.ahead = nil
	if next.err != nil {
		r.Close()
		r.err = next.err
	} else if r.readsAhead {
		r.startChunk()
	}
	return next.table, next.err
}

func (r *Reader) startChunk() {
	ahead := make(chan chunk, 1)
	r.ahead = ahead
	go func() {
		t, err := r.read(chunkRows)
		ahead <- chunk{t, err}
	}()
}

func (r *Reader) read(limit int) (*Table, error) {
	columns, warnings, err := r.decoder.decode(limit)
	if err != nil {
		return nil, err
	}
	t, err := New(columns...)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: %w", r.name, err)
	case t.Rows() == 0 && r.started:
		return nil, io.EOF
	case t.Rows() == 0:
		return nil, fmt.Errorf("%s has column names but no rows of data", r.name)
	}
	r.started, t.source, t.warnings = true, r.name, warnings
	return t, nil
}

// Close releases the file.
func (r *Reader) Close() {
	if r.ahead != nil {
		<-r.ahead
	}
	if r.file != nil {
		_ = r.file.Close()
	}
	r.ahead, r.file, r.err = nil, nil, fs.ErrClosed
}

func cannotRead(name string, err error) error {
	if inPath, ok := errors.AsType[*fs.PathError](err); ok {
		err = inPath.Err
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("cannot read %s: it is cut short; copy or export it again", name)
	}
	return fmt.Errorf("cannot read %s: %w", name, err)
}
