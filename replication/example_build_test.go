package replication_test

import (
	"encoding/json"
	"fmt"

	"github.com/repgraph/repgraph/replication"
)

func ExampleSchema_SetBuild() {
	schema := replication.NewSchema("arena")
	schema.SetBuild(12, 10)

	description, err := json.Marshal(schema) // what "repgraph schema diff" reads
	check(err)
	var numbers struct{ Build, Oldest int }
	check(json.Unmarshal(description, &numbers))
	fmt.Printf("%+v\n", numbers)
	// Output: {Build:12 Oldest:10}
}
