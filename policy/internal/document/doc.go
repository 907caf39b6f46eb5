// Package document reads YAML and JSON, as people save them, into tagged
// structs. It is lenient about spelling and strict about meaning, and it reports
// every problem with its line and column.
//
// [Read] turns bytes into a tree of [Value]s, a [Decoder] fills structs from
// the tree, and [Schema] describes the same structs to editors, so that the two
// cannot drift apart.
package document
