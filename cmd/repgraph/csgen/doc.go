// Package csgen turns a schema's description into C# for the client in clients/csharp: a struct for
// each class and call, with a method that lists its members in wire order, and a client that knows them.
package csgen
