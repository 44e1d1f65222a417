// Command speed times causalflow beside its peers, on the same inputs in one run.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/causalflow/causalflow/examples/internal/study"
	"github.com/causalflow/causalflow/internal/suggest"
)

var (
	parts        = []string{"analyses", "large", "scaling", "flows"}
	peerPackages = []string{"python=3.11", "flowjax", "zuko", "pytorch-cpu", "dowhy", "causal-learn", "r-lavaan"}
)

func main() {
	peers := flag.String("peers", "", "the conda environment `folder` of the peers, which micromamba makes if need be; without it only causalflow is timed")
	only := flag.String("only", strings.Join(parts, ","), "the parts to run")
	kinds := flag.String("kinds", "maf,nsf,nsf-coupling", "the flows to time, or all")
	sizes := flag.String("sizes", "small,medium,large", "the sizes of flow to time")
	study.Main(func(ctx context.Context, out io.Writer) error {
		b, err := newBench(ctx, *peers)
		if err != nil {
			return err
		}
		defer os.RemoveAll(b.folder)
		for part := range strings.SplitSeq(*only, ",") {
			switch part {
			case "analyses":
				err = b.timeAnalyses(ctx, out)
			case "large":
				err = b.timeLarge(ctx, out)
			case "scaling":
				err = b.timeScaling(ctx, out)
			case "flows":
				err = timeFlows(ctx, b.peer("python"), *kinds, *sizes)
			default:
				err = fmt.Errorf("there is no part %q; %s", part, suggest.Remedy(part, parts))
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func installPeers(ctx context.Context, folder string) error {
	if _, err := os.Stat(filepath.Join(folder, "bin", "python")); err == nil || folder == "" {
		return nil
	}
	install := exec.CommandContext(ctx, "micromamba", append([]string{"create", "--yes", "--prefix", folder, "--channel", "conda-forge"}, peerPackages...)...)
	install.Stdout, install.Stderr = os.Stderr, os.Stderr
	if err := install.Run(); err != nil {
		return fmt.Errorf("installing the peers with micromamba: %w", err)
	}
	return nil
}
