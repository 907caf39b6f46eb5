package inspect

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"path"
	"strings"
)

//go:embed web
var web embed.FS

const contentSecurityPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

// ServeHTTP implements [http.Handler].
func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", contentSecurityPolicy)
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("Cache-Control", "no-store")

	// The prefix that was stripped may or may not have ended in a slash.
	r = r.Clone(r.Context())
	r.URL.Path, r.URL.RawPath = path.Clean("/"+r.URL.Path), ""
	h.routes.ServeHTTP(w, r)
}

func (h *Handler) newRoutes(metrics http.Handler) *http.ServeMux {
	routes := http.NewServeMux()
	// These two tell nothing of a world, and those who ask them have no token.
	routes.Handle("GET /healthz", endpoint(func(w http.ResponseWriter, _ *http.Request) error { return sayOK(w) }))
	routes.Handle("GET /readyz", endpoint(h.serveReadiness))

	// The page has no secrets, and must load in order to ask for the token.
	routes.Handle("GET /{$}", endpoint(servePage).after(h.guard.checkOrigin))
	routes.Handle("GET /web/{file}", endpoint(func(w http.ResponseWriter, r *http.Request) error {
		return serveFile(w, r.PathValue("file"))
	}).after(h.guard.checkOrigin))

	routes.Handle("GET /metrics", endpoint(func(w http.ResponseWriter, r *http.Request) error {
		metrics.ServeHTTP(w, r)
		return nil
	}).after(h.guard.checkScraper).after(h.guard.checkOrigin))

	for pattern, serve := range map[string]endpoint{
		"GET /api/worlds":      h.serveWorlds,
		"GET /api/health":      h.serveHealth,
		"GET /api/label":       h.ask(labelOf),
		"GET /api/search":      h.ask(searchOf),
		"GET /api/held":        h.ask(heldOf),
		"GET /api/overview":    h.ask(overviewOf),
		"GET /api/map":         h.ask(pictureOf),
		"GET /api/actor":       h.ask(actorOf),
		"GET /api/connection":  h.ask(connectionOf),
		"GET /api/connections": h.ask(connectionsOf),
	} {
		routes.Handle(pattern, serve.after(h.requireToken).after(h.guard.checkOrigin))
	}
	return routes
}

// An endpoint answers a request, or says why it will not.
type endpoint func(http.ResponseWriter, *http.Request) error

func (e endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	err := e(w, r)
	if err == nil {
		return
	}
	why := refusal{http.StatusInternalServerError, err.Error()}
	if errors.As(err, &why) && why.status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	http.Error(w, why.text, why.status)
}

func (e endpoint) after(check func(*http.Request) error) endpoint {
	return func(w http.ResponseWriter, r *http.Request) error {
		if err := check(r); err != nil {
			return err
		}
		return e(w, r)
	}
}

// A refusal is an error with its HTTP status.
type refusal struct {
	status int
	text   string
}

func refuse(status int, format string, args ...any) error {
	return refusal{status, fmt.Sprintf(format, args...)}
}

func (r refusal) Error() string { return r.text }

// ask makes an endpoint of a question about the world that a request names.
func (h *Handler) ask(question func(context.Context, *world, *query) (any, error)) endpoint {
	return func(w http.ResponseWriter, r *http.Request) error {
		q := &query{values: r.URL.Query()}
		world, err := h.worldOf(r)
		if err != nil {
			return err
		}
		if run := q.values.Get("run"); run != "" && run != world.run {
			return refuse(http.StatusConflict, "the world has restarted") // so its IDs now name others
		}
		leave, err := world.admit()
		if err != nil {
			return err
		}
		defer leave()
		ctx, cancel := context.WithTimeout(r.Context(), h.config.Timeout)
		defer cancel()
		answer, err := question(ctx, world, q)
		if err != nil {
			return err
		}
		if raw, ok := answer.([]byte); ok {
			return send(w, "application/octet-stream", raw)
		}
		return sendJSON(w, answer)
	}
}

func (h *Handler) worldOf(r *http.Request) (*world, error) {
	name := r.URL.Query().Get("world")
	if world := h.world(name); world != nil {
		return world, nil
	}
	return nil, refuse(http.StatusNotFound, "there is no world %.80q", name)
}

func (h *Handler) serveWorlds(w http.ResponseWriter, _ *http.Request) error {
	names := []string{}
	for _, world := range h.allWorlds() {
		names = append(names, world.name)
	}
	return sendJSON(w, names)
}

// serveReadiness passes over bare graphs, which step only when they are driven.
func (h *Handler) serveReadiness(w http.ResponseWriter, _ *http.Request) error {
	if h.config.Ready != nil && !h.config.Ready() {
		return refuse(http.StatusServiceUnavailable, "not ready")
	}
	for _, world := range h.allWorlds() {
		if last := world.recorder.totals().endedAt; world.server != nil && h.config.Now().Sub(last) > h.config.Timeout {
			return refuse(http.StatusServiceUnavailable, "a server is not stepping")
		}
	}
	return sayOK(w)
}

func servePage(w http.ResponseWriter, r *http.Request) error {
	// The page's links are relative, so its address must end in a slash.
	if asked, err := url.ParseRequestURI(r.RequestURI); err == nil && asked.Path != "" && !strings.HasSuffix(asked.Path, "/") {
		w.Header().Set("Location", "./"+path.Base(asked.EscapedPath())+"/")
		w.WriteHeader(http.StatusTemporaryRedirect)
		return nil
	}
	return serveFile(w, "index.html")
}

func serveFile(w http.ResponseWriter, name string) error {
	data, err := web.ReadFile("web/" + name)
	if err != nil {
		return refuse(http.StatusNotFound, "there is no such file")
	}
	return send(w, mime.TypeByExtension(path.Ext(name)), data)
}

func sayOK(w http.ResponseWriter) error { return send(w, "text/plain; charset=utf-8", []byte("ok\n")) }

func sendJSON(w http.ResponseWriter, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return send(w, "application/json", data)
}

func send(w http.ResponseWriter, contentType string, data []byte) error {
	w.Header().Set("Content-Type", contentType)
	_, _ = w.Write(data) // a client that has gone cannot be told
	return nil
}
