package dag

// SHD returns the structural Hamming distance: the number of pairs of variables
// that the two graphs join differently, so that a reversed edge counts once.
// An undecided edge counts as its best guess.
func SHD(truth, guess *Graph) int {
	balance := map[Edge]int{}
	for _, e := range truth.BestGuess().edges {
		balance[e]++
	}
	for _, e := range guess.BestGuess().edges {
		balance[e]--
	}
	pairs := map[[2]string]bool{}
	for e, count := range balance {
		if count != 0 {
			pairs[[2]string{min(e.From, e.To), max(e.From, e.To)}] = true
		}
	}
	return len(pairs)
}

// SID returns the structural intervention distance of Peters and Bühlmann: the
// number of ordered pairs (x, y) of the true graph for which adjusting for the
// guessed parents of x gives the wrong effect of x on y.
func SID(truth, guess *Graph) int {
	wrong := 0
	for x, name := range truth.names {
		adjust := truth.setOf(guess.Parents(name))
		for y := range truth.names {
			q := truth.question(truth.newSet(x), truth.newSet(y))
			// The guess gives x no effect on its own parents.
			if adjust[y] && !q.causal.empty() || x != y && !adjust[y] && q.checkAdjustment(adjust) != nil {
				wrong++
			}
		}
	}
	return wrong
}
