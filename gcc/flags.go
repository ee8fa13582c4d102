package gcc

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gimbal-gcc/gimbal/gcc/toolchain"
	"github.com/gimbal-gcc/gimbal/internal/cache"
)

// These must match shim/launch.cc.
const (
	launchMarker = "the command that starts an engine goes here"
	launchSize   = 8192
)

// ShimDigest changes whenever the shim does, and so whenever its protocol does.
func ShimDigest() (string, error) {
	_, digest, err := shimPlugin()
	return digest, err
}

// Flags returns the flags with which the compiler cc reaches the engine at socket.
func Flags(ctx context.Context, cc, socket, digest string) ([]string, error) {
	if strings.Contains(socket, "=") {
		return nil, fmt.Errorf("the socket %s has = in its path, which GCC cuts short in a plugin's argument", socket)
	}
	shim, err := shimOf(ctx, cc)
	return []string{"-fplugin=" + shim, "-fplugin-arg-gimbal-socket=" + socket, "-fplugin-arg-gimbal-digest=" + digest}, err
}

// CheckFlags returns the flags and the environment with which a compiler reaches the engine at socket, and stops
// once the passes have seen all that they need. The flags hold nothing of one run. It may write in the directory scratch.
func CheckFlags(ctx context.Context, driver toolchain.Driver, socket, digest, scratch string) (flags, env []string, err error) {
	if environ(driver.Env).get(envHooks) != "" {
		return nil, nil, errors.New("this is inside 'gimbal run', and a compiler talks to one engine only")
	}
	shim, err := shimFor(ctx, driver, scratch)
	return []string{"-fplugin=" + shim, "-fplugin-arg-gimbal-digest=" + digest, "-fplugin-arg-gimbal-check"}, []string{envSocket + "=" + socket}, err
}

// PINClient returns the path of a libpin_gcc_client.so for the compiler cc. It
// is the shim with a command written into it, so it may be copied anywhere.
// When no engine answers, it runs the command with a socket's path added.
func PINClient(ctx context.Context, cc string, launch []string) (string, error) {
	shim, err := shimOf(ctx, cc)
	if err != nil {
		return "", err
	}
	sealed, err := os.ReadFile(shim)
	if err != nil {
		return "", err
	}
	code, intact := cache.Unsealed(string(sealed))
	if !intact || strings.Count(code, launchMarker) != 1 {
		return "", fmt.Errorf("%s is damaged: remove it", shim)
	}
	command := strings.Join(launch, "\x00") + "\x00\x00"
	if len(command) > launchSize {
		return "", errors.New("the paths of gimbal and of its log are too long")
	}
	at := strings.Index(code, launchMarker)
	client := cache.Sealed(code[:at] + command + code[at+len(command):])
	return cache.OrSpare(func(root string) (string, error) {
		path := filepath.Join(root, string(cache.PIN), cache.Key(shim, command), "libpin_gcc_client.so")
		return path, cache.Publish(path, client, time.Time{})
	})
}

// shimOf returns the shim for a compiler that the user has named.
func shimOf(ctx context.Context, cc string) (string, error) {
	path, err := toolchain.LookDriver(cc)
	if err != nil {
		return "", err
	}
	failures, err := os.MkdirTemp("", "gimbal-flags")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(failures) }()
	return shimFor(ctx, toolchain.Driver{Path: path, Env: toolchain.PlainEnv()}, failures)
}
