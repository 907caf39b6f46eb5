package fastpath

// The fast paths within a shadow table. They have bits 24 to 31.
const (
	// AssemblyKernels commit short moves and scan stamps with vector instructions.
	AssemblyKernels Set = 1 << (24 + iota)
	// RawComparison quantizes only the fields whose memory has changed.
	RawComparison
	// PackedUpdates gathers an update's mask and short fields in a register.
	PackedUpdates
)
