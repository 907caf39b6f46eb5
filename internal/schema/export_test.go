package schema

// Description is for a test that looks at each of its parts.
type Description = description
