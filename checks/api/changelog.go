package api

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A breakage is a change that can break a user's program.
type breakage struct {
	name   string // what an upgrade step must name
	change string
}

var codeSpan = regexp.MustCompile("`[^`]+`")

// requireUpgradeSteps returns an error that lists each breakage that no upgrade
// step of the changelog's unreleased section names in code style.
func requireUpgradeSteps(changelog string, breakages []breakage) error {
	spans := codeSpan.FindAllString(upgradeSteps(changelog), -1)
	var unnamed []string
	for _, b := range breakages {
		name := regexp.MustCompile(`[^\w-]` + regexp.QuoteMeta(b.name) + `[^\w-]`)
		if !slices.ContainsFunc(spans, name.MatchString) {
			unnamed = append(unnamed, fmt.Sprintf("`%s`: %s", b.name, b.change))
		}
	}
	return list(`undo these changes, or name each in CHANGELOG.md, under an "Upgrading" heading of "Unreleased"`, unnamed)
}

// upgradeSteps returns the text under the unreleased section's "Upgrading" headings.
func upgradeSteps(changelog string) string {
	_, unreleased, _ := strings.Cut(changelog, "\n## Unreleased")
	unreleased, _, _ = strings.Cut(unreleased, "\n## ")
	var steps strings.Builder
	for section := range strings.SplitSeq(unreleased, "\n### ") {
		if strings.HasPrefix(section, "Upgrading") {
			steps.WriteString(section)
		}
	}
	return steps.String()
}

// list returns an error that shows the lines, or nil if there are none.
func list(heading string, lines []string) error {
	if len(lines) == 0 {
		return nil
	}
	return fmt.Errorf("%s:\n\t%s", heading, strings.Join(lines, "\n\t"))
}
