package wire

import (
	"errors"

	"github.com/repgraph/repgraph/internal/bitio"
)

// Version is that of the protocol.
const Version = 2

// The limits of the protocol, in bytes unless they say otherwise.
const (
	MaxState            = 16<<20 - 64 // of an actor with its subobjects
	MaxCallArguments    = 1<<20 - 64
	MaxCommandArguments = 256 << 10
	MaxLevels           = 4096 // that a client has loaded
	MaxNameLength       = 1024 // of a level or a placed actor
	MaxRequests         = 1024 // of one connection, that wait for their replies
	MaxRefusal          = 1024 // the text of a request's
	MaxChannelBits      = 22
	MaxTickRate         = 1000 // frames a second
	MaxCarriers         = 32   // under one rider

	// Each symbol counts as its text and SymbolOverhead more.
	MaxSymbolBytes = 256 << 20
	SymbolOverhead = 32
	MaxSymbols     = MaxSymbolBytes / SymbolOverhead
)

// ErrMalformed is for bits that break the protocol.
var ErrMalformed = errors.New("malformed")

func readText(r *bitio.Reader, limit int) string { return string(r.Bytes(nil, limit)) }
