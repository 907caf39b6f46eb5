package browsertest

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

func TestInBrowsers(t *testing.T) {
	Run(t, Tests{"EachKindOfErrorInAPageIsReported": eachKindOfErrorInAPageIsReported})
}

func eachKindOfErrorInAPageIsReported(t *testing.T, browser *Browser) {
	pages := http.NewServeMux()
	pages.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Security-Policy", "img-src 'none'")
		_, _ = io.WriteString(w, `<!doctype html><img src="/a.png"><script>console.error("logged"); fetch("/missing"); throw Error("thrown")</script>`)
	})
	server := httptest.NewServer(pages)
	t.Cleanup(server.Close)
	tab, deadline := browser.Open(t, server.URL), time.Now().Add(patience)
	for _, want := range []string{"logged", "thrown", "404 from " + server.URL + "/missing", "refused by img-src"} {
		for !strings.Contains(strings.Join(tab.Errors(), "\n"), want) {
			if time.Now().After(deadline) {
				t.Fatalf("%q lacks %q", tab.Errors(), want)
			}
		}
	}
}
