package main

import (
	"context"
	"os"
	"os/exec"
	"regexp"
	"testing"
	"time"
)

func TestTheCSharpSampleOpensAChestAndBoasts(t *testing.T) {
	if os.Getenv("REPGRAPH_CSHARP_RUNTIMES") == "" {
		t.Skip(`it needs .NET; run "scripts/test csharp"`)
	}
	s := must(listen("127.0.0.1:0"))
	start(t, s)
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	out, err := exec.CommandContext(ctx, "dotnet", "../../clients/csharp/.build/sample/MeadowBot.dll", s.endpoint["webSocket"]).CombinedOutput()
	if err != nil || !regexp.MustCompile(`^.+ sees \d+ walkers\s+.+: I found [1-9]\d* gold\s+$`).Match(out) {
		t.Errorf("the sample ended with %v, and printed:\n%s", err, out)
	}
}
