package browsertest

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"
)

// Chromium starts that browser.
func Chromium(t testing.TB) *Browser {
	t.Helper()
	program := find(t, "REPGRAPH_CHROMIUM", "chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
	driver := find(t, "REPGRAPH_CHROMEDRIVER", "chromedriver")
	flags := []string{"--headless", "--disable-gpu", "--disable-background-networking", "--disable-component-update", "--disable-dev-shm-usage"}
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox") // as root, it will not start otherwise
	}
	command := exec.Command(driver, "--port=0")
	command.Env = append(os.Environ(), "TMPDIR="+scratchDir(t))
	port := launch(t, command, `started successfully on port (\d+)`)
	return newBrowser(t, "ws://127.0.0.1:"+port+"/session", object{"goog:chromeOptions": object{"binary": program, "args": flags}})
}

// Firefox starts that browser.
func Firefox(t testing.TB) *Browser {
	t.Helper()
	program := find(t, "REPGRAPH_FIREFOX", "firefox-esr", "firefox")
	command := exec.Command(program, "--headless", "--no-remote", "--profile", scratchDir(t), "--remote-debugging-port", "0")
	url := launch(t, command, `WebDriver BiDi listening on (ws://\S+)`)
	return newBrowser(t, url+"/session", object{})
}

// scratchDir is for a browser's profile. A test's own directory has too long a name
// for the socket in it, and fails the test if a dying process is still writing there.
func scratchDir(t testing.TB) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "browser")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(dir) })
	return dir
}

// find returns the program that a variable names, or else the first on PATH.
func find(t testing.TB, variable string, names ...string) string {
	t.Helper()
	if path := os.Getenv(variable); path != "" {
		return path
	}
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	stop := t.Skipf
	if os.Getenv("REPGRAPH_REQUIRE_BROWSER") != "" {
		stop = t.Fatalf
	}
	stop("no %s on PATH; install it, or set %s to its path", names[0], variable)
	return ""
}

// launch starts a program that ends with the test, and waits for it to print a
// line that matches a pattern. It returns the pattern's group.
func launch(t testing.TB, command *exec.Cmd, pattern string) string {
	t.Helper()
	output, input, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { output.Close() })
	command.Stdout, command.Stderr = input, input
	err = command.Start()
	input.Close()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { end(command) })

	tooSlow := time.AfterFunc(patience, func() { output.Close() })
	defer tooSlow.Stop()
	var printed strings.Builder
	ready := regexp.MustCompile(pattern)
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if match := ready.FindStringSubmatch(lines.Text()); match != nil {
			go func() { _, _ = io.Copy(io.Discard, output) }() // or the pipe would fill
			return match[1]
		}
		printed.WriteString(lines.Text() + "\n")
	}
	t.Fatalf("%s did not start:\n%s", command.Path, &printed)
	return ""
}

// end stops a program, which may have ended by itself.
func end(command *exec.Cmd) {
	_ = command.Process.Kill()
	_ = command.Wait()
}
