// Command speed times causalflow beside its peers, on the same inputs in one run.
package main

import (
	"context"
	"flag"
	"log"
	"os"
	"os/signal"
)

func main() {
	log.SetFlags(0)
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	python := flag.String("python", "", "a Python that has the peers; without it only causalflow is timed")
	kinds := flag.String("kinds", "maf,nsf,nsf-coupling", "the flows to time, or all")
	sizes := flag.String("sizes", "small,medium,large", "the sizes of flow to time")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	return timeFlows(ctx, *python, *kinds, *sizes)
}
