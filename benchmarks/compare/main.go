// Command compare times repgraph beside a bare loop, the classic polling graph
// and Colyseus, and writes results.json, table.md, connections.svg and actors.svg.
//
//	go run ./benchmarks/compare --out results
//	go run ./benchmarks/compare --only game,siege --rounds 1
//
// Each run has a process of its own, the engines take turns, and each figure is
// the median over rounds. Colyseus needs Node and npm, and is left out without them.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
)

type options struct {
	out           string
	rounds        int
	quick, redraw bool
	skip, only    []string
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	status := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	os.Exit(status)
}

// run runs one command line, and returns its exit status.
func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	var err error
	if len(args) == 2 && args[0] == childCommand {
		err = runAsChild(ctx, args[1], stdout)
	} else {
		o, usage := parse(args, stderr)
		if errors.Is(usage, flag.ErrHelp) {
			return 0
		} else if usage != nil {
			return 2
		}
		err = compare(ctx, o, stdout, stderr)
	}
	if err != nil {
		fmt.Fprintln(stderr, "compare:", err)
		return 1
	}
	return 0
}

// parse prints its own errors.
func parse(args []string, stderr io.Writer) (o options, err error) {
	flags := flag.NewFlagSet("compare", flag.ContinueOnError)
	flags.SetOutput(stderr)
	flags.StringVar(&o.out, "out", "benchmarks/results", "the `directory` to write to")
	flags.IntVar(&o.rounds, "rounds", 3, "how often each engine runs; planet and siege get at most 2")
	flags.BoolVar(&o.quick, "quick", false, "try it out, with one short round on worlds a tenth of the size")
	flags.BoolVar(&o.redraw, "redraw", false, "measure nothing, and draw the table and plots from results.json")
	namesFlag(flags, &o.skip, "skip", "`names` to leave out", skippable())
	namesFlag(flags, &o.only, "only", "the `workloads` to run, with no plots", workloads())
	err = flags.Parse(args)
	switch {
	case err != nil:
		return o, err
	case flags.NArg() > 0:
		err = fmt.Errorf("%q is not a flag; see --help", flags.Arg(0))
	case o.rounds < 1:
		err = errors.New("--rounds must be at least 1")
	case len(plan(o)) == 0:
		err = errors.New("--skip and --only leave nothing to run")
	default:
		return o, nil
	}
	fmt.Fprintln(stderr, err)
	return o, err
}

// namesFlag defines a flag that takes known names, with commas between them.
func namesFlag(flags *flag.FlagSet, into *[]string, flagName, usage string, known []string) {
	choices := strings.Join(known, ",")
	flags.Func(flagName, usage+", from "+choices, func(names string) error {
		for name := range strings.SplitSeq(names, ",") {
			if !slices.Contains(known, name) {
				return fmt.Errorf("%q is not one of %s", name, choices)
			}
			*into = append(*into, name)
		}
		return nil
	})
}

func compare(ctx context.Context, o options, stdout, stderr io.Writer) error {
	var r report
	var err error
	if o.redraw {
		r, err = loadReport(o.out)
		if err == nil {
			err = r.draw(o.out)
		}
	} else {
		r, err = measureAll(ctx, o, stderr)
	}
	if err == nil {
		fmt.Fprint(stdout, r.table())
		fmt.Fprintln(stderr, "the results are in", o.out)
	}
	return err
}

// measureAll saves after each round, so that a later failure loses little.
func measureAll(ctx context.Context, o options, progress io.Writer) (report, error) {
	r := report{Machine: describeMachine(), Quick: o.quick}
	if err := os.MkdirAll(o.out, 0o755); err != nil {
		return r, err
	}
	var node nodeProject
	if slices.ContainsFunc(plan(o), func(j job) bool { return j.Engine == colyseus }) {
		var err error
		node, err = installColyseus(ctx)
		if err != nil {
			fmt.Fprintln(progress, "Colyseus is skipped:", err)
			r.Notes, o.skip = []string{"Colyseus was skipped, as it could not be installed."}, append(o.skip, colyseus)
		} else {
			r.Machine += ", Node " + node.version
		}
	}
	jobs := plan(o)
	runs := make([][]figures, len(jobs))
	for round := 0; slices.ContainsFunc(jobs, func(j job) bool { return j.Rounds > round }); round++ {
		r.Rows = nil
		for i, j := range jobs {
			if round < j.Rounds {
				got, err := j.spawn(ctx, node)
				if err != nil {
					return r, fmt.Errorf("%v: %w", j, err)
				}
				fmt.Fprintf(progress, "round %d: %v: %s ms\n", round+1, j, number(got.FrameP50))
				runs[i] = append(runs[i], got)
			}
			j.Rounds = len(runs[i])
			r.Rows = append(r.Rows, row{j, medians(runs[i])})
		}
		if err := errors.Join(r.save(o.out), r.draw(o.out)); err != nil {
			return r, err
		}
	}
	return r, nil
}
