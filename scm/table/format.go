package table

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/klauspost/compress/gzip"
)

// otherFormats are the first bytes of files that people mistake for tables.
var otherFormats = map[string]string{
	"\xd0\xcf\x11\xe0": "an old or password-protected Excel file",
	"\x1f\x8b":         "compressed twice",
	"\x28\xb5\x2f\xfd": "compressed with zstd",
	"\xfd7zXZ":         "compressed with xz",
	"BZh91AY":          "compressed with bzip2",
	"ARROW1":           "an Arrow file",
	"%PDF-":            "a PDF",
	"<?xml":            "XML",
	"<!DOCTYPE":        "a web page",
	"<!doctype":        "a web page",
	"<html":            "a web page",
	`{"`:               "JSON",
	"{\n":              "JSON",
	"[{":               "JSON",
	"[\n":              "JSON",
}

// newDecoder tells the format by the first bytes, since standard input has no extension.
func newDecoder(raw io.Reader, name string) (decoder, error) {
	const signatureBytes, bufferBytes = 16, 1 << 16
	in := bufio.NewReaderSize(raw, bufferBytes)
	head, err := in.Peek(signatureBytes)
	if bytes.HasPrefix(head, []byte("\x1f\x8b")) {
		if raw, err = gzip.NewReader(in); err != nil {
			return nil, cannotRead(name, err)
		}
		in = bufio.NewReaderSize(raw, bufferBytes)
		head, err = in.Peek(signatureBytes)
	}
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, cannotRead(name, err)
	case bytes.HasPrefix(head, []byte("PK\x03\x04")):
		return newSheetDecoder(in, name)
	case bytes.HasPrefix(head, []byte("PAR1\x15")):
		whole, err := randomAccess(raw, in)
		if err != nil {
			return nil, cannotRead(name, err)
		}
		return newParquetDecoder(whole, name)
	}
	for signature, format := range otherFormats {
		if bytes.HasPrefix(head, []byte(signature)) {
			return nil, fmt.Errorf("%s is %s; save it as CSV, xlsx or Parquet", name, format)
		}
	}
	return newTextDecoder(in, name)
}

// randomAccess uses a file in place, and takes anything else into memory.
func randomAccess(raw, buffered io.Reader) (*io.SectionReader, error) {
	if file, ok := raw.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return io.NewSectionReader(file, 0, info.Size()), nil
		}
	}
	all, err := io.ReadAll(buffered)
	return io.NewSectionReader(bytes.NewReader(all), 0, int64(len(all))), err
}

// blameFile, deferred, turns a library's panic on a damaged file into an error.
func blameFile(name string, err *error) {
	if cause := recover(); cause != nil {
		*err = damaged(name, fmt.Errorf("%v", cause))
	}
}

func damaged(name string, cause error) error {
	return fmt.Errorf("%s is damaged or cut short (%w); copy or export it again", name, cause)
}
