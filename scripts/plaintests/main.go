// Command plaintests finds the tests that CI runs without the race detector: those
// that ask whether it is on, in order to do less. It prints a pattern for their
// names, and then the packages that have them.
//
// A test asks if it names raceEnabled or "-race", itself or through the functions
// in its package's test files.
package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

func main() {
	line, err := find(os.Args[1:])
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(line)
}

// find returns the line to print for some packages' directories.
func find(dirs []string) (string, error) {
	packages := map[string]functions{}
	var tests []string
	for _, dir := range dirs {
		declared, err := readFunctions(dir)
		if err != nil {
			return "", err
		}
		packages[dir] = declared
		tests = append(tests, declared.testsThatAsk()...)
	}
	slices.Sort(tests)
	words := []string{"^(" + strings.Join(tests, "|") + ")$"}
	// The pattern also takes any test of the same name elsewhere out of the race step.
	for _, dir := range dirs {
		if slices.ContainsFunc(tests, packages[dir].has) {
			words = append(words, dir)
		}
	}
	return strings.Join(words, " "), nil
}

// functions has, for each function's name, the names and literals in its body.
type functions map[string][]string

func readFunctions(dir string) (functions, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	declared := functions{}
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(dir, entry.Name()), nil, parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		for _, declaration := range file.Decls {
			if function, ok := declaration.(*ast.FuncDecl); ok && function.Recv == nil {
				declared[function.Name.Name] = mentions(function)
			}
		}
	}
	return declared, nil
}

// mentions lists the functions that one calls by a bare name, and the signs that it asks.
func mentions(function *ast.FuncDecl) (names []string) {
	for node := range ast.Preorder(function) {
		switch node := node.(type) {
		case *ast.CallExpr:
			if callee, ok := node.Fun.(*ast.Ident); ok {
				names = append(names, callee.Name)
			}
		case *ast.Ident:
			if node.Name == "raceEnabled" {
				names = append(names, asks)
			}
		case *ast.BasicLit:
			if node.Value == `"-race"` {
				names = append(names, asks)
			}
		}
	}
	return names
}

// asks stands among a function's mentions for the question itself.
const asks = "?"

func (f functions) has(name string) bool {
	_, ok := f[name]
	return ok
}

func (f functions) testsThatAsk() (tests []string) {
	for name := range f {
		isTest := strings.HasPrefix(name, "Test") || strings.HasPrefix(name, "Fuzz")
		if isTest && f.reaches(name, map[string]bool{}) {
			tests = append(tests, name)
		}
	}
	return tests
}

func (f functions) reaches(name string, visited map[string]bool) bool {
	if visited[name] {
		return false
	}
	visited[name] = true
	return name == asks || slices.ContainsFunc(f[name], func(next string) bool { return f.reaches(next, visited) })
}
