package loadtest

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"
)

// A Script says what each bot sends, in lines such as these:
//
//	level cave
//	after 1s Chat {"Text": "hello"}
//	every 2s Move {"Turn": random(-1.0, 1.0)}
//
// docs/loadtest.md gives the rules.
type Script struct {
	name   string
	levels []string
	lines  []scriptLine
}

// A scriptLine sends a command, or sets an input.
type scriptLine struct {
	number  int
	repeats bool
	wait    time.Duration
	call    string
	args    string
}

// MaxScriptLines is the most commands in a [Script].
const MaxScriptLines = 1000

var (
	levelLine = regexp.MustCompile(`^level\s+(.+)$`)
	sendLine  = regexp.MustCompile(`^(after|every)\s+(\S+)\s+([^{\s][^{]*?)\s*(\{.*)?$`)
)

// ParseScript reads a script. Its errors start with the name and the line. Commands and
// their arguments are checked by [Run], before any bot joins.
func ParseScript(name string, text []byte) (*Script, error) {
	s := &Script{name: name}
	lineEnds := strings.NewReplacer("\r\n", "\n", "\r", "\n")
	for i, line := range strings.Split(lineEnds.Replace(strings.TrimPrefix(string(text), "\uFEFF")), "\n") {
		if err := s.add(i+1, strings.TrimSpace(line)); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", name, i+1, err)
		}
	}
	return s, nil
}

func (s *Script) add(number int, line string) error {
	if line == "" || line[0] == '#' {
		return nil
	}
	if level := levelLine.FindStringSubmatch(line); level != nil {
		s.levels = append(s.levels, level[1])
		return nil
	}
	parts := sendLine.FindStringSubmatch(line)
	if parts == nil {
		return fmt.Errorf(`cannot read %.60q; write "every 2s COMMAND {...}", "after 2s COMMAND {...}" or "level NAME"`, line)
	}
	repeats := parts[1] == "every"
	wait, err := time.ParseDuration(parts[2])
	switch {
	case err != nil || wait < 0:
		return fmt.Errorf("%.60q is not a time; write one such as 2s or 100ms", parts[2])
	case repeats && wait < time.Millisecond:
		return errors.New("a command can repeat every 1ms at most")
	case len(s.lines) == MaxScriptLines:
		return fmt.Errorf("a script can have %d commands at most", MaxScriptLines)
	}
	s.lines = append(s.lines, scriptLine{number, repeats, wait, parts[3], cmp.Or(parts[4], "{}")})
	return nil
}
