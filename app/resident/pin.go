package resident

import (
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"strings"
	"time"

	"github.com/gimbal-gcc/gimbal/app"
	"github.com/gimbal-gcc/gimbal/internal/config"
	"github.com/gimbal-gcc/gimbal/internal/config/pinconfig"
	"github.com/gimbal-gcc/gimbal/internal/link"
	"github.com/gimbal-gcc/gimbal/transport"
)

// ServePIN is the process that Launch starts for libpin_gcc_client.so. It gives
// each compiler an engine for the server and arguments that it names, and
// returns when no compiler has been connected for the duration idle.
func ServePIN(options app.Options, idle time.Duration, signals <-chan os.Signal) error {
	listener, err := inheritedListener()
	if err != nil {
		return err
	}
	defer func() { _ = listener.Close() }()
	capacity, err := pinCapacity()
	if err != nil {
		return err
	}
	engines := &pool{}
	defer engines.stop()
	a := &acceptor{
		compilers: listener, capacity: capacity, idle: idle, started: time.Now(), engines: engines.status,
		serve: func(socket *net.UnixConn) { servePINCompiler(socket, options, engines) },
	}
	if err := a.listenForStatusRequests(); err != nil {
		return err
	}
	return a.run(signals, nil, func(int) {})
}

// pinCapacity allows for each compiler to bring an engine of its own, which checks for itself that it has room.
func pinCapacity() (int, error) {
	const forEngine = 3 // its log and its socket, and a file that it checks
	demand := app.PinDemand()
	demand.Fixed += maxIdleEngines * forEngine
	demand.EachCompiler += forEngine
	return demand.Capacity()
}

func servePINCompiler(socket *net.UnixConn, options app.Options, engines *pool) {
	conn, err := transport.NewConn(socket)
	if err != nil {
		return
	}
	if _, err := socket.Write([]byte{0}); err != nil {
		return
	}
	frames, _ := conn.Read()
	if len(frames) == 0 {
		return // Launch was only checking that an engine listens
	}
	pin, key, err := readLaunch(frames[0].GetLaunch())
	if err != nil {
		reject(conn, err)
		return
	}
	options.Settings.Passes = []config.Pass{{Source: "pin:" + pin.Server, Options: maps.Clone(pin.Forwarded), PIN: pin}}
	engine, release, err := engines.acquire(key, options)
	if err != nil {
		reject(conn, err)
		return
	}
	defer release()

	admitted := &link.Admitted{}
	for _, warning := range pin.Warnings {
		admitted.Warnings = append(admitted.Warnings, []byte(warning))
	}
	if conn.Queue(&link.ToShim{Message: &link.ToShim_Admitted{Admitted: admitted}}) == nil {
		conn.FlushAndWait()
		engine.Admit(conn, "")
	}
}

// readLaunch works out a compiler's configuration afresh. Compilers with the
// same key can share an engine, and the checksums that it has verified.
func readLaunch(launch *link.Launch) (pin *pinconfig.Config, key string, err error) {
	if launch == nil {
		return nil, "", errors.New("this engine is for libpin_gcc_client.so only")
	}
	request := pinconfig.Request{Dir: string(launch.Directory), Args: map[string]string{}}
	for _, argument := range launch.Arguments {
		name, value, _ := strings.Cut(string(argument), "=")
		request.Args[name] = value
	}
	if pin, err = pinconfig.Load(request); err != nil {
		return nil, "", err
	}
	stamp, err := pin.Stamp()
	return pin, fmt.Sprintf("%#v\n%s", *pin, stamp), err
}

func reject(conn *transport.Conn, cause error) {
	_ = conn.Queue(&link.ToShim{Message: &link.ToShim_Abort{Abort: "gimbal: " + strings.ToValidUTF8(cause.Error(), "?")}})
	conn.FlushAndWait()
	conn.Discard() // if the engine closed first, the shim would report a crash
}
