package service

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/rs/zerolog"

	"github.com/repgraph/repgraph/policy"
)

func TestNeitherAConfigNorItsServicePrintsTheToken(t *testing.T) {
	const token = "0123456789abcdef"
	rules, err := policy.Parse("policy.yaml", []byte("version: 1\nnodes: {world: grid}"))
	if err != nil {
		t.Fatal(err)
	}
	config := Config{Policy: rules, Token: token, Hosts: []string{"game.example"}}
	service, err := New(config)
	if err != nil {
		t.Fatal(err)
	}
	for name, show := range map[string]func(*strings.Builder, any){
		"fmt":         func(out *strings.Builder, v any) { fmt.Fprintf(out, "%v %+v %#v %s %q", v, v, v, v, v) },
		"slog's text": func(out *strings.Builder, v any) { slog.New(slog.NewTextHandler(out, nil)).Info("", "v", v) },
		"slog's JSON": func(out *strings.Builder, v any) { slog.New(slog.NewJSONHandler(out, nil)).Info("", "v", v) },
		"zerolog":     func(out *strings.Builder, v any) { new(zerolog.New(out)).Info().Interface("v", v).Send() },
	} {
		var out strings.Builder
		for _, v := range []any{config, &config, service} {
			show(&out, v)
		}
		if got := out.String(); strings.Contains(got, token) || !strings.Contains(got, "game.example") {
			t.Errorf("%s gave %s", name, got)
		}
	}
}
