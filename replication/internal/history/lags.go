package history

import (
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/wire"
)

// maxLags bounds what one client can have a server remember. Any more actors have no lag.
const maxLags = 1 << 16

// Lags is how far behind its drawn time one client says that it draws each actor. A client
// takes back the lag of an actor that it no longer draws.
type Lags map[layout.ID]wire.Lag

// Take applies a client's report.
func (l *Lags) Take(report wire.Lags) {
	if *l == nil {
		*l = Lags{}
	}
	for _, one := range report {
		delete(*l, one.Actor)
		if one.From+one.To > 0 && len(*l) < maxLags {
			(*l)[one.Actor] = one.Lag
		}
	}
}
