package arena

// A Report is what an [Arena] has measured.
type Report struct {
	Bots int `json:"bots"`
	// Held is how many actors a bot holds, on average.
	Held float64 `json:"actors_per_bot"`
	Figures
	Events

	// These two are only for a world behind gateways. Resumed is how many times a bot has come back to its pawn.
	Gateways int  `json:"gateways,omitempty"`
	Resumed  *int `json:"resumed,omitempty"`
	*Sharing

	// The rest is set by [Arena.Settle].
	Converged     int      `json:"converged"`
	SettleSeconds float64  `json:"settle_seconds"`
	Mismatches    []string `json:"mismatches,omitempty"`
}

// Sharing is only for a world of several game servers.
type Sharing struct {
	Servers int `json:"servers"`
	// These count the actors and the players that have passed between two.
	Handovers       int `json:"handovers"`
	PlayerHandovers int `json:"player_handovers"`
	// RecoverySeconds is the time from a server's failure until every bot had heard of the rollback and seen its pawn walk on.
	RecoverySeconds float64 `json:"recovery_seconds"`
	// These two are set by [Arena.Settle].
	Doubled int `json:"doubled_actors"`
	Lost    int `json:"lost_actors"`
}

// Report returns the figures so far.
func (a *Arena) Report() Report {
	r, resumed := Report{Bots: len(a.bots), Figures: a.world.Figures(), Events: a.departed}, 0
	for _, b := range a.bots {
		r.add(b.seen)
		r.Held += float64(b.client.Stats().Replicas) / float64(len(a.bots))
		resumed += b.resumed
	}
	if a.config.Gateways > 0 { // whose game server sends no packets
		r.Gateways, r.Resumed = a.config.Gateways, &resumed
		r.Bytes = float64(a.bytesReceived) / float64(max(a.botFrames, 1))
	}
	if a.config.Servers > 0 {
		r.Sharing = &Sharing{Servers: a.config.Servers, Handovers: r.ArrivedActors, PlayerHandovers: r.ArrivedPlayers, RecoverySeconds: a.outage.length.Seconds()}
	}
	return r
}
