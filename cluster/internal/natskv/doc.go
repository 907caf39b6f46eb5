// Package natskv is a [kv.Store] on JetStream. A world's values are in a key-value bucket,
// and its blobs in an object store, both named "repgraph-" and the world's name.
package natskv
