package main

import (
	"github.com/spf13/cobra"

	"github.com/causalflow/causalflow/causal/report"
)

// plotFlag gives a command the flag --plot, whose value is a.plot.
func (a *app) plotFlag(cmd *cobra.Command, what string) {
	cmd.Flags().StringVar(&a.plot, "plot", "", "draw "+what+" in `FILE`.svg or .png")
}

// draw saves the figure if --plot asks for it, and otherwise does not make it.
func (a *app) draw(figure func() (report.Figure, error)) error {
	if a.plot == "" {
		return nil
	}
	f, err := figure()
	if err != nil {
		return err
	}
	return f.WriteFile(a.plot)
}
