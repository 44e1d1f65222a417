package report

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/internal/chart"
	"github.com/causalflow/causalflow/internal/normal"
	"github.com/causalflow/causalflow/scm"
	"github.com/causalflow/causalflow/scm/dag"
	"github.com/causalflow/causalflow/scm/mechanism"
)

const curvePoints = 48

// A link is a directed edge of a fitted model, measured on some rows.
type link struct {
	dag.Edge
	from, to int
	// strength is how far the effect moves, in its own standard deviations, when
	// this cause alone is swapped between rows. In a linear equation it is the
	// size of the standardised coefficient.
	strength float64
	// trend is 1 or -1 if the effect nearly always moves with or against the cause, and else 0.
	trend float64
}

// rerun returns variable j's values with some columns replaced and each row's noise kept.
func rerun(model *scm.Model, world *scm.World, j int, replaced map[int][]float64) []float64 {
	values := slices.Clone(world.Values)
	for k, column := range replaced {
		values[k] = column
	}
	x := make([]float64, values.Rows())
	model.Given(j, values).Generate(x, world.Noise(j))
	return x
}

func measure(model *scm.Model, world *scm.World, edge dag.Edge, rng *rand.Rand) link {
	l := link{Edge: edge, from: indexOf(model, edge.From), to: indexOf(model, edge.To)}
	cause, effect := world.Values[l.from], world.Values[l.to]
	swapped, other := array.Pick(cause, rng.Perm(len(cause))), array.Pick(effect, rng.Perm(len(effect)))
	moved := rerun(model, world, l.to, map[int][]float64{l.from: swapped})
	unordered := model.Node(l.to).Type == mechanism.Unordered
	var change, spread, along, total float64
	for i := range moved {
		rise, apart := moved[i]-effect[i], other[i]-effect[i]
		if unordered {
			rise, apart = min(math.Abs(rise), 1), min(math.Abs(apart), 1)
		}
		change, spread = change+rise*rise, spread+apart*apart
		along, total = along+rise*math.Copysign(1, swapped[i]-cause[i]), total+math.Abs(rise)
	}
	l.strength = math.Sqrt(change / cmp.Or(spread, 1))
	if !unordered && model.Node(l.from).Type != mechanism.Unordered && math.Abs(along) > 0.8*total {
		l.trend = math.Copysign(1, along)
	}
	return l
}

// indexOf is for names that come from the model's own graph.
func indexOf(model *scm.Model, name string) int {
	j, _ := model.Index(name)
	return j
}

// commonest returns a variable's most frequent values, in their own order.
func commonest(v mechanism.Variable, column []float64, most int) []float64 {
	counts := map[float64]int{}
	for _, x := range column {
		counts[x]++
	}
	levels := slices.Clone(v.Values)
	slices.SortStableFunc(levels, func(a, b float64) int { return counts[b] - counts[a] })
	return slices.Sorted(slices.Values(levels[:min(len(levels), most)]))
}

// A section is one equation seen along one parent, with the others held at typical values.
type section struct {
	cause, effect scm.Node
	// x and y are the rows, each moved to those typical values with its own noise.
	x, y  []float64
	grid  []float64
	given mechanism.Conditional // at the grid
}

func sectionOf(model *scm.Model, world *scm.World, l link) section {
	s := section{cause: model.Node(l.from), effect: model.Node(l.to), x: world.Values[l.from]}
	s.grid = commonest(s.cause.Variable, s.x, mostLevels)
	if s.cause.Values == nil {
		ends := quantiles(s.x, 0.001, 0.999)
		s.grid = floats.Span(make([]float64, curvePoints), ends[0], ends[1])
	}
	held, along := map[int][]float64{}, model.Unknown(len(s.grid))
	for _, name := range s.effect.Parents {
		if j := indexOf(model, name); j != l.from {
			typical := quantiles(world.Values[j], 0.5)
			if model.Node(j).Type == mechanism.Unordered {
				typical = commonest(model.Node(j).Variable, world.Values[j], 1)
			}
			held[j], along[j] = slices.Repeat(typical, len(s.x)), slices.Repeat(typical, len(s.grid))
		}
	}
	along[l.from] = s.grid
	s.y, s.given = rerun(model, world, l.to, held), model.Given(l.to, along)
	return s
}

func (s section) panel(points int) chart.Panel {
	title := s.cause.Name + " → " + s.effect.Name
	switch levels := s.effect.Type == mechanism.Binary || s.effect.Values != nil && s.effect.IsText(); {
	case levels:
		return s.chances(title)
	case s.cause.Values != nil:
		return s.byLevel(title, points)
	}
	c := chart.New(title, s.cause.Name, s.effect.Name)
	scatter(c, s.x, s.y, points, chart.Grey)
	low, mean, high := s.band()
	c.Band(s.grid, low, high, chart.Blue)
	c.Line(s.grid, mean, chart.Blue)
	c.Key("rows", chart.Grey)
	c.Key("mean, in a band for 90% of rows", chart.Blue)
	// One stray row must not flatten the picture.
	ends := quantiles(slices.Concat(s.y, mean), 0.003, 0.997)
	bottom, top := min(ends[0], floats.Min(mean)), max(ends[1], floats.Max(mean))
	c.Frame(s.grid[0], s.grid[len(s.grid)-1], bottom-(top-bottom)/20, top+(top-bottom)/20)
	return c.Panel()
}

func (s section) band() (low, mean, high []float64) {
	at := func(share float64) []float64 {
		y := make([]float64, len(s.grid))
		s.given.Generate(y, [][]float64{slices.Repeat([]float64{normal.Quantile(share)}, len(y))})
		return y
	}
	mean = make([]float64, len(s.grid))
	s.given.Mean(mean)
	return at(0.05), mean, at(0.95)
}

func (s section) levelNames() (names []string) {
	for _, level := range s.grid {
		names = append(names, s.cause.Spell(level))
	}
	return names
}

func (s section) byLevel(title string, points int) chart.Panel {
	c, rng := chart.New(title, s.effect.Name, s.cause.Name), rand.New(rand.NewPCG(1, 1))
	heights := slices.Repeat([]float64{math.NaN()}, len(s.x))
	for i, x := range s.x {
		if k := slices.Index(s.grid, x); k >= 0 {
			heights[i] = 0.6*(rng.Float64()-0.5) - float64(k)
		}
	}
	scatter(c, s.y, heights, points, chart.Grey)
	low, mean, high := s.band()
	for k := range s.grid {
		c.Range(-float64(k), low[k], mean[k], high[k], chart.Blue)
	}
	c.Rows(s.levelNames())
	c.Key("rows", chart.Grey)
	c.Key("mean, and the range of 90% of rows", chart.Blue)
	return c.Panel()
}

// chances draws the probability of each of the effect's commonest levels.
func (s section) chances(title string) chart.Panel {
	const mostLines = 4
	shown := commonest(s.effect.Variable, s.y, mostLines)
	if s.effect.Type == mechanism.Binary {
		shown = shown[1:]
	}
	c := chart.New(title, s.cause.Name, "chance, %")
	if s.cause.Values != nil {
		c = chart.New(title, "chance, %", s.cause.Name)
		c.Rows(s.levelNames())
	}
	for n, level := range shown {
		chance, ink := make([]float64, len(s.grid)), chart.Series[n]
		s.given.LogDensity(chance, slices.Repeat([]float64{level}, len(chance)))
		for k := range chance {
			chance[k] = 100 * math.Exp(chance[k])
			if thickness := 0.8 / float64(len(shown)); s.cause.Values != nil {
				c.Bar(0.4-float64(k)-thickness*(float64(n)+0.5), thickness, chance[k], ink)
			}
		}
		if s.cause.Values == nil {
			c.Include(nil, []float64{0})
			c.Line(s.grid, chance, ink)
			x, share := s.observedShares(level)
			for k := range x {
				c.Dot(x[k], share[k], chart.Faint(ink, 0.5))
			}
		}
		if len(shown) == 1 {
			c.Key(s.effect.Name+" = "+s.effect.Spell(level), ink)
		} else {
			c.Key(s.effect.Spell(level), ink)
		}
	}
	return c.Panel()
}

// observedShares returns the percentage of rows at a level in each eighth of the cause's rows.
func (s section) observedShares(level float64) (x, share []float64) {
	const groups = 8
	sorted, order := slices.Clone(s.x), make([]int, len(s.x))
	floats.ArgsortStable(sorted, order)
	for g := range min(groups, len(order)) {
		rows := order[g*len(order)/min(groups, len(order)) : (g+1)*len(order)/min(groups, len(order))]
		hits := floats.Count(func(y float64) bool { return y == level }, array.Pick(s.y, rows))
		x, share = append(x, stat.Mean(array.Pick(s.x, rows), nil)), append(share, 100*float64(hits)/float64(len(rows)))
	}
	return x, share
}
