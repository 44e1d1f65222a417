package main

import "github.com/causalflow/causalflow/internal/words"

// Every page words numbers, so these go by short names.
var (
	number  = words.Number
	signed  = words.Signed
	percent = words.Percent
	pValue  = words.PValue
	count   = words.Count
)
