package modelfile

import (
	"strings"
	"testing"
)

func TestReadExplainsEachFault(t *testing.T) {
	var saved strings.Builder
	if err := Write(&saved, Causal, []float64{1.25, 7}); err != nil {
		t.Fatal(err)
	}
	good := saved.String()
	var back []float64
	if err := Read(strings.NewReader(strings.ReplaceAll(good, ",", ",\r\n ")), Causal, &back); err != nil || back[0] != 1.25 {
		t.Fatalf("an indented file gave %v, %v", back, err)
	}
	for file, want := range map[string]string{
		good[:len(good)/2]: "cut short",
		"a,b\n1,2\n":       "not a causalflow model",
		strings.Replace(good, `"version":1`, `"version":2`, 1): "upgrade causalflow",
		strings.Replace(good, `"causal"`, `"density"`, 1):      "holds a density model",
		strings.Replace(good, "1.25", "1.26", 1):               "checksum",
	} {
		if err := Read(strings.NewReader(file), Causal, &back); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
