package causal

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/internal/suggest"
	"github.com/causalflow/causalflow/scm"
	"github.com/causalflow/causalflow/scm/dag"
	"github.com/causalflow/causalflow/scm/mechanism"
	"github.com/causalflow/causalflow/scm/table"
)

const (
	fewestStudyRows = 12
	fewestClusters  = 5
)

// A study is a question about an effect with the columns that answer it. By the
// time an estimator sees it no value is missing, except outcomes on a route that adjusts.
type study struct {
	EffectOptions
	data  *table.Table
	graph *dag.Graph
	id    dag.Identification
	set   []string // what an experiment set in each row of the table
	rows  []int    // those of the table that are used; every slice below follows them

	treatment, outcome                 mechanism.Column
	covariates, mediators, instruments []mechanism.Column
	confounded                         []string // those of the mediators and the outcome that share a hidden cause with the treatment

	from, to float64
	doses    []float64 // of the curve
	groups   []group
	fillings int // how many studies share the question, each with its gaps filled another way

	weights  []float64 // they sum to the effective number of rows
	clusters []int     // numbered from zero; nil if each row stands alone
	units    int       // the number of clusters, or else of rows

	notes *notebook
}

// A notebook holds what the passes over a study's imputations share.
type notebook struct {
	sync.Mutex
	warnings []string
	fits     map[string]mechanism.Mechanism
	settled  bool // the first pass is over, and later ones add no warnings
}

func (s *study) warnf(format string, args ...any) {
	s.notes.Lock()
	defer s.notes.Unlock()
	if warning := fmt.Sprintf(format, args...); !s.notes.settled && !slices.Contains(s.notes.warnings, warning) {
		s.notes.warnings = append(s.notes.warnings, warning)
	}
}

func newStudy(data *table.Table, graph *dag.Graph, opts EffectOptions) (s *study, err error) {
	s = &study{EffectOptions: opts, data: data, notes: &notebook{fits: map[string]mechanism.Mechanism{}}}
	if err := s.addDefined(); err != nil {
		return nil, err
	}
	if err := s.resolveNames(); err != nil {
		return nil, err
	}
	if s.graph, err = s.observedGraph(graph); err != nil {
		return nil, err
	}
	for _, step := range []func() error{
		s.identify, s.readWeights, s.readClusters, s.readColumns, s.readContrast, s.checkDependence, s.chooseGroups, s.chooseDoses,
	} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	s.stirSeed()
	return s, nil
}

// stirSeed mixes the outcome's ups and downs into the seed. With the same draws
// for every table, their chance error would be the same too, and never average out.
func (s *study) stirSeed() {
	for i, y := range s.outcome.Data[1:] {
		s.Seed = 31*s.Seed + uint64(array.Indicator(y > s.outcome.Data[i]))
	}
}

// addDefined gives a column to each variable that has only a formula.
func (s *study) addDefined() error {
	for _, n := range s.Known {
		if s.data.Has(n.Name) {
			continue
		}
		if n.Formula == "" {
			return fmt.Errorf("%q has neither a column nor a formula", n.Name)
		}
		parents := make([][]float64, len(n.Parents))
		for j, name := range n.Parents {
			column, err := s.data.Column(name)
			if err == nil {
				parents[j], err = column.Numbers()
			}
			if err != nil {
				return fmt.Errorf("the formula of %q: %w", n.Name, err)
			}
		}
		s.data = s.data.With(table.NumberColumn(n.Name, expected(n.Mechanism, parents, s.data.Rows())))
	}
	return nil
}

// resolveNames spells each name as the table does.
func (s *study) resolveNames() error {
	s.AdjustFor, s.Mediators = slices.Clone(s.AdjustFor), slices.Clone(s.Mediators)
	names := []*string{&s.Treatment, &s.Outcome}
	for _, list := range [][]string{s.AdjustFor, s.Mediators, slices.Sorted(maps.Keys(s.Types)), slices.Sorted(maps.Keys(s.Families))} {
		for k := range list {
			names = append(names, &list[k])
		}
	}
	if s.By != "" {
		names = append(names, &s.By)
	}
	for _, name := range names {
		column, err := s.data.Column(*name)
		if err != nil {
			return err
		}
		*name = column.Name()
	}
	return nil
}

func (s *study) readWeights() error {
	all, err := scm.ReadWeights(s.data, s.Weights)
	if err != nil {
		return err
	}
	if all == nil {
		all = slices.Repeat([]float64{1}, s.data.Rows())
	}
	s.rows = slices.DeleteFunc(s.rows, func(row int) bool { return all[row] == 0 })
	s.weights = array.Pick(all, s.rows)
	if len(s.rows) < fewestStudyRows {
		return fmt.Errorf("too few rows to estimate an effect: %d can be used, and it needs at least %d", len(s.rows), fewestStudyRows)
	}
	return nil
}

func (s *study) readClusters() error {
	s.units = len(s.rows)
	if s.Cluster == "" {
		return nil
	}
	column, err := s.data.Column(s.Cluster)
	if err != nil {
		return err
	}
	codes, _ := column.Categories()
	numbers := map[float64]int{}
	for _, row := range s.rows {
		if math.IsNaN(codes[row]) {
			return fmt.Errorf("%s: every row needs its cluster", column.Locate(row))
		}
		if _, seen := numbers[codes[row]]; !seen {
			numbers[codes[row]] = len(numbers)
		}
		s.clusters = append(s.clusters, numbers[codes[row]])
	}
	s.units = len(numbers)
	if s.units < fewestClusters {
		return fmt.Errorf("%q has %d clusters, and an interval needs at least %d; with so few, adjust for it instead", s.Cluster, s.units, fewestClusters)
	}
	return nil
}

// column reads and types the study's rows of a column.
func (s *study) column(name string) (mechanism.Column, error) {
	data := s.data
	if len(s.rows) < data.Rows() {
		data = data.Take(s.rows)
	}
	column, err := data.Column(name)
	if err != nil {
		return mechanism.Column{}, err
	}
	typed, err := mechanism.Declare(column, s.Types[name])
	return typed, mechanism.WithRemedy(err, name)
}

func (s *study) columns(names []string) ([]mechanism.Column, error) {
	columns := make([]mechanism.Column, len(names))
	for j, name := range names {
		var err error
		if columns[j], err = s.column(name); err != nil {
			return nil, err
		}
	}
	return columns, nil
}

func (s *study) readColumns() (err error) {
	ends, err := s.columns([]string{s.Treatment, s.Outcome})
	if err != nil {
		return err
	}
	s.treatment, s.outcome = ends[0], ends[1]
	for _, name := range s.id.Adjust {
		switch column, err := s.column(name); {
		case errors.Is(err, mechanism.ErrConstant) && name != s.By:
			s.warnf("%q is constant, so there is nothing in it to adjust for", name)
		case err != nil:
			return err
		default:
			s.covariates = append(s.covariates, column)
		}
	}
	s.addRegime()
	if s.mediators, err = s.columns(s.id.Mediators); err != nil {
		return err
	}
	s.instruments, err = s.columns(s.id.Instruments)
	return err
}

// addRegime adjusts for which other cause of the outcome an experiment set,
// since that changes how the causes go together.
func (s *study) addRegime() {
	if s.Intervened == "" {
		return
	}
	causes := s.graph.Ancestors(s.Outcome)
	cells := array.Pick(s.set, s.rows)
	for i, name := range cells {
		if name == s.Treatment || !slices.Contains(causes, name) {
			cells[i] = s.Treatment
		}
	}
	if regime, err := mechanism.Declare(table.TextColumn(s.Intervened, cells), mechanism.Unordered); err == nil {
		s.covariates = append(s.covariates, regime) // It fails only if all rows are alike.
	}
}

func (s *study) checkDependence() error {
	names := mechanism.Dependent(slices.Concat(s.covariates, s.instruments, []mechanism.Column{s.treatment}, s.mediators))
	if names != nil {
		return fmt.Errorf("%s are exactly dependent, so no data can tell their effects apart; remove one of them", suggest.List(names))
	}
	return nil
}

// among returns weights that sum to one over the rows that meet the test, or nil if none does.
func (s *study) among(test func(i int) bool) []float64 {
	shares := array.Of(len(s.rows), func(i int) float64 { return s.weights[i] * array.Indicator(test(i)) })
	total := floats.Sum(shares)
	if total == 0 {
		return nil
	}
	floats.Scale(1/total, shares)
	return shares
}
