package discovery

import "github.com/causalflow/causalflow/scm/dag"

// A Result is a graph with the support for each of its edges.
type Result struct {
	// Nodes are the columns that were used, in the table's order.
	Nodes []string `json:"nodes"`
	// Edges are sorted by their causes' places in the table, then their effects'.
	Edges []Edge `json:"edges"`
	// Rows is the number of rows that were used.
	Rows int `json:"rows"`
	// Resampled lists every edge that the bootstrap met, the commonest first.
	Resampled []Frequency `json:"resampled,omitempty"`
	Warnings  []string    `json:"warnings"`
	// Graph has the nodes and the edges, of which the undecided are [dag.Undecided],
	// and any hidden common causes that the options declared.
	Graph *dag.Graph `json:"-"`
}

// An Edge says that From is a direct cause of To or, if it is not decided, that
// the two are directly related and this is the best guess at the direction.
type Edge struct {
	From string `json:"from"`
	To   string `json:"to"`
	// LogLikelihoodRatio is the evidence, in nats, for the graph against its best
	// rival with this edge reversed. It is zero if what is known leaves no rival.
	LogLikelihoodRatio float64 `json:"log_likelihood_ratio"`
	// StandardError is that of the ratio, from its spread over the rows.
	StandardError float64 `json:"standard_error"`
	// Confidence is the chance that the edge is there and points the right way,
	// calibrated on simulations.
	Confidence float64 `json:"confidence"`
	Decided    bool    `json:"decided"`
	// Basis says why the edge is decided, or why not.
	Basis Basis `json:"basis"`
	// Support is the evidence, in nats, that the graph would lose without the edge.
	Support float64 `json:"support"`
	// Family is the simplest that holds the equation found for To.
	Family Family `json:"family,omitempty"`
	// IndependenceP is the p-value of a test that To's noise is independent of its
	// parents. A small one says that the equation does not fit.
	IndependenceP float64 `json:"independence_p"`
	// Frequency is the share of the bootstrap's graphs that have this edge, if it ran.
	Frequency *float64 `json:"frequency,omitempty"`
}

// A Basis is the reason for an edge's verdict.
type Basis string

// The reasons for deciding an edge, and then those for leaving it undecided.
const (
	ByLikelihood Basis = "likelihood" // the data fit this direction clearly better
	ByKnowledge  Basis = "knowledge"  // the options allow no other direction
	TooClose     Basis = "close"      // both directions fit about as well
	Tied         Basis = "ties"       // few or heaped values could account for the difference
	Misfit       Basis = "misfit"     // neither direction fits, as with a hidden common cause
	Faint        Basis = "faint"      // the edge itself may be chance
)

// A Frequency is the share of the bootstrap's graphs that have an edge.
type Frequency struct {
	From      string  `json:"from"`
	To        string  `json:"to"`
	Frequency float64 `json:"frequency"`
}

// InGraph returns the edge as it stands in [Result.Graph].
func (e Edge) InGraph() dag.Edge {
	if e.Decided {
		return dag.Edge{From: e.From, To: e.To}
	}
	return dag.Edge{From: e.From, To: e.To, Kind: dag.Undecided}
}

// WriteFile saves the graph, with each edge's figures, in the format of the
// file's extension. [dag.Load] reads it back.
func (r *Result) WriteFile(path string) error {
	ratio, confidence, frequency := map[dag.Edge]float64{}, map[dag.Edge]float64{}, map[dag.Edge]float64{}
	for _, e := range r.Edges {
		key := e.InGraph()
		ratio[key], confidence[key] = e.LogLikelihoodRatio, e.Confidence
		if e.Frequency != nil {
			frequency[key] = *e.Frequency
		}
	}
	columns := []dag.Column{{Name: "log_likelihood_ratio", Values: ratio}, {Name: "confidence", Values: confidence}}
	if len(frequency) > 0 {
		columns = append(columns, dag.Column{Name: "frequency", Values: frequency})
	}
	return dag.WriteFile(path, r.Graph, columns...)
}
