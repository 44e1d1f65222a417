package mechanism

// A Type is the kind of values that a variable takes.
type Type string

// The types of variable.
const (
	Continuous   Type = "continuous"    // any number
	Positive     Type = "positive"      // above zero
	Bounded      Type = "bounded"       // from Low to High, perhaps with a mass at either
	ZeroInflated Type = "zero-inflated" // exactly zero, or a positive amount
	Count        Type = "count"         // 0, 1, 2, …
	Binary       Type = "binary"        // one of two values
	Ordinal      Type = "ordinal"       // one of a few ordered values
	Unordered    Type = "unordered"     // one of several levels with no order
)

// A Variable is a named column's type and domain. Numbers stand for
// themselves, and text stands as its index in Levels.
type Variable struct {
	Name string `json:"name"`
	Type Type   `json:"type"`

	// Levels spell the values of a text variable, and of every unordered one.
	Levels []string `json:"levels,omitempty"`
	// Values are those that a binary, ordinal or unordered variable can take,
	// ascending: 0, 1, 2, … where it has Levels.
	Values []float64 `json:"values,omitempty"`
	// Low and High are the limits of a bounded variable.
	Low  float64 `json:"low,omitempty"`
	High float64 `json:"high,omitempty"`
}

// A Column is a variable with its value in each row.
type Column struct {
	Variable
	Data []float64
}
