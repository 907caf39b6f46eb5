package send

import "testing"

func TestChannelsThatWereGivenBackAreNoLongerInStep(t *testing.T) {
	var c Conn
	c.reach(1000)
	c.channels[1].flags = active
	const low, high = 1 << 1, 1 << 40
	c.noteSent(0, low|high, 7)
	c.noteAcked(0, low|high, 7)

	c.tidy()
	c.noteSent(0, low, 8)
	c.noteAcked(0, low, 8)

	if len(c.channels) != 2 || len(c.steps) != 1 || c.steps[0].inStep(8) != low {
		t.Errorf("%d channels are left, with the masks %+v", len(c.channels), c.steps)
	}
}
