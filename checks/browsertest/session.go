package browsertest

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"testing"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

type object = map[string]any

// A session is a WebDriver BiDi connection, with one command under way at a time.
// It takes in events while it waits for an answer.
type session struct {
	conn   *websocket.Conn
	lastID int
	errors map[string][]string // by browsing context
}

// A message is an answer or an event.
type message struct {
	ID             int
	Result         json.RawMessage
	Error, Message string

	Method string
	Params struct {
		Level, Text, Context string
		Source               struct{ Context string }
		Response             struct {
			URL    string
			Status int
		}
	}
}

func dial(t testing.TB, url string) *session {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	conn, _, err := websocket.Dial(ctx, url, nil) //nolint:bodyclose // the library does
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.CloseNow() })
	conn.SetReadLimit(64 << 20) // for screenshots
	return &session{conn: conn, errors: map[string][]string{}}
}

// call runs a command, and decodes its result unless that is nil.
func (s *session) call(t testing.TB, method string, params object, result any) {
	t.Helper()
	answer, err := s.exchange(method, params)
	if err == nil && result != nil {
		err = json.Unmarshal(answer, result)
	}
	if err != nil {
		t.Fatalf("%s: %v", method, err)
	}
}

func (s *session) exchange(method string, params object) (json.RawMessage, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	s.lastID++
	if err := wsjson.Write(ctx, s.conn, object{"id": s.lastID, "method": method, "params": params}); err != nil {
		return nil, err
	}
	for {
		var m message
		switch err := wsjson.Read(ctx, s.conn, &m); {
		case err != nil:
			return nil, err
		case m.Error != "":
			return nil, fmt.Errorf("%s: %s", m.Error, m.Message)
		case m.ID == s.lastID:
			return m.Result, nil
		}
		s.noteError(m)
	}
}

func (s *session) noteError(event message) {
	switch p := event.Params; {
	case event.Method == "log.entryAdded" && p.Level == "error":
		s.errors[p.Source.Context] = append(s.errors[p.Source.Context], p.Text)
	case event.Method == "network.responseCompleted" && p.Response.Status >= http.StatusBadRequest:
		s.errors[p.Context] = append(s.errors[p.Context], fmt.Sprintf("status %d from %s", p.Response.Status, p.Response.URL))
	}
}
