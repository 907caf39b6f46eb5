package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/repgraph/repgraph/policies"
	"github.com/repgraph/repgraph/policy"
)

type policyCommand struct {
	Check  policyCheckCommand  `cmd:"" help:"Check a policy file, and print it resolved."`
	Init   policyInitCommand   `cmd:"" help:"Write a commented policy file to start from."`
	Schema policySchemaCommand `cmd:"" help:"Print the JSON Schema of policy files, for editors."`
}

func (policyCommand) Help() string {
	return `A policy says which actors go to whom, and how often.

Example:

  repgraph policy init game.yaml && repgraph policy check game.yaml`
}

type policyInitCommand struct {
	File     string `arg:"" optional:"" help:"The file to create. With none, the policy is printed."`
	Template string `short:"t" default:"starter" help:"One of starter, battle-royale, team-shooter and open-world."`
}

func (policyInitCommand) Help() string {
	return `A file that exists is never overwritten.

Example:

  repgraph policy init --template battle-royale game.yaml`
}

func (c policyInitCommand) Validate() error {
	if strings.EqualFold(filepath.Ext(c.File), ".json") {
		return errors.New("the templates are YAML, for their comments, so name a .yaml file")
	}
	_, err := policies.Text(c.Template)
	return err
}

func (c policyInitCommand) Run(out *console) error {
	text, err := policies.Text(c.Template)
	if err != nil {
		return err
	}
	if c.File == "" || c.File == "-" {
		out.result(map[string]string{"template": c.Template, "text": string(text)}, func(w io.Writer) { fmt.Fprintf(w, "%s", text) })
		return nil
	}
	if err := createFile(c.File, text); err != nil {
		return err
	}
	out.result(map[string]string{"template": c.Template, "file": c.File}, func(w io.Writer) {
		fmt.Fprintf(w, "Wrote %s. Edit it, then check it with \"repgraph policy check\".\n", c.File)
	})
	return nil
}

// createFile writes a new file whole, or leaves none.
func createFile(path string, text []byte) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists; remove it, or choose another name", path)
	} else if err != nil {
		return err
	}
	_, err = f.Write(text)
	err = errors.Join(err, f.Close())
	if err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}

type policySchemaCommand struct{}

func (policySchemaCommand) Help() string {
	return `To use it, start a policy with "# yaml-language-server: $schema=policy.schema.json".

Example:

  repgraph policy schema > policy.schema.json`
}

func (policySchemaCommand) Run(out *console) error {
	schema, err := policy.JSONSchema()
	if err == nil {
		out.result(json.RawMessage(schema), func(w io.Writer) { fmt.Fprintf(w, "%s", schema) })
	}
	return err
}
