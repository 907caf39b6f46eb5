// Package send turns a driver's plans into each connection's packets. It reads the
// store and never changes it, so workers can serve many connections at once.
//
// A connection's frame is in frame.go. The simple path of an update is updates.go,
// which decides what the client lacks, and packet.go, which ships it. The files
// named updates_… are fast paths beside that, and prefetch.go only hints.
//
// # Baselines
//
// The store stamps each field with the frame of its last change. An update holds
// every field changed after its baseline: a frame whose state the client is known
// to have. So any packet that arrives gives a true state, and a loss needs no more
// than another update. An older baseline is as good, and a few bits longer. That
// slack lets many channels, and many connections, use one.
//
//		older ──────────────────────────────────────────────────────────▶ newer
//		   0          shared          connection's       settled         this
//		   │          baseline        baseline           frame           frame
//		   │             │               │                  │              │
//		 an open     one for most    one for all its    every packet up to it
//		             connections     channels in step   is acked or made up for
//
//		   └── a channel that is behind has its own, anywhere on this line ──┘
//
//	  - The settled frame, history.settled, moves with the acks.
//	  - The connection's baseline, history.baseline, is the settled frame. It is older
//	    while packets are in flight whose updates waited a few frames, as the client
//	    may have lacked their changes since before they were sent.
//	  - The shared baseline, [store.SharedUpdates.Baseline], is one that nine connections
//	    in ten have reached. They all get a copy of the same bits. A connection that has
//	    not reached it is late, and gets the same updates again from its own.
//	  - A packet's baseline, sentPacket.baseline, is where its channels in step start
//	    from if it is lost.
//	  - A channel's own baseline, channel.baseline, is used while it is behind.
//	  - Baseline 0 asks for an open. That holds the fields which differ from the class's
//	    defaults or, for a placed actor, from the level data.
//
// A collection is the exception to the slack: from too old a baseline, its update
// could name keys that were removed before the client was allowed to see them. So an
// actor that has one starts from the settled frame, or from its channel's baseline.
package send
