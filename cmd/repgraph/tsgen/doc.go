// Package tsgen turns a schema's description into the TypeScript module that
// types the client in clients/ts.
package tsgen
