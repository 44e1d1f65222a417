package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/causalflow/causalflow/causal"
	"github.com/causalflow/causalflow/internal/modelfile"
	"github.com/causalflow/causalflow/scm"
	"github.com/causalflow/causalflow/scm/density"
	"github.com/causalflow/causalflow/scm/table"
)

// A victim is a saved model to be damaged value by value, under a valid checksum.
type victim struct {
	name    string
	kind    modelfile.Kind
	content json.RawMessage
	rows    *table.Table
}

func loadVictims(t testing.TB) (victims []victim) {
	for _, name := range slices.Sorted(maps.Keys(keepsakes)) {
		path, v := filepath.Join("testdata", "saved", name), victim{name: name, kind: modelfile.Causal}
		if filepath.Ext(name) == ".flow" {
			v.kind = modelfile.Density
		}
		file, err := os.ReadFile(path)
		if err == nil {
			err = modelfile.Read(bytes.NewReader(file), v.kind, &v.content)
		}
		if err == nil {
			v.rows, err = readSheet(t, path).table()
		}
		if err != nil {
			t.Fatal(err)
		}
		// One row lacks the cause and another the last column, so that queries must infer them.
		for row, name := range []string{"x", v.rows.Names()[len(v.rows.Names())-1]} {
			column, _ := v.rows.Column(name)
			codes, levels := column.Categories()
			codes[row] = math.NaN()
			v.rows = v.rows.With(table.CategoryColumn(name, codes, levels))
		}
		victims = append(victims, v)
	}
	return victims
}

// A spot is one value in a JSON document.
type spot struct {
	path  string
	value any
	set   func(any)
}

// spots lists every value, but only the two ends of a list of numbers.
func spots(path string, value any, set func(any)) []spot {
	found := []spot{{path, value, set}}
	switch parts := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(parts)) {
			found = append(found, spots(path+"."+key, parts[key], func(v any) { parts[key] = v })...)
		}
	case []any:
		for i, part := range parts {
			if _, isNumber := part.(float64); !isNumber || i == 0 || i == len(parts)-1 {
				found = append(found, spots(fmt.Sprintf("%s[%d]", path, i), part, func(v any) { parts[i] = v })...)
			}
		}
	}
	return found
}

// harms returns what might stand in a spot's place: extremes, other lengths, and its like from elsewhere.
func (s spot) harms(all []spot) []any {
	harms := []any{nil}
	switch v := s.value.(type) {
	case float64:
		harms = append(harms, -1, v+1, v-1, -v, 1e-320, 1e9, 1<<62, 1e308, -1e308)
	case bool:
		harms = append(harms, !v)
	case []any:
		harms = append(harms, v[:len(v)/2], v[min(1, len(v)):], slices.Concat(v, v), make([]any, len(v)))
	case map[string]any:
		harms = append(harms, map[string]any{})
	}
	for _, other := range all {
		if _, isNumber := other.value.(float64); !isNumber && other.path != s.path && filepath.Ext(other.path) == filepath.Ext(s.path) {
			harms = append(harms, other.value)
		}
	}
	return harms
}

// damage reads the choices in threes: two bytes for a spot, and one for its harm.
func (v victim) damage(t testing.TB, choices []byte) *bytes.Buffer {
	content := v.content
	for choice := range slices.Chunk(choices[:min(len(choices)/3, 4)*3], 3) {
		var edited, intact any
		_, _ = json.Unmarshal(content, &edited), json.Unmarshal(v.content, &intact)
		all := spots("", edited, func(v any) { edited = v })
		s := all[(int(choice[0])<<8|int(choice[1]))%len(all)]
		harms := s.harms(spots("", intact, nil))
		harm := harms[int(choice[2])%len(harms)]
		t.Logf("%s%s = %.60s", v.name, s.path, fmt.Sprint(harm))
		s.set(harm)
		content, _ = json.Marshal(edited)
	}
	file := new(bytes.Buffer)
	if err := modelfile.Write(file, v.kind, content); err != nil {
		t.Fatal(err)
	}
	return file
}

// load returns a function that puts every kind of question to the model, and words the answers.
func (v victim) load(file *bytes.Buffer) (ask func(context.Context) string, err error) {
	if v.kind == modelfile.Density {
		model, err := density.Decode(file)
		return func(ctx context.Context) string { return askDensity(ctx, model, v.rows) }, err
	}
	model, err := scm.Decode(file)
	return func(ctx context.Context) string { return askCausal(ctx, model, v.rows) }, err
}

func askDensity(ctx context.Context, model *density.Model, rows *table.Table) string {
	_, _ = model.Sample(ctx, 4, rand.New(rand.NewPCG(1, 1)))
	_, _, _ = model.Impute(ctx, rows, density.ImputeOptions{})
	return fmt.Sprint(model.Score(ctx, rows))
}

func askCausal(ctx context.Context, model *scm.Model, rows *table.Table) string {
	var p page
	describeFit(model, 1).print(&p)
	query := causal.Query{Do: []causal.Intervention{causal.Shift("x", 1)}, Extrapolate: true}
	if result, err := query.Intervene(ctx, model, 4); err == nil {
		p.distribution(result)
		_ = table.WriteFile(os.DevNull, result.After)
	}
	query.Draws = 2
	if answer, err := query.Counterfactual(ctx, model.Redraw(rand.New(rand.NewPCG(1, 1))), rows); err == nil {
		p.counterfactual(answer.Summary)
	}
	return p.text.String() + fmt.Sprint(model.LogDensity(ctx, rows.Take([]int{2, 3})))
}

// FuzzDamagedModel accepts any error and any answer, but no panic or hang.
func FuzzDamagedModel(f *testing.F) {
	victims, rng := loadVictims(f), rand.New(rand.NewPCG(1, 1))
	for k := range 10 * len(victims) {
		f.Add(byte(k%len(victims)), []byte{byte(rng.Uint32()), byte(rng.Uint32()), byte(rng.Uint32())})
	}
	f.Fuzz(func(t *testing.T, which byte, choices []byte) {
		v := victims[int(which)%len(victims)]
		if ask, err := v.load(v.damage(t, choices)); err == nil {
			ask(t.Context())
		}
	})
}

func TestAnEquationMustSuitItsVariable(t *testing.T) {
	victims := loadVictims(t)
	v := victims[slices.IndexFunc(victims, func(v victim) bool { return v.name == "types.model" })]
	var content struct {
		Variables []map[string]any `json:"variables"`
	}
	if err := json.Unmarshal(v.content, &content); err != nil {
		t.Fatal(err)
	}
	for _, to := range content.Variables {
		own := to["mechanism"]
		for _, from := range content.Variables {
			to["mechanism"] = from["mechanism"]
			v.content, _ = json.Marshal(content)
			if ask, err := v.load(v.damage(t, nil)); err == nil {
				ask(t.Context())
				if to["type"] == "unordered" && from["type"] == "positive" {
					t.Errorf("%s takes the equation of %s", to["name"], from["name"])
				}
			}
		}
		to["mechanism"] = own
	}
}
