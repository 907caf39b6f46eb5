# go vet finds nothing in the packages with assembly. The lint step runs its checks
# on every package, but drops what they find outside Go files.
go vet $(go list -f '{{if .SFiles}}{{.ImportPath}}{{end}}' ./...)
