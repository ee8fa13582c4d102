package config

import (
	"flag"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
)

const sharedScheme = "grpc://"

// IsShared reports whether Source names servers that are running already.
func (p Pass) IsShared() bool { return strings.HasPrefix(p.Source, sharedScheme) }

// Shared parses grpc://HOST:PORT[+HOST:PORT]...[/PASS].
func (p Pass) Shared() (addresses []string, pass string, err error) {
	list, pass, _ := strings.Cut(strings.TrimPrefix(p.Source, sharedScheme), "/")
	for address := range strings.SplitSeq(list, "+") {
		name, port, _ := net.SplitHostPort(address)
		if number, err := strconv.ParseUint(port, 10, 16); err != nil || number == 0 || name == "" {
			return nil, "", fmt.Errorf("%q is not HOST:PORT; the form is %sHOST:PORT[+HOST:PORT]...[/PASS]", address, sharedScheme)
		}
		if !slices.Contains(addresses, address) {
			addresses = append(addresses, address)
		}
	}
	return addresses, pass, nil
}

func (f *Flags) bindSecurity() {
	f.settings.Security.Flags().VisitAll(func(each *flag.Flag) {
		if _, isPath := each.Value.(flag.Getter).Get().(string); !isPath {
			f.set.AddGoFlag(each)
			return
		}
		f.set.Var(value{"string", func(path string) error { return each.Value.Set(f.resolve(path)) }}, each.Name, each.Usage)
	})
}
