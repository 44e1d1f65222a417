package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"syscall"
	"testing"

	"github.com/spf13/cobra"
)

// runProbe runs a command line against a root that has one more command, "outer probe DATA".
func runProbe(ctx context.Context, line string, work func(*app) error) (status int, stdout, stderr string) {
	var out, errs strings.Builder
	a := &app{stdout: &out, stderr: &errs}
	probe := &cobra.Command{Use: "probe", Args: arguments("DATA"), RunE: func(*cobra.Command, []string) error { return work(a) }}
	a.outputFlag(probe, "")
	root := newRootCommand(a)
	root.AddCommand(group("outer", "", probe))
	status = a.run(ctx, root, strings.Fields(line))
	return status, out.String(), errs.String()
}

func TestExitStatus(t *testing.T) {
	for _, c := range []struct {
		line   string
		err    error
		status int
		says   string
	}{
		{"outer probe d", nil, exitAnswered, ""},
		{"outer probe d", fmt.Errorf("write: %w", syscall.EPIPE), exitAnswered, ""},
		{"outer probe d", errors.New("bad \x1b[31mcell"), exitRefused, `causalflow: bad \x1b[31mcell`},
		{"outer probe d", usagef("bad flag"), exitBadUsage, "causalflow outer probe --help"},
		{"outer probe", nil, exitBadUsage, "probe needs DATA"},
		{"outer probe d e", nil, exitBadUsage, `unexpected argument "e"`},
		{"outer prob", nil, exitBadUsage, `did you mean "probe"?`},
		{"outre", nil, exitBadUsage, "outer"},
		{"outer probe d --json -o -", nil, exitBadUsage, "both need standard output"},
	} {
		status, _, stderr := runProbe(t.Context(), c.line, func(*app) error { return c.err })
		if status != c.status || !strings.Contains(stderr, c.says) || c.says == "" && stderr != "" {
			t.Errorf("%s with %v: status %d and %q, want %d and %q", c.line, c.err, status, stderr, c.status, c.says)
		}
	}
}

func TestInterrupt(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	status, _, stderr := runProbe(ctx, "outer probe d", func(*app) error { cancel(); return ctx.Err() })
	if status != exitInterrupted || stderr != "" {
		t.Errorf("status %d and %q", status, stderr)
	}
}

func TestAnswer(t *testing.T) {
	work := func(a *app) error {
		a.warn("thin data", "thin data")
		a.progress("Fitting")(1, 2)
		result := struct {
			Name     string   `json:"name"`
			Warnings []string `json:"warnings"`
			Value    float64  `json:"value"`
			Unset    float64  `json:"unset,omitempty"`
			Edges    []int    `json:"edges"`
		}{Name: "a<b", Warnings: []string{"own"}, Value: math.NaN()}
		return a.answer(result, func(p *page) {
			p.gap()
			p.linef("Over %s:", count(2500, "row"))
			p.gap()
			p.table([]string{"name", "change", "note"}, [][]string{{"年齢", signed(1.5), "x"}, {"a\nb", signed(-12.3456), ""}})
		})
	}
	const person = "Over 2,500 rows:\n\n  name  change  note\n  年齢    +1.5  x\n  a\\nb  -12.35\n"
	const object = `{
  "warnings": [
    "thin data",
    "own"
  ],
  "name": "a<b",
  "value": null,
  "edges": []
}
`
	for flags, want := range map[string][2]string{
		"":       {person, "warning: thin data\n"},
		"-o -":   {"", person + "warning: thin data\n"},
		"--json": {object, "warning: thin data\nwarning: own\n"},
	} {
		if _, stdout, stderr := runProbe(t.Context(), "outer probe d "+flags, work); stdout != want[0] || stderr != want[1] {
			t.Errorf("with %q: got\n%s\nand\n%s\nwant %q", flags, stdout, stderr, want)
		}
	}
}
