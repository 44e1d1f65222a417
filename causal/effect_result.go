package causal

import (
	"math"
	"slices"

	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/scm"
	"github.com/causalflow/causalflow/scm/dag"
	"github.com/causalflow/causalflow/scm/table"
)

// An EffectResult is the answer of [Effect].
type EffectResult struct {
	Treatment    string `json:"treatment"`
	From         string `json:"from"`
	To           string `json:"to"`
	Outcome      string `json:"outcome"`
	OutcomeLevel string `json:"outcome_level,omitempty"`
	OnTreated    bool   `json:"on_treated"`
	By           string `json:"by,omitempty"`

	Findings
	// Level is the coverage of every interval.
	Level float64 `json:"level"`

	Route       dag.Route `json:"route"`
	AdjustedFor []string  `json:"adjusted_for"`
	Mediators   []string  `json:"mediators,omitempty"`
	Instruments []string  `json:"instruments,omitempty"`
	Assumptions []string  `json:"assumptions"`

	// Rows counts those that were used.
	Rows     int      `json:"rows"`
	Clusters int      `json:"clusters,omitempty"`
	Warnings []string `json:"warnings"`

	// Table is the data with each row's expected effect, and a mark where that
	// rests on extrapolation. It is nil where the route gives no effects for rows.
	Table *table.Table `json:"-"`
}

// Findings are the numbers of an [EffectResult]. Those that were not asked for are nil.
type Findings struct {
	// Estimate is the average effect.
	Estimate
	Method string `json:"method"`
	// MeanFrom and MeanTo are the mean outcomes whose difference it is.
	MeanFrom *Estimate `json:"mean_from,omitempty"`
	MeanTo   *Estimate `json:"mean_to,omitempty"`
	Overlap  *Overlap  `json:"overlap,omitempty"`
	// Cause tells how an instrument or an experiment got past a hidden cause.
	Cause *scm.Cause `json:"cause,omitempty"`

	// Shares has the effect on each level of an outcome of text with more than two.
	Shares      []ShareEffect    `json:"shares,omitempty"`
	Groups      []GroupEffect    `json:"groups,omitempty"`
	Curve       []Dose           `json:"curve,omitempty"`
	Quantiles   []QuantileEffect `json:"quantiles,omitempty"`
	Mediation   *Mediation       `json:"mediation,omitempty"`
	Causation   *Causation       `json:"causation,omitempty"`
	Sensitivity *Sensitivity     `json:"sensitivity,omitempty"`

	// RowEffects has each row's expected effect, or NaN for one that was not used.
	RowEffects []float64 `json:"-"`
}

// An Estimate is a value with its confidence interval.
type Estimate struct {
	Value float64 `json:"estimate"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
	SE    float64 `json:"se"`
}

// Overlap says how far the data hold both of the compared treatments in rows that are alike.
type Overlap struct {
	// Poor is set when enough rows are unsupported to matter.
	Poor bool `json:"poor"`
	// Unsupported is the share of the averaged rows that were very unlikely to get one of the treatments.
	Unsupported float64 `json:"unsupported"`
	// Arms describes the rows at From and at To, for a treatment with levels.
	Arms []Arm `json:"arms,omitempty"`
	// Propensity is each row's probability of To, for a treatment with levels.
	Propensity []float64 `json:"-"`

	marks []bool
}

// An Arm is the rows that got one level of the treatment.
type Arm struct {
	Level string `json:"level"`
	Rows  int    `json:"rows"`
	// Effective is the number of equally weighted rows that they are worth.
	Effective float64 `json:"effective_rows"`
}

// A ShareEffect is the effect on the probability of one level of the outcome.
type ShareEffect struct {
	Level string `json:"level"`
	Estimate
}

// A GroupEffect is the average effect among some of the rows.
type GroupEffect struct {
	Group string `json:"group"`
	Rows  int    `json:"rows"`
	Estimate
}

// A Dose is a point of the dose-response curve.
type Dose struct {
	// At is the treatment's value, and Label spells it.
	At    float64 `json:"at"`
	Label string  `json:"label"`
	// Mean is the mean outcome there, and Effect its difference from that at From.
	Mean   Estimate `json:"mean"`
	Effect Estimate `json:"effect"`
}

// A QuantileEffect is the difference between a quantile of the outcome at To and the same at From.
type QuantileEffect struct {
	Quantile float64 `json:"quantile"`
	From     float64 `json:"from"`
	To       float64 `json:"to"`
	Estimate
}

// Mediation splits the average effect in two.
type Mediation struct {
	// Direct is the natural direct effect: that of the treatment with the mediators as at From.
	Direct Estimate `json:"direct"`
	// Indirect is the natural indirect effect: that of the mediators' change with the treatment at To.
	Indirect Estimate `json:"indirect"`
}

// Causation holds the probabilities that the treatment decides a two-level outcome.
type Causation struct {
	// Necessity: that a row with To and the outcome would have lacked it at From.
	Necessity Probability `json:"necessity"`
	// Sufficiency: that a row with From and without the outcome would have had it at To.
	Sufficiency Probability `json:"sufficiency"`
	// Both: that a row would have the outcome at To and lack it at From.
	Both Probability `json:"necessity_and_sufficiency"`
}

// A Probability of causation has a value if, among rows that are alike, the
// treatment moves the outcome one way only. Its Bounds, those of Tian and
// Pearl, hold without that.
type Probability struct {
	Estimate
	Bounds Interval `json:"bounds"`
}

// Sensitivity traces the average effect against the correlation that a hidden
// cause would give the treatment's and the outcome's noise.
type Sensitivity struct {
	Trace []Confounded `json:"trace"`
	// Vanishes is the correlation at which the effect is zero, and Doubtful the
	// nearest at which its interval holds zero. Each is NaN if there is none.
	Vanishes float64 `json:"vanishes_at"`
	Doubtful float64 `json:"doubtful_at"`
}

// Confounded is the average effect if the noises have the given correlation.
type Confounded struct {
	Correlation float64 `json:"correlation"`
	Estimate
}

func (s *study) result(found *Findings) *EffectResult {
	r := &EffectResult{
		Treatment: s.treatment.Name, From: s.treatment.Spell(s.from), To: s.treatment.Spell(s.to),
		Outcome: s.outcome.Name, OutcomeLevel: s.OutcomeLevel, OnTreated: s.OnTreated, By: s.By,
		Findings: *found, Level: s.Level,
		Route: s.id.Route, AdjustedFor: namesOf(s.covariates), Mediators: namesOf(s.mediators),
		Instruments: namesOf(s.instruments), Assumptions: s.id.Assumptions,
		Rows: len(s.rows), Warnings: s.notes.warnings,
	}
	if found.Cause != nil {
		r.Assumptions = found.Cause.Assumptions(s.Outcome)
	}
	if s.clusters != nil {
		r.Clusters = s.units
	}
	if found.RowEffects == nil {
		return r
	}
	r.RowEffects = s.spread(found.RowEffects)
	r.Table = s.data.Append(table.NumberColumn("effect", r.RowEffects))
	if o := r.Overlap; o != nil {
		o.Propensity = s.spread(o.Propensity)
		if slices.Contains(o.marks, true) {
			marks := array.Of(len(o.marks), func(i int) float64 { return array.Indicator(o.marks[i]) })
			r.Table = r.Table.Append(table.NumberColumn("unsupported", s.spread(marks)))
		}
	}
	return r
}

// spread places the values of the study's rows among those of the table.
func (s *study) spread(values []float64) []float64 {
	if values == nil {
		return nil
	}
	all := slices.Repeat([]float64{math.NaN()}, s.data.Rows())
	for i, row := range s.rows {
		all[row] = values[i]
	}
	return all
}
