package resident

import (
	"fmt"
	"net"
	"net/http"
	"net/http/pprof"
	"net/netip"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// startHTTP serves metrics and profiles, if the user has asked for them. The two
// may share an address.
func (s Service) startHTTP(status func() Status) (stop func(), err error) {
	type endpoint struct {
		listener net.Listener
		routes   *http.ServeMux
	}
	endpoints := map[string]endpoint{}
	stop = func() {
		for _, endpoint := range endpoints {
			_ = endpoint.listener.Close()
		}
	}
	for _, page := range []struct {
		flag, address, path string
		handler             http.Handler
	}{
		{"--metrics", s.Metrics, "/metrics", metricsHandler(status)},
		{"--pprof", s.Pprof, "/debug/pprof/", pprofHandler()},
	} {
		if page.address == "" {
			continue
		}
		if _, open := endpoints[page.address]; !open {
			listener, err := listenOnLoopback(page.address)
			if err != nil {
				stop()
				return nil, fmt.Errorf("%s: %w", page.flag, err)
			}
			endpoints[page.address] = endpoint{listener, http.NewServeMux()}
			server := &http.Server{Handler: endpoints[page.address].routes, ReadHeaderTimeout: 10 * time.Second}
			go func() { _ = server.Serve(listener) }()
		}
		endpoints[page.address].routes.Handle(page.path, page.handler)
		s.progressf("serving http://%s%s", endpoints[page.address].listener.Addr(), page.path)
	}
	return stop, nil
}

func listenOnLoopback(address string) (net.Listener, error) {
	at, err := loopback(address)
	if err != nil {
		return nil, err
	}
	return net.Listen("tcp", at.String())
}

// loopback reads HOST:PORT. No name is looked up, and no host means 127.0.0.1.
func loopback(address string) (netip.AddrPort, error) {
	numeric := address
	if host, port, err := net.SplitHostPort(address); err == nil && (host == "" || host == "localhost") {
		numeric = "127.0.0.1:" + port
	}
	at, err := netip.ParseAddrPort(numeric)
	if err != nil || !at.Addr().IsLoopback() {
		return at, fmt.Errorf("%q is not a loopback address with a port, such as localhost:9464", address)
	}
	return at, nil
}

func pprofHandler() http.Handler {
	routes := http.NewServeMux()
	routes.HandleFunc("/debug/pprof/", pprof.Index)
	routes.HandleFunc("/debug/pprof/profile", pprof.Profile)
	routes.HandleFunc("/debug/pprof/trace", pprof.Trace)
	return routes
}

func metricsHandler(status func() Status) http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(metrics(status), collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
}
