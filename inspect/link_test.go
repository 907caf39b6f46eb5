package inspect

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"testing"
)

// get asks for a path below the page that a link opens, with the link's token.
func get(t *testing.T, link, path string, edits ...func(*http.Request)) (status int) {
	t.Helper()
	page, token, _ := strings.Cut(link, "#token=")
	request := must(http.NewRequestWithContext(t.Context(), http.MethodGet, page+path, nil))
	request.Header.Set("Authorization", "Bearer "+must(url.QueryUnescape(token)))
	for _, edit := range edits {
		edit(request)
	}
	response, err := http.DefaultClient.Do(request)
	check(t, err)
	defer response.Body.Close()
	return response.StatusCode
}

func TestAProxyThatAddsNoHeaderSeesNoStateByDefault(t *testing.T) {
	s := newSite(t, Config{})
	s.addBare("w").join(at(0, 0))
	server := httptest.NewServer(s)
	defer server.Close()
	proxy := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(must(url.Parse(server.URL))) }})
	defer proxy.Close()

	for _, path := range append(dataPaths(), "/healthz", "/readyz") {
		want := http.StatusOK
		if strings.HasPrefix(path, "/api/") {
			want = http.StatusUnauthorized
		}
		if got := get(t, proxy.URL, path); got != want {
			t.Errorf("%s with no token: status %d, want %d", path, got, want)
		}
		if got := get(t, s.Link(proxy.URL), path); got != http.StatusOK {
			t.Errorf("%s by the link: status %d", path, got)
		}
	}
}

func TestEachHandlerMakesItsOwnToken(t *testing.T) {
	if link := newSite(t, Config{}).Link(""); link == newSite(t, Config{}).Link("") {
		t.Errorf("both have %s", link)
	}
}

func TestAMountedHandlerAnnouncesItsOwnAddressOnce(t *testing.T) {
	var links []string
	s := newSite(t, Config{Announce: func(link string) { links = append(links, link) }})
	server := httptest.NewServer(http.StripPrefix("/debug", s))
	for range 2 {
		get(t, server.URL, "/debug/api/worlds", toHost("192.0.2.1"))
	}
	server.Close()
	if want := []string{s.Link(server.URL + "/debug/")}; !slices.Equal(links, want) {
		t.Errorf("got %q, want %q", links, want)
	}
}

func TestServeAnnouncesALinkThatWorks(t *testing.T) {
	links, served := make(chan string, 1), make(chan error)
	s := newSite(t, Config{Announce: func(link string) { links <- link }})
	ctx, stop := context.WithCancel(t.Context())
	go func() { served <- s.Serve(ctx, must(s.Listen("127.0.0.1:0"))) }()
	if got := get(t, <-links, "api/worlds"); got != http.StatusOK {
		t.Errorf("status %d", got)
	}
	stop()
	check(t, <-served)
}

func TestTheUsersOwnTokenIsNeverAnnouncedAndSurvivesALink(t *testing.T) {
	s := newSite(t, Config{Token: testToken + "+&#%=", Announce: func(link string) { t.Errorf("announced %s", link) }})
	server := httptest.NewServer(s)
	defer server.Close()
	if without, by := get(t, server.URL, "/api/worlds"), get(t, s.Link(server.URL), "/api/worlds"); without != http.StatusUnauthorized || by != http.StatusOK {
		t.Errorf("status %d without the link, and %d by it", without, by)
	}
}

func TestAPrintedConfigOrHandlerHidesItsToken(t *testing.T) {
	for _, format := range []string{"%v", "%+v", "%#v"} {
		config := Config{Token: testToken, Hosts: []string{"game.example"}}
		handler, err := New(config)
		if err != nil {
			t.Fatal(err)
		}
		got := fmt.Sprintf(format+format, config, handler)
		if strings.Contains(got, testToken) || !strings.Contains(got, "game.example") {
			t.Errorf("%s gave %s", format, got)
		}
	}
}
