// Package reference has two minimal replication loops, as fixed points to
// measure repgraph against: the classic polling graph, and repgraph's own design
// with everything general left out. Each runs on one core, knows one class, and
// has no budget, no loss and no packet headers. The polling graph has a second
// form, which knows the classes and calls of a battle.
//
// They are rulers: making one faster or slower changes every published ratio.
package reference
