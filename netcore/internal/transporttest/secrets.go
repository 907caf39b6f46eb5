package transporttest

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/rs/zerolog"
)

// WantHidden prints and logs a value in every usual way, by itself and inside
// others, and checks that the secret never shows.
func WantHidden[T any](t *testing.T, value T, secret string) {
	t.Helper()
	var out bytes.Buffer
	log := zerolog.New(&out)
	for _, v := range []any{value, &value, []T{value}, struct{ Field T }{value}, map[string]any{"key": value}} {
		for _, verb := range []string{"%v", "%+v", "%#v", "%s", "%q", "%x", "%d"} {
			fmt.Fprintf(&out, verb+"\n", v)
		}
		slog.New(slog.NewTextHandler(&out, nil)).Info("", "value", v)
		slog.New(slog.NewJSONHandler(&out, nil)).Info("", "value", v)
		log.Info().Any("value", v).Fields([]any{"field", v}).Send()
		_ = json.NewEncoder(&out).Encode(v) // refusing is a way to hide
	}
	decimal := strings.Trim(fmt.Sprintf("%d", []byte(secret)), "[]")
	for line := range strings.Lines(out.String()) {
		for _, form := range []string{secret, hex.EncodeToString([]byte(secret)), decimal, strings.ReplaceAll(decimal, " ", ",")} {
			if strings.Contains(line, form) {
				t.Errorf("a %T shows its secret: %s", value, line)
			}
		}
	}
}
