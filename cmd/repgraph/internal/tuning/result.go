package tuning

import "github.com/repgraph/repgraph/benchmarks"

// A Study is a match under some policies.
type Study struct {
	Capture Capture
	Results []Result
}

// A Capture describes the part of a match that was measured.
type Capture struct {
	File     string  `json:"file"`
	Schema   string  `json:"schema"`
	TickRate int     `json:"tick_rate"`
	Seconds  float64 `json:"seconds"`
	// WarmUp is the frames before that part, in which the players who were there already got their first views.
	WarmUp int `json:"warm_up_frames"`
	// Live is what the server sent, and Played what the capture gives under the same policy. Either may be unknown.
	Live   *Traffic `json:"live,omitempty"`
	Played *Traffic `json:"played,omitempty"`
	// Caveats are what it cannot answer under any policy.
	Caveats []string `json:"caveats"`
}

// Traffic is what all players were sent.
type Traffic struct {
	Bytes  uint64 `json:"bytes"`
	Enters uint64 `json:"enters"`
}

// A Result is what the match comes to under one policy. It is verified if the capture, under the match's own
// policy, gives the live server's traffic within [tolerance].
type Result struct {
	Policy string `json:"policy,omitempty"`
	benchmarks.Result

	TotalBytes uint64 `json:"bytes"`
	Churn
	Busiest Connection `json:"busiest_connection"`
	// Classes are in order of bytes. OtherBytes is the rest: packet headers, acks, leaves, calls and messages.
	Classes    []Class `json:"classes"`
	OtherBytes float64 `json:"other_bytes"`

	// Caveats are what the capture cannot answer for this policy.
	Caveats []string `json:"caveats"`
	// Suggestions are in order of the bytes that they save. Together is all of them at once, if there are several.
	Suggestions []Suggestion `json:"suggestions,omitempty"`
	Together    *Saving      `json:"suggestions_together,omitempty"`

	timeline []moment
	rates    []float64 // the bytes a second of each connection, highest first
}

// Churn counts the comings and goings of actors, over all connections.
type Churn struct {
	Enters uint64 `json:"enters"`
	Leaves uint64 `json:"leaves"`
	// Flickers are the enters of actors that had stopped being relevant within [flickerSeconds] before.
	Flickers uint64 `json:"flickers"`
}

// A Connection is one player's traffic.
type Connection struct {
	Identity string `json:"identity"`
	// Number counts the match's players in the order in which it met them, from 1.
	Number         int     `json:"number"`
	BytesPerSecond float64 `json:"bytes_per_second"`
	PeakSecond     int     `json:"peak_bytes_per_second"`
}

// A Class is what one cost, and how fresh it was kept.
type Class struct {
	Name  string  `json:"class"`
	Bytes float64 `json:"bytes"`
	// Fields are in order of bytes. Among them are "(header)" and "(subobjects)".
	Fields  []Field `json:"fields"`
	Updates uint64  `json:"updates"`
	Churn
	// These say how long the oldest change in an update had waited on the server.
	StaleMean float64 `json:"stale_ms_mean"`
	StaleP99  float64 `json:"stale_ms_p99"`
	StaleMax  float64 `json:"stale_ms_max"`

	stride float64 // how far an actor moved between two updates, on average
}

// A Field is what one cost.
type Field struct {
	Name  string  `json:"field"`
	Bytes float64 `json:"bytes"`
}

// A Suggestion is a change to a policy or to a tag.
type Suggestion struct {
	Class string `json:"class"`
	// Field is empty for a change to the policy.
	Field string `json:"field,omitempty"`
	// Change is what to write, Reason why it may do, and Cost what the game would give up.
	Change string `json:"change"`
	Reason string `json:"reason"`
	Cost   string `json:"cost"`
	Saving
}

// A Saving is what the match came to when it was played again with a change.
type Saving struct {
	Bytes         float64 `json:"bytes_per_connection_frame"`
	BytesPercent  float64 `json:"bytes_saved_percent"`
	EntersPercent float64 `json:"enters_saved_percent"`
}

// A moment is a few frames of a match, for plots.
type moment struct {
	frames, connFrames int
	bytes, liveBytes   uint64
	enters             uint64
	slowestMS          float64
}

func (r *Result) class(name string) Class {
	for _, c := range r.Classes {
		if c.Name == name {
			return c
		}
	}
	return Class{Name: name}
}

func (c Class) fieldBytes(name string) float64 {
	for _, f := range c.Fields {
		if f.Name == name {
			return f.Bytes
		}
	}
	return 0
}
