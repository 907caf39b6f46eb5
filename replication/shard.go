package replication

import "github.com/repgraph/repgraph/replication/internal/relay"

type shard struct{}

func (*shard) hasPlayer(*relay.Query) bool   { return false }
func (*shard) isPassing(*relay.Query) bool   { return false }
func (*shard) goOn(*remoteSeat, *relay.Join) {}
