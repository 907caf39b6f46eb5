//go:build unix

package main

import (
	"debug/elf"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"google.golang.org/grpc/credentials/insecure"
)

const nodeExample = "../../examples/node-service"

// staticBinary returns the command as the Dockerfile builds it.
func staticBinary(t *testing.T) string {
	path := os.Getenv("TEST_STATIC_BINARY")
	if path == "" {
		t.Skip(`this needs the static binary and Node; run "scripts/test service"`)
	}
	return path
}

// launch starts a process, and reads all that it prints.
func launch(t *testing.T, command *exec.Cmd) served {
	output, err := command.StdoutPipe()
	command.Stderr = command.Stdout
	if err := errors.Join(err, command.Start()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = command.Process.Kill() // it has usually ended
		_ = command.Wait()
	})
	return readLog(t, output)
}

// launchService starts the binary with an empty environment, as an image has.
func launchService(t *testing.T, socket string) (*exec.Cmd, served) {
	command := exec.Command(staticBinary(t), "serve", "--json", "--policy", nodeExample+"/policy.yaml", "--listen", "unix:"+socket)
	command.Env = []string{}
	log := launch(t, command)
	log.await("listening")
	return command, log
}

func shortSocketPath(t *testing.T) string {
	dir, err := os.MkdirTemp("", "rg")
	served{t: t}.check(err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	return filepath.Join(dir, "s")
}

func TestBinaryNeedsNoLoaderOrLibrary(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has static binaries")
	}
	file, err := elf.Open(staticBinary(t))
	served{t: t}.check(err)
	defer file.Close()
	for _, p := range file.Progs {
		if p.Type == elf.PT_INTERP || p.Type == elf.PT_DYNAMIC {
			t.Errorf("it has a %v", p.Type)
		}
	}
}

func TestBinaryStopsCleanlyOnSIGTERM(t *testing.T) {
	socket := shortSocketPath(t)
	service, log := launchService(t, socket)
	stream, _, err := openWorld(t.Context(), log.dial("unix:"+socket, insecure.NewCredentials()))
	log.check(err)

	log.check(service.Process.Signal(syscall.SIGTERM))
	if _, err := stream.Recv(); err == nil || !strings.Contains(err.Error(), "the service is stopping") {
		t.Errorf("the game got %v", err)
	}
	log.await("stopped")
	log.check(service.Wait())
	if _, err := os.Stat(socket); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the socket is left: %v", err)
	}
}

func TestBinaryIsKilledAndTheNodeGameRecoversWithNoGhosts(t *testing.T) {
	socket := shortSocketPath(t)
	service, _ := launchService(t, socket)
	game := exec.Command("node", nodeExample+"/main.js", "unix:"+socket)
	log := launch(t, game)

	log.await("player 1: enter 1005")
	log.check(service.Process.Kill())
	_ = service.Wait() // it was killed
	log.await("the service is away")
	launchService(t, socket)

	log.await("opened")
	log.await("player 1 holds 1 1010 1011 1012 1013 1014 3000.")
	log.await("player 2 holds 2 986 987 988 989 990 3000.")
	log.await(`actor 1000 (Chest) is not relevant to connection 1.`)
	log.check(game.Wait())
}

func TestAnotherUserMayOpenTheSocketUnlessItsModeIsNarrowed(t *testing.T) {
	for flag, want := range map[string]fs.FileMode{"": 0o666, "660": 0o660, "0600": 0o600} {
		socket := shortSocketPath(t)
		s := startServe(t, "--policy", servedFile(t, servedPolicy), "--listen", "unix:"+socket, "--socket-mode="+flag)
		s.await("listening")
		info, err := os.Stat(socket)
		s.check(err)
		if got := info.Mode().Perm(); got != want {
			t.Errorf("--socket-mode=%s gave %v, want %v", flag, got, want)
		}
	}
}

func TestBinaryPlansAnIDThatTheNodeClientRefusesToRound(t *testing.T) {
	socket := shortSocketPath(t)
	launchService(t, socket)
	game := exec.Command("node", "--input-type=module", "-e", `
		import { World } from "./relevancy.js";
		const world = new World(process.argv[1], "w");
		await world.open();
		await world.send({ connects: [1], spawns: { actor: ["9007199254740993"], class: ["Match"], x: [0], y: [0], z: [0] } });
		world.close();`, "unix:"+socket)
	game.Dir = nodeExample
	launch(t, game).await("RangeError: an ID is 2^53 or more")
}
