// Package redact keeps secrets out of what is printed and logged.
package redact

import "fmt"

// Text returns what is shown in place of a secret. It shows whether there is one.
func Text(secret string) string {
	if secret == "" {
		return ""
	}
	return "(hidden)"
}

// Print writes a substitute for the value that f is formatting, with the same verb and flags.
func Print(f fmt.State, verb rune, substitute any) {
	fmt.Fprintf(f, fmt.FormatString(f, verb), substitute)
}
