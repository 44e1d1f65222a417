package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/causalflow/causalflow/internal/atomicfile"
	"github.com/causalflow/causalflow/scm/table"
)

// writesTable annotates a command whose -o is a table.
const writesTable = "writes-table"

// inputFlags are those whose values may name a file to read.
var inputFlags = []string{"model", "graph", "forbid", "require"}

// outputFlag gives a command the flag -o, whose value is a.output.
func (a *app) outputFlag(cmd *cobra.Command, usage string) {
	cmd.Flags().StringVarP(&a.output, "output", "o", "", usage)
}

// tableFlag is outputFlag for a command that writes a table.
func (a *app) tableFlag(cmd *cobra.Command, usage string) {
	a.outputFlag(cmd, usage)
	cmd.Annotations = map[string]string{writesTable: ""}
}

// checkOutputs refuses, before any long work, an -o or a --plot that cannot be
// written or that would destroy an input.
func (a *app) checkOutputs(cmd *cobra.Command, args []string) error {
	if a.plot != "" && filepath.Clean(a.plot) == filepath.Clean(a.output) {
		return usagef("-o and --plot both name %s; give each its own file", a.plot)
	}
	if _, ok := cmd.Annotations[writesTable]; ok {
		if err := table.CheckFormat(a.output); err != nil {
			return err
		}
	}
	inputs := append(flagValues(cmd, inputFlags), args...)
	for _, output := range []string{a.output, a.plot} {
		if output == "" || output == "-" {
			continue
		}
		for _, input := range inputs {
			if replaces(output, input) {
				return fmt.Errorf("%s would replace the input %s; name another file", output, input)
			}
		}
		if err := atomicfile.Check(output); err != nil {
			return err
		}
	}
	return nil
}

func flagValues(cmd *cobra.Command, names []string) (values []string) {
	for _, name := range names {
		flag := cmd.Flag(name)
		if flag == nil {
			continue
		}
		if repeated, ok := flag.Value.(pflag.SliceValue); ok {
			values = append(values, repeated.GetSlice()...)
		} else {
			values = append(values, flag.Value.String())
		}
	}
	return values
}

// replaces sees through links, and through a shell's redirection of standard input.
func replaces(output, input string) bool {
	read, err := os.Stat(input)
	if input == "-" {
		read, err = os.Stdin.Stat()
	}
	written, _ := os.Stat(output)
	return err == nil && read.Mode().IsRegular() && os.SameFile(read, written)
}

// saved ends an answer by saying where the full result went, or how to get it.
func (p *page) saved(a *app, what string) {
	p.gap()
	switch {
	case a.output == "":
		p.linef("Add -o FILE to save %s.", what)
	case !a.outputIsStdout():
		p.linef("Saved %s as %s.", what, a.output)
	}
}
