package main

import (
	"errors"
	"fmt"

	"github.com/rs/zerolog"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/nodes"
	"github.com/repgraph/repgraph/policy"
)

type policyCheckCommand struct {
	File      string   `arg:"" help:"The policy, in YAML or JSON."`
	Strict    bool     `help:"Fail on warnings too."`
	NodeType  []string `placeholder:"NAME" help:"Node types that the game registers. Their keys are not checked."`
	Predicate []string `placeholder:"NAME" help:"Predicates that the game registers for filters."`
}

func (policyCheckCommand) Help() string {
	return `Errors and warnings go to standard error, each with its line and column. The game's classes are not known here, so each in the file is taken to exist and to have a position.

Example:

  repgraph policy check game.yaml --predicate line_of_sight`
}

// A policyVerdict is the result of a check. A bad file is not resolved.
type policyVerdict struct {
	File     string           `json:"file"`
	Errors   []policy.Problem `json:"errors"`
	Warnings []policy.Problem `json:"warnings"`
	*resolvedPolicy
}

func (c policyCheckCommand) Run(out *console) error {
	verdict := policyVerdict{File: c.File, Errors: []policy.Problem{}, Warnings: []policy.Problem{}}
	p, g, err := c.load()
	if problems, ok := errors.AsType[policy.Problems](err); ok {
		verdict.Errors = problems
		out.result(verdict, nil)
		fmt.Fprintln(out.messages(zerolog.ErrorLevel), problems)
		return fmt.Errorf("%s is not a valid policy", c.File)
	} else if err != nil {
		return err
	}
	for _, warning := range p.Warnings() {
		verdict.Warnings = append(verdict.Warnings, warning)
		warning.Message = "warning: " + warning.Message
		fmt.Fprintln(out.messages(zerolog.WarnLevel), warning)
	}
	verdict.resolvedPolicy, err = resolvePolicy(p, g)
	if err != nil {
		return err
	}
	out.result(verdict, verdict.print)
	if c.Strict && len(verdict.Warnings) > 0 {
		return fmt.Errorf("%s has warnings, and --strict is set", c.File)
	}
	return nil
}

// load applies the policy to a graph, with stand-ins for what the game supplies.
func (c policyCheckCommand) load() (*policy.Policy, *graph.Graph, error) {
	var options []policy.Option
	for _, name := range c.NodeType {
		options = append(options, policy.WithNodeType(name, func(g *graph.Graph, _ map[string]any) (graph.Node, error) {
			return nodes.NewAlwaysRelevant(g), nil
		}))
	}
	for _, name := range c.Predicate {
		options = append(options, policy.WithPredicate(name, func(*graph.Graph, graph.Conn, graph.Actor) bool { return true }))
	}
	p, err := policy.Load(c.File, options...)
	if err != nil {
		return nil, nil, err
	}
	g, err := graph.New(graph.Config{})
	for name, nodeType := range p.Nodes() {
		if nodeType == "provided" && err == nil {
			err = g.SetNode(name, nodes.NewAlwaysRelevant(g))
		}
	}
	if err == nil {
		err = policy.Bind(g).Apply(p)
	}
	return p, g, err
}
