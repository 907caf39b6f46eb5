package inspect

import (
	"cmp"
	"net/http"
)

// health is what the page must know even of a world that has hung, so it takes no visit.
type health struct {
	Run      string `json:"run"`
	IsServer bool   `json:"isServer"`
	Frames   uint64 `json:"frames"`
	TickRate int    `json:"tickRate"`
	// IdleMillis is the time since the last frame ended, if there has been one.
	IdleMillis int64 `json:"idleMillis"`
	// Refusal says why the last policy was refused.
	Refusal string `json:"refusal"`
}

// ReportPolicy has a world's page, or with "" every world's, say that a policy was refused
// and why, until it is called with nil. It is for a bare graph, or a policy that never got
// as far as a server: what a server's SetPolicy or WatchPolicy refuses is shown anyway.
// Any goroutine may call it.
func (h *Handler) ReportPolicy(world string, refusal error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if world == "" {
		h.refusal = refusal
	} else if w := h.worlds[world]; w != nil {
		w.refusal = refusal
	}
}

func (h *Handler) reportedRefusal(w *world) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	return cmp.Or(w.refusal, h.refusal)
}

func (h *Handler) serveHealth(w http.ResponseWriter, r *http.Request) error {
	world, err := h.worldOf(r)
	if err != nil {
		return err
	}
	t := world.recorder.totals()
	answer := health{Run: world.run, IsServer: world.server != nil, Frames: t.frames, TickRate: t.tickRate}
	if t.frames > 0 {
		answer.IdleMillis = h.config.Now().Sub(t.endedAt).Milliseconds()
	}
	if refusal := cmp.Or(t.refusal, h.reportedRefusal(world)); refusal != nil {
		answer.Refusal = refusal.Error()
	}
	return sendJSON(w, answer)
}
