package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/alecthomas/kong"

	"github.com/repgraph/repgraph/benchmarks"
	"github.com/repgraph/repgraph/checks/api"
	"github.com/repgraph/repgraph/cluster"
	"github.com/repgraph/repgraph/cluster/embedded"
	"github.com/repgraph/repgraph/policies"
)

func TestAPIOfTheCommandLine(t *testing.T) {
	features := describeCommand(kong.Must(new(commandLine), kong.Name("repgraph")).Model.Node)
	for _, name := range benchmarks.Workloads() {
		features = append(features, "repgraph bench --workload takes "+name)
	}
	for _, name := range policies.Names() {
		features = append(features, "repgraph policy init --template takes "+name)
	}
	features = append(features, fmt.Sprintf("repgraph exits with %d, or %d for a failure, or %d for wrong usage", exitOK, exitFailed, exitUsage))
	api.Check(t, "../../api/commands.txt", features, `^[\w ]+ (--[\w-]+)|^(repgraph[\w ]*?) (?:<|requires|exits)`)
}

func describeCommand(command *kong.Node) (features []string) {
	var required []string
	add := func(name, fact string) {
		features = append(features, pathOf(command, command.FullPath())+" "+name+" "+fact)
	}
	addValue := func(name string, v *kong.Value) {
		add(name, "is "+kindOf(v.Target.Type()))
		if v.Required {
			required = append(required, name)
		}
		if v.HasDefault {
			add(name, "defaults to "+v.Default)
		}
		if v.Enum != "" {
			for _, word := range v.EnumSlice() {
				add(name, "takes "+word)
			}
		}
	}
	for i, argument := range command.Positional {
		addValue(fmt.Sprintf("<%d>", i+1), argument)
	}
	for _, flag := range command.Flags {
		name := "--" + flag.Name
		addValue(name, flag.Value)
		if flag.Short != 0 {
			add(name, "is also -"+string(flag.Short))
		}
		if flag.IsSlice() && flag.Tag.Sep != -1 {
			add(name, fmt.Sprintf("splits at %q", flag.Tag.Sep))
		}
		for _, variable := range flag.Envs {
			add(name, "is also $"+variable)
		}
	}
	slices.Sort(required)
	if command.DefaultCmd == nil {
		add("requires", "{"+strings.Join(required, ", ")+"}")
	}
	for _, child := range command.Children {
		features = append(features, describeCommand(child)...)
	}
	return features
}

// pathOf takes the word of a default command off its path, as a script may.
func pathOf(command *kong.Node, path string) string {
	if command.Parent != nil && command.Parent.DefaultCmd == command {
		return strings.TrimSuffix(path, " "+command.Name)
	}
	return path
}

// kindOf names a type as a script sees it.
func kindOf(t reflect.Type) string {
	switch zero := reflect.Zero(t); {
	case t == reflect.TypeFor[time.Duration]():
		return "duration"
	case t.Implements(reflect.TypeFor[interface{ MarshalJSON() ([]byte, error) }]()), t.Kind() == reflect.Interface:
		return "any"
	case reflect.PointerTo(t).Implements(reflect.TypeFor[interface{ UnmarshalText([]byte) error }]()):
		return "string"
	case t == reflect.TypeFor[[]byte]():
		return "base64"
	case t.Kind() == reflect.Pointer:
		return kindOf(t.Elem())
	case t.Kind() == reflect.Slice:
		return "list of " + kindOf(t.Elem())
	case t.Kind() == reflect.Struct, t.Kind() == reflect.Map:
		return "object"
	case zero.CanInt(), zero.CanUint():
		return "integer"
	case zero.CanFloat():
		return "number"
	}
	return t.Kind().String()
}

func TestAPIOfTheJSONOutput(t *testing.T) {
	rules, schema, scratch := policyFile(t, "version: 1"), describedSchema(t), t.TempDir()
	runs := map[string][][]string{
		"--version":      {{}},
		"demo":           {{"--bots", "1", "--duration", "100ms"}},
		"bench":          {smallBench()[1:], smallBench("--policy", rules, "--policy", rules)[1:]},
		"replay info":    {{joustReplay}},
		"policy check":   {{rules}},
		"policy init":    {{}, {filepath.Join(scratch, "new.yaml")}},
		"sim":            {{"--runs", "1", "--without", "crowd,marathon"}},
		"serve":          {{"--policy", rules, "--listen", "127.0.0.1:0", "--http", "127.0.0.1:0"}},
		"schema":         {{schema}, {schema, "-o", filepath.Join(scratch, "new.ts")}},
		"schema diff":    {{schema, schema}},
		"loadtest":       {{openLobby(t).udp.Addr().String(), "--bots", "1", "--duration", "1s"}},
		"save info":      {{"../../replication/testdata/format1.save"}},
		"gateway":        {{"--udp", "127.0.0.1:0"}},
		"cluster status": {{"--nats", idleWorld(t)}},
		// The dumps print lines, not a result, and the last prints what api/policy.txt records.
		"save dump":     nil,
		"replay dump":   nil,
		"policy schema": nil,
	}
	for _, command := range kong.Must(new(commandLine)).Model.Leaves(true) {
		if _, ok := runs[pathOf(command, command.Path())]; !ok {
			t.Errorf("add a run of %q to this test", command.Path())
		}
	}
	features := describeKeys("repgraph replay dump: ", reflect.ValueOf(dumpLine{}))
	features = append(features, describeKeys("a failure: ", reflect.ValueOf(invokeJSON(t, exitUsage, "policy")))...)
	for command, lines := range runs {
		for _, args := range lines {
			result := resultOf(t, append(strings.Fields(command), args...))
			features = append(features, describeKeys("repgraph "+command+": ", reflect.ValueOf(result))...)
		}
	}
	api.Check(t, "../../api/json.txt", features, `(\w+)(?:\[\])* is `)
}

// idleWorld returns the URL of a NATS that has one gateway.
func idleWorld(t *testing.T) string {
	t.Helper()
	c, err := cluster.Connect(cluster.Config{Embedded: embedded.NATS{}})
	if err == nil {
		t.Cleanup(c.Close)
		_, err = c.NewGateway(cluster.GatewayConfig{})
	}
	if err != nil {
		t.Fatal(err)
	}
	return c.URL()
}

// resultOf returns what a command would print with --json, before it is encoded,
// so that its type tells of the keys that this run leaves out.
func resultOf(t *testing.T, args []string) any {
	t.Helper()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	if args[0] == "serve" || args[0] == "gateway" {
		stop() // it listens, and then ends at once
	}
	out := &console{stdout: io.Discard, stderr: io.Discard, json: true}
	command, err := kong.Must(new(commandLine), kong.BindTo(ctx, (*context.Context)(nil)), kong.Bind(out)).Parse(args)
	if err == nil {
		err = command.Run()
	}
	if err != nil && !errors.Is(err, errAnswered) || out.object == nil {
		t.Fatalf("%q has no result: %v", args, err)
	}
	return out.object
}

// describeKeys returns a line for each key within a value, in jq's notation.
func describeKeys(path string, v reflect.Value) (features []string) {
	add := func(path string, v reflect.Value, note string) {
		features = append(append(features, path+" is "+kindOf(v.Type())+note), describeKeys(path, v)...)
	}
	switch v.Kind() {
	case reflect.Pointer:
		return describeKeys(path, cmp.Or(v.Elem(), reflect.Zero(v.Type().Elem())))
	case reflect.Slice:
		return describeKeys(path+"[]", reflect.Zero(v.Type().Elem()))
	case reflect.Map:
		// The keys of other maps are the game's names.
		if fixed := strings.HasSuffix(path, ": ") || strings.HasSuffix(path, ".weights"); !fixed {
			add(path+"[]", reflect.Zero(v.Type().Elem()), "")
			break
		}
		for key, value := range v.Seq2() {
			add(path+"."+key.String(), reflect.ValueOf(value.Interface()), "")
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			key, options, _ := strings.Cut(field.Tag.Get("json"), ",")
			if field.Anonymous && key == "" {
				features = append(features, describeKeys(path, value)...)
			} else if field.IsExported() && key != "-" {
				note := map[bool]string{true: ", or absent"}[strings.Contains(options, "omit")]
				add(path+"."+cmp.Or(key, field.Name), value, note)
			}
		}
	}
	return features
}

func TestAPIOfWhatTheFrozenPoliciesMean(t *testing.T) {
	var features []string
	var flatten func(path string, value any)
	flatten = func(path string, value any) {
		object, ok := value.(map[string]any)
		if !ok {
			features = append(features, fmt.Sprintf("%s = %v", path, value))
		}
		for key, value := range object {
			flatten(path+"."+key, value)
		}
	}
	files, _ := filepath.Glob("../../policy/testdata/format*") // the pattern is well formed
	for _, file := range files {
		meaning := invokeJSON(t, exitOK, "policy", "check", file, "--predicate", "visible")
		delete(meaning, "file")
		delete(meaning, "warnings")
		flatten(filepath.Base(file)+": ", meaning)
	}
	api.CheckStored(t, "../../api/policy-meanings.txt", features)
}
