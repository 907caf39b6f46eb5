// Package inspect shows what running worlds are doing. Its [Handler] serves
//
//	/         the inspector: a live map, search, explanations, nodes, bytes and plots
//	/metrics  Prometheus metrics
//	/healthz  whether the process answers
//	/readyz   whether its servers are stepping
//
// It only reads. As it shows secret state, the inspector always needs a token.
// Given none, the handler makes one, prints the link that carries it, and answers
// only this machine.
//
// A request never touches a world: it hands short visits to the goroutine that
// steps it (world.go). It calls actors and connections what the game does
// (directory.go), and sends text whose references are links (prose.go). Metrics need no
// visit, as a probe records them at the end of each frame (recorder.go).
// docs/operations.md has the rest.
package inspect
