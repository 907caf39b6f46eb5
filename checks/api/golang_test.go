package api

import (
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestAPIOfTheGoPackages(t *testing.T) {
	var features, leaks []string
	for _, pkg := range publicPackages(t) {
		s := surfaceOf(pkg)
		features, leaks = append(features, s.features...), append(leaks, s.leaks...)
	}
	if err := list("these name an internal or unexported type, which a user cannot", leaks); err != nil {
		t.Error(err)
	}
	Check(t, root+"/api/go.txt", without(features, leaks))
}

// publicPackages returns those of the module's packages that a user can import.
func publicPackages(t *testing.T) (packages []*types.Package) {
	dependOnTheTree()
	var paths []string
	for path := range strings.FieldsSeq(goList(t, "-f", `{{if and .GoFiles (ne .Name "main")}}{{.ImportPath}}{{end}}`, module+"...")) {
		if !isInternal(path) {
			paths = append(paths, path)
		}
	}
	compiled := map[string]string{}
	for line := range strings.Lines(goList(t, append([]string{"-export", "-f", "{{.ImportPath}} {{.Export}}"}, paths...)...)) {
		path, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		compiled[path] = file
	}
	loader := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(compiled[path]) })
	for _, path := range paths {
		packages = append(packages, must(loader.Import(path)))
	}
	return packages
}

func goList(t *testing.T, args ...string) string {
	t.Helper()
	var problems strings.Builder
	command := exec.CommandContext(t.Context(), "go", append([]string{"list"}, args...)...)
	// Without cgo, even a run with the race detector finds the packages compiled.
	command.Env, command.Stderr = append(os.Environ(), "CGO_ENABLED=0"), &problems
	out, err := command.Output()
	if err != nil {
		t.Fatalf("go list: %v\n%s", err, &problems)
	}
	return string(out)
}

// dependOnTheTree reads every directory, so that "go test", which cannot see what
// another program reads, does not reuse a result from before a file changed.
func dependOnTheTree() {
	must(0, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && path != root && entry.IsDir() && (entry.Name()[0] == '.' || entry.Name() == "node_modules") {
			return fs.SkipDir
		}
		return err
	}))
}

// A library imports packages from their source.
type library map[string]string

func (l library) Import(path string) (*types.Package, error) {
	files := token.NewFileSet()
	file := must(parser.ParseFile(files, path, "package "+filepath.Base(path)+";"+l[path], 0))
	return (&types.Config{Importer: l}).Check(module+path, files, []*ast.File{file}, nil)
}

func surfaceOfSource(source string) *surface {
	return surfaceOf(must(library{"netcore": source, "internal/wire": "type ID int; func (ID) M() {}"}.Import("netcore")))
}

func TestEachIncompatibleChangeLosesALine(t *testing.T) {
	for _, c := range [][2]string{
		{"func F() {}", "func G() {}"},
		{"func F(int) {}", "func F(int64) {}"},
		{"func F() {}", "func F(...int) {}"},
		{"func F(...int) {}", "func F([]int) {}"},
		{"func F() {}", "func F() error { return nil }"},
		{"func F(func(int)) {}", "func F(func(int) bool) {}"},
		{"func F(chan int) {}", "func F(<-chan int) {}"},
		{"func F(struct{ A int }) {}", "func F(struct{ B int }) {}"},
		{"func F(any) {}", "func F(interface{ M() }) {}"},
		{"var V map[int][2]*int", "var V map[int][3]*int"},
		{"var V int", "const V int = 0"},

		{"const ( A = iota; B )", "const ( A = iota; C; B )"},
		{"const C = 1", "const C int = 1"},
		{"const C = 0.10000001", "const C = 0.10000002"},
		{"const MaxSize = 10", "const MaxSize = 9"},
		{"const Maximal = 1", "const Maximal = 2"},
		{"const MaxPacket = 1160", "const MaxPacket = 1400"},

		{"type T int", "type T uint"},
		{"type T = int", "type T = uint"},
		{"type T = int", "type T int"},
		{"type T int; func (T) M() {}", "type T int"},
		{"type T int; func (T) M() {}", "type T int; func (*T) M() {}"},
		{"type T struct{ e }; type e int; func (*e) M() {}", "type T struct{ e }; type e int"},

		{"type T struct{ A, b int }", "type T struct{ b int }"},
		{"type T struct{ A int }", "type T struct{ A string }"},
		{"type T struct{ A int }", "type T struct{ A, B int }"},
		{"type T struct{ A int }", "type T struct{ A, b int }"},
		{"type T struct{ A, B int }", "type T struct{ B, A int }"},
		{"type T struct{ a int }", "type T struct{ a []int }"},
		{"type T struct{ A int `json:\"a\"` }", "type T struct{ A int `json:\"b\"` }"},
		{"type T struct{ *e }; type e struct{ *T; A int }", "type T struct{ *e }; type e struct{ *T }"},
		{"type T struct{ e }; type e struct{ A int }", "type T struct{ e; f }; type e struct{ A int }; type f e"},
		{"type T struct{ A, b int }", "type T struct{ e }; type e struct{ A int }"},

		{"type I interface{ M() }", "type I interface{ M(); N() }"},
		{"type I interface{ M() }", "type I interface{ M(); n() }"},
		{"type I interface{ M() }", "type I interface{ M(int) }"},
		{"type I interface{}", "type I interface{ comparable }"},
		{"type I interface{ e }; type e interface{ M() }", "type I interface{ e }; type e interface{ M(); N() }"},
		{"type I interface{ M(); n() }", "type I interface{ n() }"},
		{"type I interface{ m() }; type T[A any] int; func (T[A]) m() {}", "type I interface{ m() }; type T[A any] int"},

		{"func F[A any]() {}", "func F[A comparable]() {}"},
		{"func F[A, B any](A, B) {}", "func F[A, B any](B, A) {}"},
		{"func F[A ~int]() {}", "func F[A int]() {}"},
		{"func F[A n]() {}; type n interface{ int | uint }", "func F[A n]() {}; type n interface{ int }"},
		{"type N interface{ int | uint }", "type N interface{ int }"},
		{"type T[A any] int", "type T[A, B any] int"},
		{"type T[A any] = []A", "type T[A comparable] = []A"},
		{"type T[A any] int; var V T[int]", "type T[A any] int; var V T[uint]"},
		{"type T[A any] struct{ a A }", "type T[A any] struct{ a []A }"},
		{"type T[A any] struct{ a *A }", "type T[A any] struct{ a A }"},
	} {
		if len(missing(surfaceOfSource(c[0]).features, surfaceOfSource(c[1]).features)) == 0 {
			t.Errorf("not caught: from %s\nto %s", c[0], c[1])
		}
	}
}

func TestACompatibleChangeLosesNoLine(t *testing.T) {
	for _, c := range [][2]string{
		{"func F() {}; func f() {}", "func F() {}; func G() {}"},
		{"func F(a int, f func(b int)) (c int) { return }", "func F(x int, g func(y int)) int { return 0 }"},
		{"func F([]byte, interface{}) {}", "func F([]uint8, any) {}"},
		{"func F(int) {}", "type N = int; func F(N) {}"},
		{"const ( A = iota; B )", "const ( A = iota; B; C )"},
		{"const C = 1024", "const C = 1 << 10"},
		{"const MaxSize = 9", "const MaxSize = 10"},
		{"const MaxReach = 0.5", "const MaxReach = 1e10"},
		{"type T int", "type T int; func (T) M() {}"},
		{"type T int; func (*T) M() {}", "type T int; func (T) M() {}"},
		{"type T struct{ a int }; func (T) M() {}", "type T struct{ e }; type e int; func (e) M() {}"},
		{"type T struct{}", "type T struct{ A int }"},
		{"type T struct{ A int; _ struct{} }", "type T struct{ B, A int; _ struct{} }"},
		{"type T struct{ A int; b []int }", "type T struct{ A int }"},
		{"type I interface{ M(); N() }", "type I interface{ N(); e }; type e interface{ M() }"},
		{"type I interface{ m() }", "type I interface{ m(); N() }"},
		{"type I interface{ M(); n() }", "type I interface{ M() }"},
		{"func F[A int | uint](A) {}", "func F[B n](B) {}; type n interface{ uint | int }"},
		{"type T[A any] int; func (T[A]) M(A) {}", "type T[B any] int; func (T[C]) M(C) {}"},
	} {
		before := surfaceOfSource(c[0]).features
		if gone := missing(before, surfaceOfSource(c[1]).features); len(before) == 0 || len(gone) > 0 {
			t.Errorf("from %s\nto %s\nloses %q of %q", c[0], c[1], gone, before)
		}
	}
}

func TestATypeThatNoUserCanNameIsALeak(t *testing.T) {
	for source, leaks := range map[string]int{
		"func F(func() []wire.ID) {}; func G() {}":       1,
		"type T = wire.ID":                               1,
		"type T struct{ A map[int]*wire.ID }":            1,
		"type T struct{ wire.ID }":                       1,
		"type T int; func (*T) M(wire.ID) {}":            1,
		"type I interface{ M() wire.ID }":                1,
		"type T[A any] int; var V T[wire.ID]":            1,
		"type id = wire.ID; const C id = 1":              1,
		"type t wire.ID; func F() t { return 0 }":        1,
		"type T wire.ID":                                 0,
		"type T struct{ a wire.ID }; func f(wire.ID) {}": 0,
	} {
		if got := surfaceOfSource(`import "internal/wire";` + source).leaks; len(got) != leaks {
			t.Errorf("%s leaks %q, want %d lines", source, got, leaks)
		}
	}
}
