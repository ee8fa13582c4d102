package resident

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"sync"
	"time"

	"github.com/gimbal-gcc/gimbal/app"
)

// How long a process waits for its first compiler, however soon it is to exit when idle.
const firstPatience = 10 * time.Second

// ErrCutShort says that a second signal has ended the wait for compilers.
var ErrCutShort = errors.New("stopped before every compiler had finished")

// A door lets compilers in by one socket, and answers `gimbal status` on another.
type door struct {
	compilers *net.UnixListener
	inquiries *net.UnixListener
	idle      time.Duration // how long it stays open with nobody in; 0 for ever
	serve     func(*net.UnixConn)
	engines   func(context.Context) []app.Status
	opened    time.Time

	mu     sync.Mutex
	inside int
	guests sync.WaitGroup
}

func (d *door) openInquiries() (err error) {
	d.inquiries, err = listen(d.compilers.Addr().String() + statusSuffix)
	return err
}

// run admits compilers until the door has been idle, a signal comes or failed
// is closed. It then waits for those that are in, unless a further signal comes.
func (d *door) run(signals <-chan os.Signal, failed <-chan struct{}, draining func(inside int)) (err error) {
	go d.answer()
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		err = d.admit()
	}()
	select {
	case <-ended:
	case <-signals:
	case <-failed:
	}
	// In this order, since a successor may take both paths once the second is free.
	_ = d.inquiries.Close()
	_ = d.compilers.Close()
	<-ended

	if inside := d.move(0); inside > 0 {
		draining(inside)
	}
	drained := make(chan struct{})
	go func() {
		d.guests.Wait()
		close(drained)
	}()
	select {
	case <-drained:
	case <-failed:
	case <-signals:
		err = errors.Join(err, ErrCutShort)
	}
	return err
}

func (d *door) admit() error {
	if d.idle > 0 {
		_ = d.compilers.SetDeadline(time.Now().Add(max(d.idle, firstPatience)))
	}
	for {
		socket, err := accept(d.compilers)
		if errors.Is(err, os.ErrDeadlineExceeded) || errors.Is(err, net.ErrClosed) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("no more compilers can connect: %w", err)
		}
		d.move(+1)
		d.guests.Go(func() {
			defer d.move(-1)
			defer func() { _ = socket.Close() }()
			d.serve(socket)
		})
	}
}

// move counts compilers in and out. The listener has a deadline only while
// nobody is in, so the decision to exit cannot cross with an admission.
func (d *door) move(by int) (inside int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.inside += by
	if d.idle > 0 && by != 0 {
		var deadline time.Time
		if d.inside == 0 {
			deadline = time.Now().Add(d.idle)
		}
		_ = d.compilers.SetDeadline(deadline)
	}
	return d.inside
}

func (d *door) answer() {
	for {
		socket, err := accept(d.inquiries)
		if err != nil {
			return
		}
		_ = socket.SetDeadline(time.Now().Add(inquiryLimit))
		_ = json.NewEncoder(socket).Encode(d.status())
		_ = socket.Close()
	}
}

func (d *door) status() Status {
	ctx, cancel := context.WithTimeout(context.Background(), actorLimit)
	defer cancel()
	return Status{Socket: d.compilers.Addr().String(), PID: os.Getpid(), Since: d.opened, Compilers: d.move(0), Engines: d.engines(ctx)}
}
