package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/causalflow/causalflow/internal/chart"
	"github.com/causalflow/causalflow/internal/suggest"
)

// A usageError is a fault in the command line rather than in the data.
type usageError struct{ error }

// usagef makes an error that exits with the status for bad usage.
func usagef(format string, args ...any) error {
	return usageError{fmt.Errorf(format, args...)}
}

// arguments demands exactly the named positional arguments, such as "DATA".
func arguments(names ...string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < len(names):
			return usagef("%s needs %s", cmd.Name(), strings.Join(names[len(args):], " and "))
		case len(args) > len(names):
			return usagef("unexpected argument %q; put quotes around a value that has spaces", args[len(names)])
		}
		return nil
	}
}

// group makes a command that only holds others.
func group(name, short string, members ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{
		Use:   name,
		Short: short,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return cmd.Help()
			}
			names := make([]string, len(members))
			for i, member := range members {
				names[i] = member.Name()
			}
			return usagef("%s has no command %q; %s", name, args[0], suggest.Remedy(args[0], names))
		},
	}
	cmd.AddCommand(members...)
	return cmd
}

func (a *app) checkFlags() error {
	if a.json && a.outputIsStdout() {
		return usagef("--json and -o %s both need standard output; give -o a file", a.output)
	}
	if a.plot == "" {
		return nil
	}
	return chart.CheckPath(a.plot)
}

func (a *app) outputIsStdout() bool { return a.output == "-" || a.output == "/dev/stdout" }
