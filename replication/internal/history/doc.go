// Package history keeps the recent states of one class of a store, and returns them as a
// client drew them. It follows the store's feed, and knows of a client only what that claims.
package history
