package table

// A lookup finds a name in a list: exactly, or else as the only one that is the
// same once tidied, or else once loosened.
type lookup struct {
	exact, tidied, loose map[string]int
	loosen               func(string) string
}

const several = -1

func newLookup(names []string, loosen func(string) string) lookup {
	l := lookup{map[string]int{}, map[string]int{}, map[string]int{}, loosen}
	for i, name := range names {
		l.exact[name] = i
		enter(l.tidied, tidy(name), i)
		enter(l.loose, loosen(tidy(name)), i)
	}
	return l
}

func enter(index map[string]int, key string, i int) {
	if _, taken := index[key]; taken {
		i = several
	}
	index[key] = i
}

func (l lookup) find(name string) (int, bool) {
	i, ok := l.exact[name]
	if !ok {
		i, ok = l.tidied[tidy(name)]
	}
	if !ok {
		i, ok = l.loose[l.loosen(tidy(name))]
	}
	return i, ok && i != several
}
