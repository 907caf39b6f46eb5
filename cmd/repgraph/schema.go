package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/repgraph/repgraph/cmd/repgraph/csgen"
	"github.com/repgraph/repgraph/cmd/repgraph/outline"
	"github.com/repgraph/repgraph/cmd/repgraph/tsgen"
)

type schemaCommand struct {
	Types schemaTypesCommand `cmd:"" default:"withargs" help:"Turn a server's schema into TypeScript or C# types. The word \"types\" may be left out."`
	Diff  schemaDiffCommand  `cmd:"" help:"Say how two builds differ, and whether they play together."`
}

func (schemaCommand) Help() string {
	return `A schema's file is what a server wrote with json.Marshal(schema).

Example:

  repgraph schema arena.json -o src/arena.gen.ts`
}

type schemaTypesCommand struct {
	File string `arg:"" help:"What the server wrote with json.Marshal(schema), or - for standard input."`
	Out  string `short:"o" placeholder:"FILE" help:"The file to write. With none, it is printed."`
	Lang string `enum:",typescript,csharp" default:"" placeholder:"LANGUAGE" help:"typescript or csharp. By default it is csharp for a file that ends in .cs, and otherwise typescript."`
}

func (schemaTypesCommand) Help() string {
	return `The file holds a type for each class and call, and the schema from which a client is made.
Only a file that this command wrote is overwritten.

Example:

  repgraph schema types arena.json -o src/arena.gen.ts`
}

func (c schemaTypesCommand) Run(out *console) error {
	description, err := readDescription(c.File)
	if err != nil {
		return err
	}
	module, err := c.generate(description)
	if err != nil {
		return fmt.Errorf("%s: %w", c.File, err)
	}
	result := map[string]any{"classes": module.Classes, "calls": module.Calls}
	if c.Out == "" || c.Out == "-" {
		result["text"] = module.Text
		out.result(result, func(w io.Writer) { fmt.Fprint(w, module.Text) })
		return nil
	}
	if err := replaceGenerated(c.Out, []byte(module.Text)); err != nil {
		return err
	}
	result["file"] = c.Out
	out.result(result, func(w io.Writer) {
		fmt.Fprintf(w, "Wrote %s. Classes: %d. Calls: %d.\n", c.Out, module.Classes, module.Calls)
	})
	return nil
}

func (c schemaTypesCommand) generate(description []byte) (tsgen.Module, error) {
	if c.Lang == "typescript" || c.Lang == "" && !strings.EqualFold(filepath.Ext(c.Out), ".cs") {
		return tsgen.Generate(description)
	}
	o, err := outline.Read(description)
	if err != nil {
		return tsgen.Module{}, err
	}
	text, err := csgen.Generate(o)
	return tsgen.Module{Text: text, Classes: len(o.Classes), Calls: len(o.Calls)}, err
}

// readDescription reads a file, or standard input for "-". It may be in UTF-16, as some shells save it.
func readDescription(path string) ([]byte, error) {
	const limit = 64 << 20
	file := os.Stdin
	if path != "-" {
		var err error
		file, err = os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
	}
	description, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), limit+1))
	if len(description) > limit {
		return nil, fmt.Errorf("%s is above 64 MiB, so it is not a schema's description", path)
	}
	return description, err
}

// replaceGenerated writes a file, unless it exists with another first line.
func replaceGenerated(path string, text []byte) error {
	mark, _, _ := bytes.Cut(text, []byte("\n"))
	old, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if len(old) > 0 && !bytes.HasPrefix(old, mark) {
		return fmt.Errorf("%s was not written by this command; remove it, or choose another name", path)
	}
	return os.WriteFile(path, text, 0o666) //nolint:gosec // source code, which the umask governs
}
