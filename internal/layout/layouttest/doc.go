// Package layouttest has what the tests of layout and of the packages below it
// share: types with fields of every kind, random edits of them, and a [Server] and a
// [Client] of one object. [Relay] holds a stand-in to the type that it stands for.
package layouttest
