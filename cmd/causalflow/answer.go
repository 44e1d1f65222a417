package main

import (
	"bytes"
	"fmt"
	"math"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

// warn keeps warnings for the answer, each one once.
func (a *app) warn(warnings ...string) {
	for _, warning := range warnings {
		if !slices.Contains(a.warnings, warning) {
			a.warnings = append(a.warnings, warning)
		}
	}
}

// answer ends a command. With --json it prints result, a struct or a map, and
// otherwise what describe writes for a person. Warnings go to standard error,
// and so does the description when -o has taken standard output.
func (a *app) answer(result any, describe func(p *page)) error {
	a.clearProgress()
	var text []byte
	if a.json {
		var err error
		if text, err = a.marshal(result); err != nil {
			return err
		}
	} else {
		var p page
		describe(&p)
		text = p.text.Bytes()
	}
	out := a.stdout
	if a.outputIsStdout() {
		out = a.stderr
	}
	_, err := out.Write(text)
	for _, warning := range a.warnings {
		fmt.Fprintln(a.stderr, "warning:", printable(warning))
	}
	return err
}

// jsonOptions follow encoding/json, except that a nil slice is [], HTML is not
// escaped, and NaN and the infinities are null.
var jsonOptions = json.JoinOptions(
	json.Deterministic(true),
	jsontext.AllowInvalidUTF8(true),
	jsonv1.OmitEmptyWithLegacySemantics(true),
	json.WithMarshalers(json.MarshalToFunc(func(out *jsontext.Encoder, v float64) error {
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return out.WriteToken(jsontext.Null)
		}
		return out.WriteToken(jsontext.Float(v))
	})),
)

// marshal writes result with a member "warnings", which gathers the app's
// and any that result has.
func (a *app) marshal(result any) ([]byte, error) {
	object, err := json.Marshal(result, jsonOptions)
	if err != nil {
		return nil, err
	}
	var parts struct {
		Members  jsontext.Value `json:",embed"`
		Warnings []string       `json:"warnings"`
	}
	if err := json.Unmarshal(object, &parts); err != nil {
		return nil, err
	}
	a.warn(parts.Warnings...)
	parts.Warnings = a.warnings

	var text bytes.Buffer
	err = json.MarshalEncode(jsontext.NewEncoder(&text, jsonOptions, jsontext.WithIndent("  ")), parts)
	return text.Bytes(), err
}
