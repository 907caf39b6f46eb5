// Package tuning plays a captured match under several policies, for "repgraph bench --replay".
//
// study.go is the outline. match.go plays the capture once, timing.go times that, and meter.go measures
// what it sends. suggest.go finds changes worth trying, with suggest_field.go, and plays the match again for
// each. caveat.go says what the capture cannot answer. text.go and report.go show the results.
package tuning
