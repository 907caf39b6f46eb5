package schema

import "fmt"

// A Build is a game's own number for one release of its schema.
type Build struct {
	Number uint32 `json:"build,omitempty"`
	// Oldest is the lowest number that a peer may have.
	Oldest uint32 `json:"oldest,omitempty"`
}

// SetBuild numbers the schema.
func (s *Schema) SetBuild(b Build) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.build, s.compiled = b, nil
	if b.Oldest > b.Number {
		s.mistakes = append(s.mistakes, fmt.Errorf("build %d would refuse itself; make the oldest build, now %d, no higher", b.Number, b.Oldest))
	}
}

// Build returns the schema's number.
func (c *Catalog) Build() Build { return c.description.Build }

// Admit returns an error if a peer's build is too old. Peer is "client" or "server".
func (b Build) Admit(peer string, number uint32) error {
	if number < b.Oldest {
		return fmt.Errorf("the %s's build is %d, and build %d plays with none older than %d; update the %s", peer, number, b.Number, b.Oldest, peer)
	}
	return nil
}
