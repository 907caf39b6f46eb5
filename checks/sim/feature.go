package sim

import (
	"fmt"
	"slices"
	"strings"
)

// Features is a set of things that a run may do. Each seed leaves many out, so
// that the rest meet more often and none always hides another's bugs.
type Features uint64

// The features.
const (
	Loss Features = 1 << iota
	Duplication
	Reordering
	Latency
	Pauses      // of a client, for a while or for good
	SlowClients // with a time limit for each frame
	Churn       // joins, leaves, kicks and reconnects
	SmallPackets
	Budgets
	Limits // on channels and joins
	Swaps  // of the policy
	Settings
	Vetoes
	Scopes
	Levels
	Groups
	Dependents
	Riders
	Viewers
	Extents
	Dormancy
	TearOffs
	Teleports
	Owners
	Conditions // switched at run time
	Collections
	LargeState
	References
	Subobjects
	Placed
	Polled
	Deferred
	Calls
	Commands
	Inputs
	Mismatches // of the two sides' level data
	Refusals   // of levels
	Disbanding // of groups, whose names are used again
	Farewells  // last words before kicks and quits, and a server that closes
	Panics
	Unmarked // a write without Edit
	Bursts   // of commands, against low limits
	FastClients
	ClockSteps
	Names // so many that they are swept
	LargeCalls
	Drops    // of links, which are resumed
	Builds   // clients whose schemas differ from the server's
	Saves    // in the middle of a frame, which are restored on the side
	Restarts // of the server, from a save
	Far      // the world is 1,000 km from the origin
	Crowd
	Marathon    // all in range of a short budget, for long enough that starvation shows
	Throng      // 40 clients join at once
	Stragglers  // one client in twelve is on a long and lossy path
	Horde       // enough actors move for workers to share the commit
	Workers     // it is played again with 4 of them
	SimplePaths // and without the engine's fast paths
	Gateways    // the clients come through one to three
	BusFaults   // messages between those and the server are lost, repeated and delayed
	Partitions  // of the bus, and pauses of gateways
	Failovers   // gateways start, drain and die

	// All is every feature.
	All = Failovers<<1 - 1

	// Clustered is the features that have a run go through gateways.
	Clustered = Gateways | busFaults | Failovers

	// Heavy is the features that make a run many times longer.
	Heavy = Crowd | Marathon | Throng | Stragglers | Horde

	linkFaults = Loss | Duplication | Reordering | Latency
	busFaults  = BusFaults | Partitions
)

func featureNames() []string {
	return strings.Fields(`loss duplication reordering latency pauses slow-clients churn small-packets budgets limits
		swaps settings vetoes scopes levels groups dependents riders viewers extents dormancy tear-offs teleports owners conditions
		collections large-state references subobjects placed polled deferred calls commands inputs mismatches refusals disbanding
		farewells panics unmarked bursts fast-clients clock-steps names large-calls drops builds
		saves restarts far crowd marathon throng stragglers horde workers
		simple-paths gateways bus-faults partitions failovers`)
}

// String returns the names, joined by commas.
func (f Features) String() string {
	var names []string
	for i, name := range featureNames() {
		if f>>i&1 != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, ",")
}

// UnmarshalText reads what String returns, or "all".
func (f *Features) UnmarshalText(text []byte) error {
	*f = 0
	for name := range strings.SplitSeq(string(text), ",") {
		switch i := slices.Index(featureNames(), name); {
		case i >= 0:
			*f |= 1 << i
		case name == "all":
			*f = All
		default:
			return fmt.Errorf("there is no feature %q; use all, or some of %v", name, All)
		}
	}
	return nil
}

func pickFeatures(d dice) (f Features) {
	density := pick(d, 0.15, 0.35, 0.6, 0.9)
	for feature := Features(1); feature <= Workers; feature <<= 1 {
		if d.chance(density) {
			f |= feature
		}
	}
	f &^= linkFaults | Heavy | Workers
	if d.chance(0.7) { // these are slow, and excuse last words
		f &^= Bursts | LargeCalls
	}
	if d.chance(0.8) {
		f |= linkFaults & Features(d.Uint64()|d.Uint64())
	} else if d.chance(0.7) { // with nothing in the way, timing is checked to the frame
		f &^= hindrances | Budgets | Dependents | Riders | Calls | Subobjects
		if d.flip() { // and with nothing to hasten updates, so are periods
			f &^= disturbances
		}
	}
	if d.chance(0.25) {
		f |= Workers
	}
	return withHeavy(d, f)
}

// pickTwins gives one seed in four the feature that changes nothing in its game.
func pickTwins(seed uint64) Features {
	if seed%4 == 0 {
		return SimplePaths
	}
	return 0
}

// withGateways sends one seed in five through gateways, and gives most that go so some faults of
// the bus. It has dice of its own.
func withGateways(f Features, config Config) Features {
	if config.Without&Gateways != 0 || f&Clustered == 0 && config.Seed%5 != 3 {
		return f &^ Clustered
	}
	d := newDice(^config.Seed)
	if f&(linkFaults|hindrances) != 0 && d.chance(0.7) {
		f |= Clustered & Features(d.Uint64()|d.Uint64())
	}
	return (f | Gateways) &^ config.Without
}

// withHeavy adds a heavy feature for a few seeds, and takes out those that would hide
// what it is for.
func withHeavy(d dice, f Features) Features {
	switch n := d.IntN(1000); {
	case n < 60:
		return f | Crowd
	case n < 85:
		return f&^(linkFaults|hindrances|Calls|Workers|Swaps|Churn) | Marathon | Budgets
	case n < 100:
		return f&^(Bursts|FastClients|LargeState|LargeCalls) | Throng | Calls
	case n < 115:
		return f&^(linkFaults|hindrances|Budgets|FastClients) | Stragglers
	case n < 117:
		return f&^(linkFaults|hindrances|Budgets) | Horde | Workers
	}
	return f
}
