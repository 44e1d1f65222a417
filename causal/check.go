package causal

import (
	"context"
	"fmt"
	"strings"

	"github.com/causalflow/causalflow/scm"
	"github.com/causalflow/causalflow/scm/dag"
	"github.com/causalflow/causalflow/scm/table"
)

// falseAlarms is the chance that a right model fails each of the two kinds of
// test, the graph's and the mechanisms', however many variables it has.
const falseAlarms = 0.01

// CheckOptions adjust [Check]. The zero value is for the data that the model was fitted to.
type CheckOptions struct {
	// Fresh says that the model has not seen these rows, so none need be held out.
	Fresh bool
	// Intervened is as in [scm.Options].
	Intervened string
	Seed       uint64
}

// A Diagnosis says whether data contradict a model.
type Diagnosis struct {
	Rows         int  `json:"rows"`
	Contradicted bool `json:"contradicted"`
	// Verdict has one plain sentence for each finding.
	Verdict []string `json:"verdict"`
	// MissingEdges would together account for the failed independencies.
	MissingEdges   []MissingEdge      `json:"missing_edges"`
	Independencies []IndependenceTest `json:"independencies"`
	Mechanisms     []MechanismTest    `json:"mechanisms"`
}

// A MissingEdge is a dependence that the graph lacks. The direction is the one
// that fits better; a hidden common cause would look much the same.
type MissingEdge struct {
	From string  `json:"from"`
	To   string  `json:"to"`
	P    float64 `json:"p"`
}

// An IndependenceTest tests that the noises of two variables with no edge
// between them are independent, as they are if A and B are, given the rest.
type IndependenceTest struct {
	A     string   `json:"a"`
	B     string   `json:"b"`
	Given []string `json:"given"`
	P     float64  `json:"p"`
	// Strength reads roughly like a squared correlation.
	Strength float64 `json:"strength"`
	Failed   bool    `json:"failed"`
}

// A MechanismTest judges one equation on rows that it was not fitted to.
type MechanismTest struct {
	Variable string `json:"variable"`
	// Within50 and Within90 are the shares of rows inside its central intervals.
	Within50 float64 `json:"within_50"`
	Within90 float64 `json:"within_90"`
	// CalibrationP tests that the noise is standard normal.
	CalibrationP  float64 `json:"calibration_p"`
	Miscalibrated bool    `json:"miscalibrated"`
	// Parent is the one on which the noise depends most, and ParentP tests that it does not.
	Parent       string  `json:"parent,omitempty"`
	ParentP      float64 `json:"parent_p"`
	MissesParent bool    `json:"misses_parent"`
}

// Check tests the independencies that the model's graph implies, each noise
// against its variable's parents, and each mechanism's calibration.
func Check(ctx context.Context, model *scm.Model, data *table.Table, opts CheckOptions) (*Diagnosis, error) {
	e, err := examine(ctx, model, data, opts)
	if err != nil {
		return nil, err
	}
	d := &Diagnosis{Rows: e.values.Rows()}
	if d.Mechanisms, err = e.testMechanisms(ctx); err != nil {
		return nil, err
	}
	if d.Independencies, err = e.testIndependencies(ctx); err != nil {
		return nil, err
	}
	if d.MissingEdges, err = e.findMissingEdges(ctx, d.Independencies); err != nil {
		return nil, err
	}
	d.judge()
	return d, nil
}

func (d *Diagnosis) judge() {
	sayf := func(format string, args ...any) { d.Verdict = append(d.Verdict, fmt.Sprintf(format, args...)) }
	for _, edge := range d.MissingEdges {
		sayf("%s and %s are related in a way that the graph does not allow: add %s, or else the reverse edge or a common cause.",
			edge.From, edge.To, dag.Edge{From: edge.From, To: edge.To})
	}
	for _, m := range d.Mechanisms {
		var faults []string
		if m.MissesParent {
			faults = append(faults, "what it leaves unexplained still depends on "+m.Parent)
		}
		if m.Miscalibrated {
			faults = append(faults, fmt.Sprintf("its 50%% and 90%% intervals hold %.0f%% and %.0f%% of held-out rows, which do not follow its distribution", 100*m.Within50, 100*m.Within90))
		}
		if faults != nil {
			sayf("The equation of %s fits poorly: %s. Try another mechanism or type for it, or look for a missing cause or a reversed edge.", m.Variable, strings.Join(faults, ", and "))
		}
	}
	d.Contradicted = d.Verdict != nil
	if d.Contradicted {
		return
	}
	sayf("The data do not contradict the graph or its equations. That is no proof: other graphs may fit as well.")
	if len(d.Independencies) == 0 {
		sayf("This graph implies no independence, so only its equations could be tested.")
	}
}
