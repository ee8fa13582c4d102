package host

import (
	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/encoding/proto"
	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// MaxMessage is the size limit of a message, in either direction.
const MaxMessage = 256 << 20

// Codec is a gRPC codec (encoding.CodecV2) for messages with vtproto's methods.
// It leaves others, such as the health service's, to the standard one.
type Codec struct{}

// Name returns the name of the standard codec, whose format this one has.
func (Codec) Name() string { return "proto" }

// Marshal encodes a message.
func (Codec) Marshal(message any) (mem.BufferSlice, error) {
	m, ok := message.(interface{ MarshalVT() ([]byte, error) })
	if !ok {
		return encoding.GetCodecV2(proto.Name).Marshal(message)
	}
	data, err := m.MarshalVT()
	return mem.BufferSlice{mem.SliceBuffer(data)}, err
}

// Unmarshal decodes a message, which may keep the bytes that it is given.
func (Codec) Unmarshal(data mem.BufferSlice, message any) error {
	m, ok := message.(interface{ UnmarshalVT([]byte) error })
	if !ok {
		return encoding.GetCodecV2(proto.Name).Unmarshal(data, message)
	}
	return m.UnmarshalVT(data.Materialize())
}

// A request is a wire.Request whose tables and function are still encoded, as ir takes them.
type request struct {
	wire.Request
	tables   [][]byte
	function []byte
}

// The numbers of those fields in pass.proto.
const (
	tablesField   = 2
	functionField = 5
	moduleField   = 7
)

func (r *request) UnmarshalVT(data []byte) error {
	encoded := []protowire.Number{tablesField, functionField, moduleField}
	return wire.Split(data, r.Request.UnmarshalVT, encoded, func(number protowire.Number, value []byte) {
		if number == tablesField {
			r.tables = append(r.tables, value)
		} else {
			r.function = value
		}
	})
}
