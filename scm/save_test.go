package scm_test

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"strconv"
	"testing"

	"github.com/causalflow/causalflow/internal/modelfile"
	"github.com/causalflow/causalflow/scm"
	"github.com/causalflow/causalflow/scm/simulate"
)

func encode(t testing.TB, model *scm.Model) []byte {
	var file bytes.Buffer
	if err := model.Encode(&file); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func TestASavedModelIsTheSameModelAndHoldsNoRows(t *testing.T) {
	data := simulate.Rows(simulate.Farm(), 400, 1)
	water := must(scm.Define("water", "rain_mm + irrigation_mm"))
	model := fit(t, data, "rain_mm -> irrigation_mm; water -> yield_t", scm.Options{Known: []scm.Node{water}})
	file := encode(t, model)
	loaded := must(scm.Decode(bytes.NewReader(file)))
	sample := func(m *scm.Model) scm.Values {
		rng := rand.New(rand.NewPCG(1, 1))
		return m.Redraw(rng).Sample(50, rng).Values
	}
	if !reflect.DeepEqual(sample(model), sample(loaded)) || !bytes.Equal(file, encode(t, loaded)) {
		t.Error("the loaded model differs")
	}
	shown := 0
	for _, y := range numbers(data, "yield_t") {
		if bytes.Contains(file, []byte(strconv.FormatFloat(y, 'f', -1, 64))) {
			shown++
		}
	}
	if shown > 2 {
		t.Errorf("the file shows %d values of the outcome, where only its range belongs", shown)
	}
}

func TestAGoEquationCannotBeSaved(t *testing.T) {
	refused(t, chain().Encode(new(bytes.Buffer)), `"a"`, "save")
}

// FuzzDecode changes the content and renews the checksum, as an attacker would.
func FuzzDecode(f *testing.F) {
	model := must(scm.Fit(f.Context(), simulate.Rows(chain(), 60, 1), chain().Graph(), scm.Options{}))
	var content json.RawMessage
	if err := modelfile.Read(bytes.NewReader(encode(f, model)), modelfile.Causal, &content); err != nil {
		f.Fatal(err)
	}
	f.Add([]byte(content))
	f.Fuzz(func(t *testing.T, content []byte) {
		var file bytes.Buffer
		if modelfile.Write(&file, modelfile.Causal, json.RawMessage(content)) != nil {
			return
		}
		model, err := scm.Decode(&file)
		if err != nil {
			return
		}
		rng := rand.New(rand.NewPCG(1, 1))
		world := model.Redraw(rng).Sample(4, rng)
		if world.Values.Rows() != 4 {
			t.Errorf("sampled %d rows", world.Values.Rows())
		}
		_, _ = model.LogDensity(t.Context(), model.Table(world.Values))
	})
}
