package host

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"flag"
	"fmt"
	"net"
	"os"

	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
)

// Security is how either end protects a connection to a shared server.
type Security struct {
	Cert, Key, CA string // PEM files
	Plaintext     bool
}

// Flags returns the flags that set s.
func (s *Security) Flags() *flag.FlagSet {
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	flags.StringVar(&s.Cert, "tls-cert", "", "for grpc://, this end's certificate, a PEM `FILE`")
	flags.StringVar(&s.Key, "tls-key", "", "for grpc://, that certificate's private key, a PEM `FILE`")
	flags.StringVar(&s.CA, "tls-ca", "", "for grpc://, the authority that must have signed the other end's certificate, a PEM `FILE`")
	flags.BoolVar(&s.Plaintext, "plaintext", false, "allow grpc:// without TLS beyond loopback")
	return flags
}

// Credentials returns those of a client of the addresses, or of a server at them.
func (s Security) Credentials(addresses ...string) (credentials.TransportCredentials, error) {
	switch {
	case s.Cert == "" && s.Key == "" && s.CA == "":
		for _, address := range addresses {
			if !s.Plaintext && !isLoopback(address) {
				return nil, fmt.Errorf("%s is beyond loopback, so it needs --tls-cert, --tls-key and --tls-ca, or else --plaintext", address)
			}
		}
		return insecure.NewCredentials(), nil
	case s.Plaintext:
		return nil, errors.New("--plaintext cannot go with --tls-cert, --tls-key or --tls-ca")
	case s.Cert == "" || s.Key == "" || s.CA == "":
		return nil, errors.New("TLS is mutual, so it needs all of --tls-cert, --tls-key and --tls-ca")
	}
	own, err := tls.LoadX509KeyPair(s.Cert, s.Key)
	if err != nil {
		return nil, fmt.Errorf("cannot use the certificate %s with the key %s: %w", s.Cert, s.Key, err)
	}
	text, err := os.ReadFile(s.CA)
	if err != nil {
		return nil, fmt.Errorf("--tls-ca: %w", err)
	}
	authority := x509.NewCertPool()
	if !authority.AppendCertsFromPEM(text) {
		return nil, fmt.Errorf("--tls-ca: %s holds no certificate in PEM form", s.CA)
	}
	return credentials.NewTLS(&tls.Config{
		MinVersion:   tls.VersionTLS13,
		Certificates: []tls.Certificate{own},
		RootCAs:      authority,
		ClientCAs:    authority,
		ClientAuth:   tls.RequireAndVerifyClientCert,
	}), nil
}

func isLoopback(address string) bool {
	name, _, _ := net.SplitHostPort(address)
	return name == "localhost" || net.ParseIP(name).IsLoopback()
}
