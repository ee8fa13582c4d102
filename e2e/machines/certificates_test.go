package machines

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"net"
	"time"
)

// certify makes the authority NAME.pem, and under it NAME-server and NAME-client.
func (p *project) certify(name string) {
	ca := &x509.Certificate{IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign}
	key := p.issue(name, ca, ca, nil)
	p.issue(name+"-client", &x509.Certificate{ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}}, ca, key)
	p.issue(name+"-server", &x509.Certificate{
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
		DNSNames:    []string{pool}, IPAddresses: []net.IP{{192, 0, 2, 2}, {192, 0, 2, 3}},
	}, ca, key)
}

func (p *project) issue(name string, template, issuer *x509.Certificate, signer ed25519.PrivateKey) ed25519.PrivateKey {
	public, key, keyErr := ed25519.GenerateKey(nil)
	if signer == nil {
		signer = key
	}
	template.Subject = pkix.Name{CommonName: name}
	template.NotBefore, template.NotAfter = time.Now().Add(-time.Hour), time.Now().Add(time.Hour)
	certificate, signErr := x509.CreateCertificate(rand.Reader, template, issuer, public, signer)
	encoded, err := x509.MarshalPKCS8PrivateKey(key)
	if err := errors.Join(keyErr, signErr, err); err != nil {
		p.t.Fatal(err)
	}
	p.Write(name+".pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})))
	p.Write(name+".key", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: encoded})))
	return key
}

const (
	asServer = " --tls-ca ours.pem --tls-cert ours-server.pem --tls-key ours-server.key "
	asClient = " --tls-ca ours.pem --tls-cert ours-client.pem --tls-key ours-client.key "
)
