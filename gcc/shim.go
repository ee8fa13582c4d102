// Package gcc puts gimbal's plugin, the shim, into the compilers of a build.
//
// [Hook] returns the environment in which GCC's driver finds small shell
// scripts in place of cc1, cc1plus and lto1. The first time that a script meets
// a compiler it calls [Prepare], which builds the shim for that compiler; from
// then on it only adds -fplugin. docs/builds.md has the details and limits.
//
// It is part of gimbal's engine, and any release may change it. The supported
// API is ir, pass/... and passes/...
package gcc

import (
	"context"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/gimbal-gcc/gimbal/gcc/toolchain"
	"github.com/gimbal-gcc/gimbal/internal/cache"
)

//go:embed shim
var embedded embed.FS

// shimPlugin returns the shim's source and its digest.
func shimPlugin() (toolchain.Plugin, string, error) {
	source, err := fs.Sub(embedded, "shim")
	if err != nil {
		return toolchain.Plugin{}, "", err
	}
	self, err := os.Stat("/proc/self/exe")
	if err != nil {
		return toolchain.Plugin{}, "", err
	}
	path, _ := os.Executable()
	digest, err := cache.Remember("shim of "+path, self, func() (string, error) { return digestOf(source) })
	return toolchain.Plugin{Source: source, Protozero: true, Weak: true}, digest, err
}

func digestOf(source fs.FS) (string, error) {
	var parts []string
	err := fs.WalkDir(source, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := fs.ReadFile(source, name)
		parts = append(parts, name, fmt.Sprintf("%x", sha256.Sum256(text)))
		return err
	})
	return cache.Key(parts...), err
}

// A shimBuild is the shim for one build of GCC, before it is compiled.
type shimBuild struct {
	plugin  toolchain.Plugin
	builder *toolchain.PluginBuilder
	key     string
}

func planShim(ctx context.Context, driver toolchain.Driver) (shimBuild, error) {
	plugin, digest, err := shimPlugin()
	if err != nil {
		return shimBuild{}, err
	}
	builder, err := driver.PluginBuilder(ctx)
	if err != nil {
		return shimBuild{}, err
	}
	build, err := compilerBuild(ctx, driver, builder)
	return shimBuild{plugin, builder, cache.Key(digest, build)}, err
}

func (b shimBuild) path() (string, error) { return cache.Shims.Path(b.key, "gimbal.so") }

// shimFor returns the path of the shim for a compiler, building it if it is missing or damaged.
// Of many processes that ask at once, one builds and the others wait. A failed
// build is noted in the directory failures, so that a run tries it only once.
func shimFor(ctx context.Context, driver toolchain.Driver, failures string) (string, error) {
	build, err := planShim(ctx, driver)
	if err != nil {
		return "", err
	}
	shim, err := build.path()
	if err != nil {
		return "", err
	}
	unusable := cache.Check(shim)
	if unusable == nil {
		return shim, nil
	}

	held, err := cache.Lock(filepath.Dir(shim))
	if cache.IsReadOnly(err) {
		lack := "it has no plugin for " + driver.Path
		if !errors.Is(unusable, fs.ErrNotExist) {
			lack = unusable.Error()
		}
		return "", cache.Cold(lack, "gimbal doctor "+toolchain.Word(driver.Path), err)
	}
	if err != nil {
		return "", err
	}
	defer func() { _ = held.Close() }()
	if cache.Check(shim) == nil {
		return shim, nil
	}
	// Other runs' compilers then wait for the lock, rather than load a damaged shim.
	if err := os.RemoveAll(shim); err != nil {
		return "", err
	}
	failure := filepath.Join(failures, build.key)
	if text, err := os.ReadFile(failure); err == nil {
		return "", errors.New(string(text))
	}
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	if err := build.builder.Build(ctx, build.plugin, shim); err != nil {
		noteFailure(failure, err)
		return "", err
	}
	return shim, nil
}

// compilerBuild identifies the build of GCC that a driver runs. The C and C++
// drivers of one build get the same answer.
func compilerBuild(ctx context.Context, driver toolchain.Driver, builder *toolchain.PluginBuilder) (string, error) {
	cc1, err := driver.Program(ctx, "cc1")
	if err != nil {
		return "", err
	}
	binary, err := os.Stat(cc1)
	if err != nil {
		return "", err
	}
	version, err := os.ReadFile(filepath.Join(builder.Headers, "plugin-version.h"))
	if err != nil {
		return "", err
	}
	// Whole seconds, since an image that holds the compiler and the cache keeps no more.
	return fmt.Sprint(binary.Size(), binary.ModTime().Unix(), string(version)), nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
