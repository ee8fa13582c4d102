// Package linker runs a build's linker, and leaves a trace of what went into the link.
package linker

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/gimbal-gcc/gimbal/gcc"
	"github.com/gimbal-gcc/gimbal/internal/account/object"
	"github.com/gimbal-gcc/gimbal/internal/account/record"
)

// Run runs the link, and returns its exit status.
func Run(link *gcc.Link) (status int, err error) {
	args := expand(link.Args, 0)
	if slices.Contains(args, "--version") || slices.Contains(args, "--help") {
		return 0, syscall.Exec(link.Program, append([]string{link.Program}, link.Args...), link.Env)
	}
	here, err := os.Getwd()
	if err != nil {
		return 0, err
	}
	store, _ := record.Open(link.RecordKey) // it only saves time here
	found := newInputs(here, link.System, store)
	defer found.close()

	// Given twice, the option has ld name the members of archives too.
	linker := exec.Command(link.Program, append(slices.Clip(link.Args), "--trace", "--trace")...)
	if printsMap(args) { // its lines name inputs too, and would be mixed with those of the trace
		aside := filepath.Join(link.Traces, link.ID+".map"+unfinished)
		linker.Args = append(linker.Args, "-Map="+aside)
		defer printAndRemove(aside)
	}
	linker.Env, linker.Stdin, linker.Stderr = link.Env, os.Stdin, os.Stderr
	runtime.LockOSThread() // the signal comes when the thread that has started the linker ends
	linker.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM}
	path := found.places.Of(here, outputOf(args))
	before, _ := object.Stat(path)
	output, err := linker.StdoutPipe()
	if err == nil {
		err = linker.Start()
	}
	if err != nil {
		return 0, err
	}
	readTrace(output, found, asksForTrace(link.Program, args))
	if err := linker.Wait(); err != nil {
		return statusOf(err)
	}
	if after, err := object.Stat(path); found.lines == 0 && (err != nil || object.Same(before, after)) { // as for ld -v
		return 0, nil
	}
	if path := option(args, "-plugin-opt=-fresolution="); path != "" {
		found.addResolution(path)
	}
	trace := &record.Trace{Id: link.ID, Time: time.Now().UnixNano(), Inputs: found.files, LtoObjects: found.ltoObjects, Kind: kindOf(args), Blind: found.lines == 0}
	if trace.Output, err = object.Look(path); err != nil {
		trace.Output = &record.File{Name: &record.Name{Path: path}}
	}
	return 0, save(trace, filepath.Join(link.Traces, link.ID))
}

func save(trace *record.Trace, path string) error {
	data, err := trace.MarshalVT()
	if err == nil {
		err = os.WriteFile(path+unfinished, data, 0o600)
	}
	if err == nil {
		err = os.Rename(path+unfinished, path)
	}
	if err != nil {
		return fmt.Errorf("cannot note what went into the link: %w", err)
	}
	return nil
}

const unfinished = ".part"

// Traces calls use with each link that has left a file in dir, in the order of their starts.
func Traces(dir string, use func(*record.Trace)) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), unfinished) {
			continue
		}
		trace := &record.Trace{}
		data, readErr := os.ReadFile(filepath.Join(dir, entry.Name()))
		if readErr == nil {
			readErr = trace.UnmarshalVT(data)
		}
		if err = errors.Join(err, readErr); readErr == nil {
			use(trace)
		}
	}
	return err
}

func statusOf(err error) (int, error) {
	exit, exited := errors.AsType[*exec.ExitError](err)
	if !exited {
		return 0, err
	}
	if how := exit.Sys().(syscall.WaitStatus); how.Signaled() {
		fmt.Fprintf(os.Stderr, "gimbal: the linker was ended by a signal: %v\n", how.Signal())
		return 128 + int(how.Signal()), nil
	}
	return exit.ExitCode(), nil
}

// readTrace takes the names of inputs from the linker's output, and passes the rest on.
func readTrace(output io.Reader, found *inputs, passOn bool) {
	for lines := bufio.NewReader(output); ; {
		line, err := lines.ReadString('\n')
		if line != "" && (!found.addLine(strings.TrimSuffix(line, "\n")) || passOn) {
			_, _ = os.Stdout.WriteString(line)
		}
		if err != nil {
			return
		}
	}
}

func printAndRemove(path string) {
	if file, err := os.Open(path); err == nil {
		_, _ = io.Copy(os.Stdout, file)
		_ = errors.Join(file.Close(), os.Remove(path))
	}
}
