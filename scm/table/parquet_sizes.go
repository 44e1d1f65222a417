package table

import (
	"encoding/binary"
	"errors"
	"io"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// The Parquet library allocates whatever size a file claims, and running out of
// memory is no panic that could be recovered. So the claims are checked first.

const (
	maxPageBytes  = 1 << 30
	maxPageValues = 1 << 27
	// A page's header may quote its least and greatest cells, twice.
	maxHeaderBytes = 8 * maxLineBytes
	maxThriftDepth = 32
)

var errFalseSize = errors.New("it claims a size that is false or past the limit")

// checkFooter makes sure that the footer holds every list that it announces.
func checkFooter(in *io.SectionReader) error {
	var tail [8]byte // the footer's length, and the signature
	end := in.Size() - int64(len(tail))
	if _, err := in.ReadAt(tail[:], end); err != nil {
		return err
	}
	size := int64(binary.LittleEndian.Uint32(tail[:]))
	if size > end || string(tail[4:]) != "PAR1" {
		return io.ErrUnexpectedEOF
	}
	footer := make([]byte, size)
	if _, err := in.ReadAt(footer, end-size); err != nil {
		return err
	}
	return skipThrift(new(thrift.CompactProtocol).NewReaderFromBytes(footer), thrift.STRUCT, 0)
}

// checkPages holds each page of a column chunk to the chunk's own totals, and to the limits.
func checkPages(in *io.SectionReader, chunk *format.ColumnMetaData) error {
	at := chunk.DataPageOffset
	if chunk.DictionaryPageOffset != 0 {
		at = chunk.DictionaryPageOffset
	}
	if at < 0 || chunk.TotalCompressedSize < 0 || chunk.TotalCompressedSize > in.Size()-at {
		return errFalseSize
	}
	for end := at + chunk.TotalCompressedSize; at < end; {
		header, length, err := readPageHeader(io.NewSectionReader(in, at, end-at))
		if err != nil {
			return err
		}
		at += int64(length) + int64(header.CompressedPageSize)
		size, values := int64(header.UncompressedPageSize), int64(max(header.DataPageHeader.V.NumValues, header.DataPageHeaderV2.V.NumValues))
		if header.CompressedPageSize < 0 || at > end || size > min(maxPageBytes, max(chunk.TotalUncompressedSize, in.Size())) ||
			values > min(maxPageValues, chunk.NumValues) || int64(header.DictionaryPageHeader.V.NumValues) > 8*size {
			return errFalseSize
		}
	}
	return nil
}

// readPageHeader reads ever more bytes, since a header does not say how long it is.
func readPageHeader(in *io.SectionReader) (header format.PageHeader, length int, err error) {
	var protocol thrift.CompactProtocol
	for size := int64(256); ; size *= 8 {
		start := make([]byte, min(size, in.Size()))
		if _, err := in.ReadAt(start, 0); err != nil {
			return header, 0, err
		}
		r := protocol.NewReaderFromBytes(start)
		if err = skipThrift(r, thrift.STRUCT, 0); err == nil {
			err = thrift.Unmarshal(&protocol, start[:r.BytesRead()], &header)
			return header, r.BytesRead(), err
		}
		if size >= min(in.Size(), maxHeaderBytes) {
			return header, 0, err
		}
	}
}

// skipThrift reads past one value without keeping any of it.
func skipThrift(r thrift.Reader, kind thrift.Type, depth int) (err error) {
	if depth > maxThriftDepth {
		return errFalseSize
	}
	switch kind {
	case thrift.TRUE, thrift.FALSE, thrift.I8:
		_, err = r.ReadInt8()
	case thrift.I16, thrift.I32, thrift.I64:
		_, err = r.ReadInt64()
	case thrift.DOUBLE:
		_, err = r.ReadFloat64()
	case thrift.BINARY:
		_, err = r.ReadBytes()
	case thrift.LIST:
		var list thrift.List
		for list, err = r.ReadList(); err == nil && list.Size > 0; list.Size-- {
			err = skipThrift(r, list.Type, depth+1)
		}
	case thrift.STRUCT:
		err = skipFields(r, depth)
	default: // Parquet has no sets or maps.
		err = errFalseSize
	}
	return err
}

func skipFields(r thrift.Reader, depth int) error {
	for {
		field, err := r.ReadField()
		if err != nil || field.Type == thrift.STOP {
			return err
		}
		if field.Type == thrift.TRUE || field.Type == thrift.FALSE { // Its type is its value.
			continue
		}
		if err := skipThrift(r, field.Type, depth+1); err != nil {
			return err
		}
	}
}
