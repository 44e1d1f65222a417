package linear

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/causalflow/causalflow/internal/lavaan"
	"github.com/causalflow/causalflow/scm/table"
)

// A reference is lavaan's fit of a model.
type reference struct {
	Name, Model, Data, Missing string
	Fit                        map[string]float64
	Parameters, Modifications  []map[string]any
}

func readJSON(t testing.TB, path string, into any) {
	t.Helper()
	text, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(text, into)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func references(t testing.TB) []reference {
	var all []reference
	readJSON(t, "testdata/simulated.json", &all)
	paths, _ := filepath.Glob("testdata/lavaan_*.json")
	for _, path := range paths {
		ref := reference{Name: filepath.Base(path)}
		readJSON(t, path, &ref)
		all = append(all, ref)
	}
	return all
}

func readData(t testing.TB, name string) *table.Table {
	t.Helper()
	path := filepath.Join("testdata", name)
	if _, err := os.Stat(path); err != nil {
		if os.Getenv("CAUSALFLOW_DATA") == "" {
			t.Skip("CAUSALFLOW_DATA is unset")
		}
		path = filepath.Join(os.Getenv("CAUSALFLOW_DATA"), "oracles", name)
	}
	data, err := table.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func fitText(t testing.TB, data *table.Table, text string, opts Options) (*Result, error) {
	spec, err := Parse(text)
	if err != nil {
		return nil, err
	}
	return Fit(t.Context(), data, spec, opts)
}

func mustFit(t testing.TB, data *table.Table, text string, opts Options) *Result {
	t.Helper()
	r, err := fitText(t, data, text, opts)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func key(lhs, op, rhs any) lavaan.Relation {
	return lavaan.Relation{Left: lhs.(string), Op: lavaan.Op(op.(string)), Right: rhs.(string)}.Key()
}

// agree demands 1e-4, relative to a value above 1 unless the comparison is strict.
func agree(t *testing.T, strict bool, what any, got map[string]float64, want map[string]any) {
	t.Helper()
	for field, value := range want {
		number, isNumber := value.(float64)
		tolerance := 1e-4
		if !strict {
			tolerance *= max(1, math.Abs(number))
		}
		if isNumber && !(math.Abs(got[field]-number) <= tolerance) {
			t.Errorf("%v: %s is %.8g, lavaan has %.8g", what, field, got[field], number)
		}
	}
}

func TestAgreesWithLavaan(t *testing.T) {
	for _, ref := range references(t) {
		t.Run(ref.Name, func(t *testing.T) {
			r := mustFit(t, readData(t, ref.Data), ref.Model, Options{Listwise: ref.Missing == "listwise"})
			strict := ref.Missing == ""
			if len(r.Parameters) != len(ref.Parameters) {
				t.Errorf("%d parameters, lavaan has %d", len(r.Parameters), len(ref.Parameters))
			}
			for _, want := range ref.Parameters {
				k := key(want["lhs"], want["op"], want["rhs"])
				i := slices.IndexFunc(r.Parameters, func(p Parameter) bool { return key(p.LHS, p.Op, p.RHS) == k })
				if i < 0 {
					t.Fatalf("%v is missing", k)
				}
				p := r.Parameters[i]
				agree(t, strict, k, map[string]float64{
					"est": p.Estimate, "se": p.SE, "z": p.Z, "pvalue": p.P, "ci_lower": p.Low, "ci_upper": p.High, "std_all": p.Standardised,
				}, want)
			}
			checkIndices(t, r, ref.Fit)
			checkModifications(t, r, ref.Modifications)
		})
	}
}

func checkIndices(t *testing.T, r *Result, want map[string]float64) {
	var got map[string]float64
	text, _ := json.Marshal(r.Fit)
	if err := json.Unmarshal(text, &got); err != nil {
		t.Fatal(err)
	}
	for name, value := range want {
		// Where a predictor has gaps, lavaan's baseline takes its moments from pairs of columns.
		agree(t, name != "baseline_chisq" || r.Missing == 0, "fit", got, map[string]any{name: value})
	}
}

func checkModifications(t *testing.T, r *Result, wanted []map[string]any) {
	got, err := r.Modifications(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range wanted {
		k := key(want["lhs"], want["op"], want["rhs"])
		i := slices.IndexFunc(got, func(m Modification) bool { return key(m.LHS, m.Op, m.RHS) == k })
		switch {
		case i >= 0:
			agree(t, false, k, map[string]float64{"mi": got[i].Index, "epc": got[i].Change}, want)
		case !r.top.roles[k.Left].exogenous(): // lavaan also tests paths into the variables that it conditions on
			t.Errorf("no modification index for %v", k)
		}
	}
}

func BenchmarkFit(b *testing.B) {
	for _, ref := range references(b) {
		b.Run(ref.Name, func(b *testing.B) {
			data := readData(b, ref.Data)
			for b.Loop() {
				mustFit(b, data, ref.Model, Options{Listwise: ref.Missing == "listwise"})
			}
		})
	}
}
