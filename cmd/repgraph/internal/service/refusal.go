package service

import (
	"fmt"

	"github.com/repgraph/repgraph/cmd/repgraph/internal/service/pb"
	"github.com/repgraph/repgraph/spatial"
)

// A fault is what is wrong with a batch. Checks return nil for nothing, so
// cmp.Or finds the first of several.
type fault = *pb.Refusal

const (
	malformed = pb.Refusal_CAUSE_MALFORMED
	unknown   = pb.Refusal_CAUSE_UNKNOWN
	duplicate = pb.Refusal_CAUSE_DUPLICATE
	invalid   = pb.Refusal_CAUSE_INVALID
	cycle     = pb.Refusal_CAUSE_CYCLE
	overLimit = pb.Refusal_CAUSE_LIMIT
)

func refuse(cause pb.Refusal_Cause, format string, args ...any) fault {
	return &pb.Refusal{Cause: cause, Message: fmt.Sprintf(format, args...)}
}

func checkVector(what string, v spatial.Vec3) fault {
	if v.Valid() {
		return nil
	}
	return refuse(invalid, "the %s is (%g, %g, %g); each coordinate must be a number within ±%g", what, v.X, v.Y, v.Z, spatial.MaxCoordinate)
}

func checkCost(bytes uint32) fault {
	if bytes <= maxCostBytes {
		return nil
	}
	return refuse(invalid, "a cost of %d bytes; use at most %d", bytes, maxCostBytes)
}

func checkName(kind, name string) fault {
	if name != "" && len(name) <= maxNameBytes {
		return nil
	}
	return refuse(invalid, "the name of a %s has %d bytes; use 1 to %d", kind, len(name), maxNameBytes)
}
