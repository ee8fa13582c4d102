package transport

import (
	"errors"
	"fmt"
	"io"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// ErrLost is the error of a call whose connection has broken.
var ErrLost = errors.New("the connection to its server was lost")

// Permanent marks an error that another attempt would only repeat.
func Permanent(err error) error { return permanent{err} }

// IsPermanent reports whether Permanent has marked the error.
func IsPermanent(err error) bool { return errors.As(err, new(permanent)) }

type permanent struct{ error }

// explain turns the error of a gRPC call into one for the user.
func explain(err error) error {
	switch code := status.Code(err); {
	case errors.Is(err, io.EOF):
		return errors.New("its server ended the stream without a reply")
	case code == codes.Unavailable || code == codes.Canceled:
		return ErrLost
	default:
		return fmt.Errorf("the call to its server failed: %s (%v)", status.Convert(err).Message(), code)
	}
}

// lost is explain for a shared server. It keeps gRPC's reason for a broken
// connection, since there is no process whose end would give a better one.
func lost(err error) error {
	if explained := explain(err); !errors.Is(explained, ErrLost) {
		return explained
	}
	return unreachable(status.Convert(err).Message())
}

type unreachable string

func (u unreachable) Error() string { return string(u) }
func (unreachable) Unwrap() error   { return ErrLost }
