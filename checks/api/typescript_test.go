package api

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

func TestAPIOfTheTypeScriptClient(t *testing.T) {
	skipOutsideTheScript(t)
	out := t.TempDir()
	run(t, root+"/clients/ts", "node", "node_modules/typescript/bin/tsc", "-p", "tsconfig.build.json",
		"--emitDeclarationOnly", "--removeComments", "--newLine", "lf", "--outDir", out)
	Check(t, root+"/api/typescript.txt", typeScriptFeatures(os.DirFS(out)), tsNameInLine)
}

// A member goes by its own name, and anything else by the declaration's.
const tsNameInLine = `^(?:class|interface) \w+, (?:(?:readonly|get|set|static) )*(\w+)|^(?:(?:export|abstract|class|interface|type|function|const|enum) )+(\w+)`

// These read declaration files as tsc lays them out: a statement starts at the
// margin, a member four spaces in, and all else continues one of them.
var (
	tsStatement   = regexp.MustCompile(`(?m)^\w.*(?:\n[ }].*)*`)
	tsMember      = regexp.MustCompile(`(?m)^ {4}[^ }].*(?:\n {4}[ }].*)*`)
	tsImport      = regexp.MustCompile(`^(import|export) (type )?\{ (.*) \} from "(.*)\.[jt]s";$`)
	tsDeclaration = regexp.MustCompile(`^(?:export )?(?:declare )?(((?:abstract )?class|interface|type|function|const|enum) (\w+)(?s:.*))`)
	tsRequired    = regexp.MustCompile(`^ *(?:readonly )?(\w+)[:(<]`)
	tsParameter   = regexp.MustCompile(`(\(|, )(\.\.\.)?(?:\w+|\{[\w, ]+\})(\??): `)
	tsWord        = regexp.MustCompile(`\w+`)
)

// Only the client makes these, so they may gain members. Any other interface may
// be the user's to write, and can gain only optional ones.
var tsResults = []string{"ClientStats", "Connection", "Replica", "Replicas"}

// A tsName is a name as one module knows it.
type tsName struct{ module, name string }

// A tsPackage follows names from a package's exports to all that they mention.
type tsPackage struct {
	files    fs.FS
	seen     map[tsName]bool
	features []string
}

func typeScriptFeatures(declarations fs.FS) []string {
	p := &tsPackage{files: declarations, seen: map[tsName]bool{}}
	for _, statement := range p.statements("index") {
		exports := tsImport.FindStringSubmatch(statement)
		if exports == nil || strings.Contains(exports[3], " as ") {
			panic("index.ts may only export names from other modules, unchanged: " + statement)
		}
		for name := range strings.SplitSeq(exports[3], ", ") {
			p.add("export " + exports[2] + name)
			p.visit(tsName{"index", strings.TrimPrefix(name, "type ")})
		}
	}
	return p.features
}

func (p *tsPackage) statements(module string) []string {
	return tsStatement.FindAllString(string(must(fs.ReadFile(p.files, module+".d.ts"))), -1)
}

func (p *tsPackage) add(text string) {
	p.features = append(p.features, tsParameter.ReplaceAllString(strings.Join(strings.Fields(text), " "), "${1}${2}_${3}: "))
}

func (p *tsPackage) visit(n tsName) {
	if p.seen[n] {
		return
	}
	p.seen[n] = true
	for _, statement := range p.statements(n.module) {
		if m := tsImport.FindStringSubmatch(statement); m != nil && slices.Contains(tsWord.FindAllString(m[3], -1), n.name) {
			p.visit(tsName{path.Join(path.Dir(n.module), m[4]), n.name})
		} else if m := tsDeclaration.FindStringSubmatch(statement); m != nil && m[3] == n.name {
			first := len(p.features)
			p.declare(m[2], n.name, m[1])
			for _, word := range tsWord.FindAllString(strings.Join(p.features[first:], " "), -1) {
				p.visit(tsName{n.module, word})
			}
		}
	}
}

func (p *tsPackage) declare(kind, name, text string) {
	if kind != "interface" && kind != "class" {
		p.add(text)
		return
	}
	head, body, _ := strings.Cut(text, " {\n")
	p.add(head)
	var required []string
	for _, member := range tsMember.FindAllString(body, -1) {
		if !strings.HasPrefix(member, "    private ") {
			p.add(kind + " " + name + ", " + member)
		}
		if m := tsRequired.FindStringSubmatch(member); m != nil {
			required = append(required, m[1])
		}
	}
	if kind == "interface" && !slices.Contains(tsResults, name) {
		p.add("interface " + name + " requires { " + strings.Join(slices.Compact(slices.Sorted(slices.Values(required))), ", ") + " }")
	}
}

func TestOnlyAnIncompatibleChangeToTypeScriptLosesALine(t *testing.T) {
	features := func(change *strings.Replacer) []string {
		file := func(text string) *fstest.MapFile { return &fstest.MapFile{Data: []byte(change.Replace(text))} }
		return typeScriptFeatures(fstest.MapFS{
			"index.d.ts": file(`export { Client, type Link } from "./net/client.ts";`),
			"size.d.ts":  file("export type Size = 1 | 2;\nexport type Unused = 3;"),
			"net/client.d.ts": file(`import type { Size } from "../size.ts";
export interface Link {
    send(size: Size, options?: {
        urgent?: boolean;
    }): void;
}
export declare class Client {
    private busy;
    close(): void;
}`),
		})
	}
	before := features(strings.NewReplacer())
	for change, breaks := range map[[2]string]bool{
		{", type Link", ""}:                        true,
		{"{ Client", "{ type Client"}:              true,
		{"close()", "close(why: string)"}:          true,
		{"    close", "    private close"}:         true,
		{"urgent?", "urgent"}:                      true,
		{"options?", "options"}:                    true,
		{"1 | 2", "1"}:                             true,
		{"Link {\n", "Link {\n    end(): 0;\n"}:    true,
		{"Link {\n", "Link {\n    end?(): 0;\n"}:   false,
		{"    private busy;", "    open(): void;"}: false,
		{"size:", "length:"}:                       false,
		{"Unused = 3", "Unused = 4"}:               false,
	} {
		if gone := missing(before, features(strings.NewReplacer(change[:]...))); len(gone) > 0 != breaks {
			t.Errorf("changing %q to %q loses %q", change[0], change[1], gone)
		}
	}
}
