// Command repgraph runs, measures and checks replicated worlds.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"syscall"

	"github.com/alecthomas/kong"
	"github.com/rs/zerolog"
	"google.golang.org/grpc/grpclog"
)

// commandLine has a field for each command. A command is a struct of flags with
//
//	Help() string                        // details, and an example
//	Run(context.Context, *console) error // an error is exit status 1
//
// and, if some flags do not go together, Validate() error, for exit status 2.
type commandLine struct {
	Demo    demoCommand    `cmd:"" help:"Run a world and bots over loopback, and check that they agree."`
	Bench   benchCommand   `cmd:"" help:"Time a standard workload, or try policies on a captured match."`
	Replay  replayCommand  `cmd:"" help:"Read replay files."`
	Save    saveCommand    `cmd:"" help:"Read saved worlds."`
	Policy  policyCommand  `cmd:"" help:"Check and write policy files."`
	Sim     simCommand     `cmd:"" help:"Check the guarantees by seeded simulation."`
	Serve   serveCommand   `cmd:"" help:"Offer the relevancy engine over gRPC, to game servers in any language."`
	Gateway gatewayCommand `cmd:"" help:"Hold players for a game server in a cluster."`
	Cluster clusterCommand `cmd:"" help:"Ask how a cluster stands."`
	Schema  schemaCommand  `cmd:"" help:"Turn a schema into TypeScript types, or compare two."`

	Loadtest loadtestCommand `cmd:"" help:"Join many bots to a running server, and report how it holds up."`

	DemoServer demoServerCommand `cmd:"" hidden:"" help:"Be the game server of a demo with gateways."`

	JSON    bool        `help:"Print one JSON object on standard output, and JSON lines on standard error."`
	Version versionFlag `help:"Print the version."`
}

const (
	exitOK     = 0
	exitFailed = 1
	exitUsage  = 2
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends a slow shutdown
	if slices.Contains(os.Args[1:], "--json") {
		// gRPC has one logger for the process, which prints its errors as text.
		grpclog.SetLoggerV2(grpclog.NewLoggerV2(io.Discard, io.Discard, logWriter{jsonLogger(os.Stderr), zerolog.ErrorLevel}))
	}
	os.Exit(run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

// run runs one command line, and returns its exit status.
func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	// The flag is looked for here too, since a line that does not parse must
	// still be answered in JSON.
	out := &console{stdout: stdout, stderr: zerolog.SyncWriter(stderr), json: slices.Contains(args, "--json")}
	help := stdout
	if out.json {
		help = stderr
	}
	var line commandLine
	parser := kong.Must(&line,
		kong.Name("repgraph"),
		kong.Description("Run, measure and check replicated worlds.\n\nExample:\n\n  repgraph demo --bots 50 --loss 0.2"),
		kong.Writers(help, stderr),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.Help(printHelp),
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.Bind(out),
	)
	if len(args) == 0 {
		args = []string{"--help"}
	}
	command, err := parser.Parse(args)
	switch {
	case errors.Is(err, errAnswered):
		return out.finish(nil, exitFailed)
	case err != nil:
		return out.finish(fmt.Errorf("%w; see %q", err, helpCommand(err)), exitUsage)
	}
	out.json = line.JSON
	return out.finish(command.Run(), exitFailed)
}

// errAnswered stops the parser after --help or --version, where it would
// otherwise end the process.
var errAnswered = errors.New("answered")

func printHelp(options kong.HelpOptions, ctx *kong.Context) error {
	if err := kong.DefaultHelpPrinter(options, ctx); err != nil {
		return err
	}
	return errAnswered
}

// helpCommand returns the line that explains the command that failed to parse.
func helpCommand(err error) string {
	if parse, ok := errors.AsType[*kong.ParseError](err); ok && parse.Context != nil && parse.Context.Selected() != nil {
		return parse.Context.Selected().FullPath() + " --help"
	}
	return "repgraph --help"
}

type versionFlag bool

// BeforeReset is called by the parser before it asks for a command.
func (versionFlag) BeforeReset(out *console) error {
	version := "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		version = info.Main.Version
	}
	out.result(map[string]string{"version": version}, func(w io.Writer) { fmt.Fprintln(w, "repgraph", version) })
	return errAnswered
}
