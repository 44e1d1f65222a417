// Package modelfile is the envelope of every saved model: one JSON object that
// names its format, version and kind, and carries a checksum of the model.
package modelfile

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
)

const (
	format = "causalflow"
	// Version is the format that Write produces, and the newest that Read accepts.
	Version = 1
	// MaxBytes is the size past which a model file is refused.
	MaxBytes = 256 << 20
)

// A Kind says what a file holds.
type Kind string

// The kinds of model.
const (
	Causal  Kind = "causal"
	Density Kind = "density"
)

type envelope struct {
	Format  string          `json:"format"`
	Version int             `json:"version"`
	Kind    Kind            `json:"kind"`
	SHA256  string          `json:"sha256"`
	Model   json.RawMessage `json:"model"`
}

// Write saves a model that encodes as JSON.
func Write(w io.Writer, kind Kind, model any) error {
	body, err := json.Marshal(model)
	if err != nil {
		return fmt.Errorf("cannot save the model: %w", err)
	}
	if len(body) > MaxBytes-1024 { // leave room for the envelope
		return fmt.Errorf("cannot save the model: it is over the limit of %d MiB", MaxBytes>>20)
	}
	return json.NewEncoder(w).Encode(envelope{format, Version, kind, checksum(body), body})
}

// Read decodes a file of the given kind into model.
func Read(r io.Reader, kind Kind, model any) error {
	data, err := io.ReadAll(io.LimitReader(r, MaxBytes+1))
	if err != nil {
		return err
	}
	var file envelope
	switch err := json.Unmarshal(data, &file); {
	case len(data) > MaxBytes:
		return fmt.Errorf("over the limit of %d MiB for a model file", MaxBytes>>20)
	case err != nil && bytes.Contains(data[:min(len(data), 64)], []byte(format)):
		return Damaged(errors.New("it is cut short or is not valid JSON"))
	case file.Format != format:
		return errors.New("not a causalflow model file; make one with `causalflow fit`")
	case file.Version > Version:
		return fmt.Errorf("model format %d is newer than this release reads (%d); upgrade causalflow", file.Version, Version)
	case file.Kind != kind:
		return fmt.Errorf("holds a %s model where a %s one is needed; `causalflow fit` makes causal models and `causalflow flow fit` density models", file.Kind, kind)
	case file.Version < 1 || file.SHA256 != checksum(file.Model):
		return Damaged(errors.New("its checksum does not match"))
	}
	if err := json.Unmarshal(file.Model, model); err != nil {
		return Damaged(err)
	}
	return nil
}

// Load opens a file for read, and names it in any error.
func Load[Model any](path string, read func(io.Reader) (Model, error)) (model Model, err error) {
	file, err := os.Open(path)
	if err != nil {
		return model, err
	}
	defer file.Close()
	if model, err = read(file); err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return model, err
}

// Damaged words a fault in a file's content, with the remedy.
func Damaged(cause error) error {
	return fmt.Errorf("the model file is damaged: %w; restore it or fit the model again", cause)
}

// checksum ignores white space, so that a file survives being indented.
func checksum(body []byte) string {
	var compact bytes.Buffer
	if json.Compact(&compact, body) != nil {
		return "invalid"
	}
	sum := sha256.Sum256(compact.Bytes())
	return hex.EncodeToString(sum[:])
}
