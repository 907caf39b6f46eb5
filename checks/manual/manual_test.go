package manual

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const root = "../.."

var (
	fenced  = regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```$")
	code    = regexp.MustCompile("`[^`\n]*`")
	link    = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading = regexp.MustCompile(`(?m)^#+ (.*)$`)
	marks   = regexp.MustCompile(`[^\pL\pN _-]`)
)

func pages(t *testing.T) []string {
	t.Helper()
	paths, err := filepath.Glob(root + "/docs/*.md")
	if err != nil || len(paths) == 0 {
		t.Fatalf("found no pages: %v", err)
	}
	return append(paths, root+"/README.md", root+"/clients/ts/README.md", root+"/clients/csharp/README.md")
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

// squeeze returns whole lines of code, without blank lines, indentation or alignment.
func squeeze(source string) string {
	lines := []string{""}
	for line := range strings.Lines(source) {
		if words := strings.Fields(line); len(words) > 0 {
			lines = append(lines, strings.Join(words, " "))
		}
	}
	return strings.Join(lines, "\n") + "\n"
}

// compiled returns, squeezed, each file that "go test" compiles.
func compiled(t *testing.T) (sources []string) {
	t.Helper()
	var format string
	for _, kind := range []string{"GoFiles", "TestGoFiles", "XTestGoFiles"} {
		format += "{{range ." + kind + "}}{{$.Dir}}/{{.}}\n{{end}}"
	}
	out, err := exec.CommandContext(t.Context(), "go", "-C", root, "list", "-f", format, "./...").Output()
	if err != nil {
		t.Fatalf("go list: %v", err)
	}
	for path := range strings.Lines(string(out)) {
		sources = append(sources, squeeze(read(t, strings.TrimSpace(path))))
	}
	return sources
}

func TestEveryGoBlockIsPartOfACompiledFile(t *testing.T) {
	sources, blocks := compiled(t), 0
	for _, page := range pages(t) {
		for _, match := range fenced.FindAllStringSubmatch(read(t, page), -1) {
			if match[1] != "go" {
				continue
			}
			blocks++
			block := squeeze(match[2])
			if !slices.ContainsFunc(sources, func(source string) bool { return strings.Contains(source, block) }) {
				t.Errorf("%s: no compiled file has these lines; copy them from an example, or add one:\n%s", page, match[2])
			}
		}
	}
	if blocks == 0 {
		t.Error("found no Go blocks")
	}
}

func TestEveryCSharpBlockIsPartOfTheCompiledExamples(t *testing.T) {
	const examples = "clients/csharp/Tests/Support/Manual.cs"
	source := squeeze(read(t, root+"/"+examples))
	for _, page := range pages(t) {
		for _, match := range fenced.FindAllStringSubmatch(read(t, page), -1) {
			if match[1] == "csharp" && !strings.Contains(source, squeeze(match[2])) {
				t.Errorf("%s: %s lacks these lines:\n%s", page, examples, match[2])
			}
		}
	}
}

// anchors returns the names that GitHub gives a page's headings.
func anchors(page string) (names []string) {
	for _, match := range heading.FindAllStringSubmatch(fenced.ReplaceAllString(page, ""), -1) {
		names = append(names, strings.ReplaceAll(marks.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return names
}

func TestEveryRelativeLinkLeadsToAFileOrAHeading(t *testing.T) {
	links := 0
	for _, page := range pages(t) {
		prose := code.ReplaceAllString(fenced.ReplaceAllString(read(t, page), ""), "")
		for _, match := range link.FindAllStringSubmatch(prose, -1) {
			if strings.Contains(match[1], "://") {
				continue
			}
			links++
			file, anchor, _ := strings.Cut(match[1], "#")
			target := page
			if file != "" {
				target = filepath.Join(filepath.Dir(page), file)
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: the link to %s leads to no file", page, match[1])
			} else if anchor != "" && !slices.Contains(anchors(read(t, target)), anchor) {
				t.Errorf("%s: the link to %s leads to no heading", page, match[1])
			}
		}
	}
	if links == 0 {
		t.Error("found no links")
	}
}
