package causal

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"

	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/internal/parallel"
	"github.com/causalflow/causalflow/scm"
	"github.com/causalflow/causalflow/scm/table"
)

const (
	// MaxDraws is the most draws that a query may ask for each row. A wide model allows fewer.
	MaxDraws = 100_000

	// meanDraws are stratified, so they settle a probability to well under 0.01.
	meanDraws = 128
	// A tile is the unit of parallel work and has its own random stream.
	tileRows = 256
	// batchUnits keeps a batch of rows times draws in the cache.
	batchUnits = 4096
	// chunkUnits bounds the sampled rows that are held at a time.
	chunkUnits = 1 << 20
)

// An Answer is the counterfactual of each row of a table.
type Answer struct {
	// Rows are the table's rows and columns, holding the counterfactual values:
	// the mean or the likeliest level where one is uncertain. Added columns give
	// the probabilities of levels, any limits, and "unsupported".
	Rows *table.Table `json:"-"`
	Summary
}

// Counterfactual returns what each row would have been under the interventions.
func Counterfactual(ctx context.Context, model *scm.Model, data *table.Table, do ...Intervention) (*Answer, error) {
	return Query{Do: do}.Counterfactual(ctx, model, data)
}

// Counterfactual returns what each row would have been under the query's interventions.
func (q Query) Counterfactual(ctx context.Context, model *scm.Model, data *table.Table) (*Answer, error) {
	c, err := q.counterfactuals(ctx, model)
	if err != nil {
		return nil, err
	}
	rows, err := c.answer(ctx, data)
	if err != nil {
		return nil, err
	}
	summary, err := c.summary()
	return &Answer{rows, summary}, err
}

// Stream is Counterfactual in flat memory. It takes chunks of rows from next
// until io.EOF, as [table.Reader.Next] gives them, and passes their answers to emit.
func (q Query) Stream(ctx context.Context, model *scm.Model, next func() (*table.Table, error), emit func(*table.Table) error) (Summary, error) {
	c, err := q.counterfactuals(ctx, model)
	for err == nil {
		var chunk *table.Table
		if chunk, err = next(); err == nil {
			err = c.answerInParts(ctx, chunk, emit)
		}
	}
	if !errors.Is(err, io.EOF) {
		return Summary{}, err
	}
	return c.summary()
}

// counterfactuals answers one query for successive chunks of rows.
type counterfactuals struct {
	*policy
	redrawn []*scm.Model // for intervals
	goal    *goal        // for a target
	total   *tally
}

func (q Query) counterfactuals(ctx context.Context, model *scm.Model) (*counterfactuals, error) {
	switch most := min(MaxDraws, MaxSampleCells/model.Width()); {
	case len(q.Do) == 0 && q.Target == nil:
		return nil, errors.New("a counterfactual needs an intervention or a target")
	case (q.Target == nil) != (len(q.Vary) == 0):
		return nil, errors.New("a target and the variables to vary go together")
	case len(q.Given) > 0:
		return nil, errors.New("a counterfactual takes its evidence from the rows; use Where to choose among them")
	case q.Draws < 0 || q.Draws > most:
		return nil, fmt.Errorf("cannot make %d draws a row; ask for 1 to %d", q.Draws, most)
	case q.Draws > 0 && q.Interval:
		return nil, errors.New("draws and intervals describe the same uncertainty; ask for one of them")
	}
	p, err := q.bind(model, true)
	if err != nil {
		return nil, err
	}
	c := &counterfactuals{policy: p, total: p.newTally()}
	c.goal, err = p.bindGoal()
	if err == nil && q.Interval {
		c.redrawn, err = redraw(ctx, model, q.Seed)
	}
	return c, err
}

func (c *counterfactuals) answerInParts(ctx context.Context, chunk *table.Table, emit func(*table.Table) error) error {
	size := max(1, chunkUnits/max(1, c.Draws))
	for from := 0; from < chunk.Rows(); from += size {
		part := chunk
		if size < chunk.Rows() {
			part = chunk.Take(array.Span(from, min(from+size, chunk.Rows())))
		}
		rows, err := c.answer(ctx, part)
		if err != nil {
			return err
		}
		if err := emit(rows); err != nil {
			return err
		}
	}
	return nil
}

// A chunk is a table whose rows are being answered.
type chunk struct {
	*counterfactuals
	*plan
	data    *table.Table
	facts   scm.Values
	certain []bool
	sheet   *sheet
}

func (c *counterfactuals) answer(ctx context.Context, data *table.Table) (*table.Table, error) {
	data = data.Answering(c.model.Graph().Nodes())
	facts, err := c.model.Read(data)
	if err != nil {
		return nil, err
	}
	pl, err := c.plan(data)
	if err != nil {
		return nil, err
	}
	if err := c.holdExperiments(pl, data, facts); err != nil {
		return nil, err
	}
	ch := &chunk{c, pl, data, facts, c.model.Certain(facts, pl.actions...), c.newSheet(facts)}
	tallies := make([]*tally, (data.Rows()+tileRows-1)/tileRows)
	err = parallel.Tiles(ctx, data.Rows(), tileRows, func(from, to int) (err error) {
		rng := rand.New(rand.NewPCG(c.Seed, uint64(c.total.rows+from)))
		tallies[from/tileRows], err = ch.answerTile(ctx, from, to, rng)
		return err
	})
	if err != nil {
		return nil, err
	}
	for _, t := range tallies {
		c.total.merge(t)
	}
	c.total.rows += data.Rows()
	c.total.skipped += pl.skipped
	return ch.sheet.table(data), nil
}

func (ch *chunk) answerTile(ctx context.Context, from, to int, rng *rand.Rand) (*tally, error) {
	var certain, uncertain []int
	for i := from; i < to; i++ {
		switch {
		case !ch.targeted[i]:
		case ch.certain[i]:
			certain = append(certain, i)
		default:
			uncertain = append(uncertain, i)
		}
	}
	t := ch.newTally()
	err := ch.answerRows(ctx, certain, true, t, rng)
	for size := max(1, batchUnits/ch.draws()); err == nil && len(uncertain) > 0; uncertain = uncertain[min(size, len(uncertain)):] {
		err = ch.answerRows(ctx, uncertain[:min(size, len(uncertain))], false, t, rng)
	}
	return t, err
}

func (p *policy) draws() int {
	if p.Draws > 0 {
		return p.Draws
	}
	return meanDraws
}

// A batch is some rows before and after the interventions, each as the same number of draws.
type batch struct {
	rows          []int
	draws         int
	before, after scm.Values
	unsupported   []bool
	reached       []bool // by row, if there is a target
}

// answerRows is the counterfactual itself: abduction, action, prediction.
func (ch *chunk) answerRows(ctx context.Context, rows []int, certain bool, t *tally, rng *rand.Rand) (err error) {
	if len(rows) == 0 || ctx.Err() != nil {
		return ctx.Err()
	}
	defer func() { err = scm.LocateError(err, ch.data, func(i int) int { return rows[i] }) }()
	b, actions := &batch{rows: rows, draws: 1}, takeActions(ch.actions, rows)
	world := ch.model.Assume(ch.facts.Take(rows), rng)
	if !certain {
		b.draws = ch.draws()
		if ch.goal != nil {
			b.draws = meanDraws // The change that a row needs must not depend on how many draws are shown.
		}
		if world, err = ch.abduct(ctx, rows, b.draws, rng); err != nil {
			return err
		}
	}
	if ch.goal != nil {
		b.reached, err = ch.goal.seek(world, actions, b.draws)
		if err == nil && !certain && ch.Draws > 0 {
			b.draws = ch.Draws
			world, err = ch.abduct(ctx, rows, b.draws, rng)
		}
		if err != nil {
			return err
		}
	}
	if b.after, err = ch.predict(world, forEachDraw(actions, b.draws), b.draws); err != nil {
		return err
	}
	b.before, b.unsupported = world.Values, ch.model.Unsupported(world.Values, b.after)
	ch.sheet.record(b)
	t.record(b)
	if ch.Interval {
		return ch.addLimits(ctx, b, world, actions, t)
	}
	return nil
}

func (ch *chunk) abduct(ctx context.Context, rows []int, draws int, rng *rand.Rand) (*scm.World, error) {
	var set []int
	if ch.set != nil {
		set = array.Pick(ch.set, rows)
	}
	return ch.model.AbductExperiments(ctx, ch.facts.Take(rows), set, draws, rng)
}
