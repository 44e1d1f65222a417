package causal_test

import (
	"testing"

	"github.com/causalflow/causalflow/causal"
	"github.com/causalflow/causalflow/scm"
	"github.com/causalflow/causalflow/scm/simulate"
)

func oddlyNamed() *scm.Model {
	var nodes []scm.Node
	for _, name := range []string{"a", "a=b", "c+", "blood pressure", "年齢"} {
		nodes = append(nodes, scm.Equation(name, nil, func(_ []float64, e float64) float64 { return e }))
	}
	return simulate.Must(nodes...)
}

func TestParseIntervention(t *testing.T) {
	for text, want := range map[string]string{
		"a=1.5":                  "a set to 1.5",
		"a=b=2":                  "a=b set to 2",
		"a=b*=2":                 "a=b multiplied by 2",
		"c+=1":                   "c+ set to 1",
		"c++=1":                  "c+ raised by 1",
		" blood pressure += -3 ": "blood pressure lowered by 3",
		`"年齢"=@next year`:        "年齢 set to each row's next year",
	} {
		if got := must(causal.ParseIntervention(text, oddlyNamed())).Describe(); got != want {
			t.Errorf("%s reads as %q, want %q", text, got, want)
		}
	}
}

func TestImpossibleInterventionsAreRefused(t *testing.T) {
	model, data := threshold(), parse("x,t,y\n0,no,1\n")
	for text, want := range map[string]string{
		"t=mabye": `"no", "yes"`,
		"t+=1":    "can only be set",
		"x=abc":   "takes a finite number",
		"x=Inf":   "takes a finite number",
		"x=NA":    "takes a finite number",
		"x/=0":    "no finite value",
		"x=@z":    `"z"`,
		"x=":      "not an intervention",
		"xx=1":    "no variable",
	} {
		do, err := causal.ParseIntervention(text, model)
		if err == nil {
			_, err = causal.Counterfactual(t.Context(), model, data, do)
		}
		refused(t, err, want)
	}
	_, err := causal.Counterfactual(t.Context(), model, data, causal.Set("x", 1), causal.Shift("x", 1))
	refused(t, err, "more than one")
}

func FuzzParseIntervention(f *testing.F) {
	f.Add("a=b*=2")
	f.Add(`"c+"=@a`)
	model := oddlyNamed()
	data := simulate.Rows(model, 2, 1)
	f.Fuzz(func(t *testing.T, text string) {
		do, err := causal.ParseIntervention(text, model)
		if err != nil {
			return
		}
		if !model.Graph().Has(do.Variable()) {
			t.Errorf("%q names %q", text, do.Variable())
		}
		query := causal.Query{Do: []causal.Intervention{do}}
		if where, err := causal.ParseCondition(text, data.Names()); err == nil {
			query.Where = append(query.Where, where)
		}
		_, _ = query.Counterfactual(t.Context(), model, data)
	})
}
