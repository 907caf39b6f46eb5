package arena

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestAChangedPolicyFileTakesEffectWhileBotsComeAndGo(t *testing.T) {
	file := filepath.Join(t.TempDir(), "policy.yaml")
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	check(os.WriteFile(file, []byte(DefaultPolicy), 0o600))
	a := must(Open(Config{PolicyFile: file}))
	defer a.Close()
	check(a.Join(t.Context(), 3))
	check(a.Play(t.Context(), 200*time.Millisecond))
	check(a.Leave(1))
	check(a.Join(t.Context(), 1))

	check(os.WriteFile(file, []byte(strings.Replace(DefaultPolicy, "cull_distance: 120", "cull_distance: 1", 1)), 0o600))
	for i := 0; a.Report().Reloads == 0 && i < 300; i++ {
		check(a.Play(t.Context(), 100*time.Millisecond))
	}

	if report := must(a.Settle(t.Context(), 0)); report.Converged != 3 || report.Reloads != 1 || report.Held > 30 {
		t.Errorf("got %+v", report)
	}
}
