package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/causalflow/causalflow/scm/table"
)

var simulatedSuites = []string{"AN", "AN-s", "LS", "LS-s", "MN-U", "SIM", "SIM-c", "SIM-G", "SIM-ln"}

// The usual Tübingen benchmark leaves out the multivariate pairs and these discrete ones.
var discretePairs = []string{"0047", "0070", "0107"}

func (s *settings) suites(ctx context.Context, out io.Writer) error {
	results := accuracyTable("Suite")
	var all []trial
	for _, name := range simulatedSuites {
		trials, err := s.suite(ctx, name, nil)
		if err != nil {
			return err
		}
		addAccuracy(results, name, trials)
		all = append(all, trials...)
	}
	addAccuracy(results, "**All nine**", all)
	trials, err := s.suite(ctx, "tuebingen", discretePairs)
	if err != nil {
		return err
	}
	addAccuracy(results, "**Tübingen, weighted**", trials)
	results.Print(out)
	return nil
}

// A listing is a row of a suite's pairmeta.txt.
type listing struct {
	number        string
	cause, effect int
	weight        float64
}

func (s *settings) suite(ctx context.Context, name string, leftOut []string) ([]trial, error) {
	folder := filepath.Join(s.data, "data", "pairs", name)
	text, err := os.ReadFile(filepath.Join(folder, "pairmeta.txt"))
	if err != nil {
		return nil, err
	}
	var listed []listing
	for line := range strings.Lines(strings.TrimSpace(string(text))) {
		var (
			l                     listing
			lastCause, lastEffect int
		)
		if _, err := fmt.Sscan(line, &l.number, &l.cause, &lastCause, &l.effect, &lastEffect, &l.weight); err != nil {
			return nil, fmt.Errorf("%s: %w", folder, err)
		}
		if l.cause == lastCause && l.effect == lastEffect && !slices.Contains(leftOut, l.number) {
			listed = append(listed, l)
		}
	}
	return s.try(ctx, min(len(listed), s.most), func(k int) (trial, error) { return listed[k].read(folder) })
}

func (l listing) read(folder string) (trial, error) {
	data, err := table.ReadFile(filepath.Join(folder, "pair"+l.number+".txt"))
	if err != nil {
		return trial{}, err
	}
	cause, err := data.Columns()[l.cause-1].Numbers()
	if err != nil {
		return trial{}, err
	}
	effect, err := data.Columns()[l.effect-1].Numbers()
	if err != nil {
		return trial{}, err
	}
	return newTrial(cause, effect, l.weight)
}
