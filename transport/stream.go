package transport

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"

	"google.golang.org/grpc"
	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// gRPC accepts a message without waiting while less than 64 KiB of the
// stream's is unwritten. Staying below that, one goroutine can both send ahead
// and receive.
const sendAhead = 60 << 10

// The field numbers of wire.Request. Requests are put together by hand so that
// the compiler's bytes pass through undecoded.
const (
	fieldID protowire.Number = iota + 1
	fieldTables
	fieldPass
	fieldOptions
	fieldFunction
	fieldAnswers
	fieldModule
	fieldInputs
	fieldTraceparent
)

// A Stream carries one unit's requests to a server, for one goroutine at a time.
type Stream struct {
	// Tamper, if set, sees each reply as it comes off the wire, and returns the
	// replies to read in its place.
	Tamper func(reply []byte) ([][]byte, error)
	// OnlyServer is its user's note that no stream to another server could be had.
	OnlyServer bool

	grpc   grpc.ClientStream
	close  context.CancelFunc
	tables int    // how many it has had
	sent   uint64 // the id of the last request
	sizes  []int  // of the unanswered requests
	ahead  int    // their sum
	unread [][]byte

	hasInputs [][]byte // the headings whose inputs it has had
}

// openStream starts a stream that lasts until life ends, and has greet accept it.
// If ctx ends first, the stream is closed, which ends any wait.
func openStream(ctx, life context.Context, client *grpc.ClientConn, greet func(*Stream) error) (_ *Stream, err error) {
	s := &Stream{}
	life, s.close = context.WithCancel(life)
	defer context.AfterFunc(ctx, s.close)()
	s.grpc, err = client.NewStream(life, &wire.PassService_ServiceDesc.Streams[0], wire.PassService_Run_FullMethodName,
		grpc.StaticMethod(), grpc.ForceCodecV2(rawCodec{}))
	if err != nil {
		err = lost(err)
	} else {
		err = greet(s)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Close ends the stream. Any goroutine may call it.
func (s *Stream) Close() { s.close() }

// A Heading is the part that all of one step's requests have in common.
type Heading struct {
	encoded []byte // the pass and its options
	inputs  map[string][]byte
}

// NewHeading returns the heading for one use of a pass.
func NewHeading(pass string, options map[string]string, inputs map[string][]byte) Heading {
	return Heading{appendMap(appendField(nil, fieldPass, []byte(pass)), fieldOptions, options), inputs}
}

// encode returns a heading for the next request. Only the stream's first one with a heading has the inputs.
func (s *Stream) encode(h Heading) []byte {
	if len(h.inputs) == 0 || slices.ContainsFunc(s.hasInputs, func(had []byte) bool { return bytes.Equal(had, h.encoded) }) {
		return h.encoded
	}
	s.hasInputs = append(s.hasInputs, h.encoded)
	return appendMap(slices.Clip(h.encoded), fieldInputs, h.inputs)
}

func appendMap[V string | []byte](message []byte, field protowire.Number, entries map[string]V) []byte {
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		entry := appendField(appendField(nil, 1, []byte(key)), 2, []byte(entries[key]))
		message = appendField(message, field, entry)
	}
	return message
}

func appendField(message []byte, field protowire.Number, value []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(message, field, protowire.BytesType), value)
}

func appendID(message []byte, id uint64) []byte {
	return protowire.AppendVarint(protowire.AppendTag(message, fieldID, protowire.VarintType), id)
}

// HasRoom reports whether Send would return without waiting for the server.
func (s *Stream) HasRoom() bool { return s.ahead < sendAhead }

// Send sends a request, with those of the unit's tables that the stream lacks.
// If the stream is broken, Result says so.
func (s *Stream) Send(h Heading, tables [][]byte, function []byte, traceparent string) {
	const overhead = 16 // at least a field's tag and length, or gRPC's prefix
	heading, fresh := s.encode(h), tables[min(s.tables, len(tables)):]
	s.tables += len(fresh)
	size := len(heading) + len(function) + len(traceparent) + 3*overhead
	for _, table := range fresh {
		size += len(table) + overhead
	}
	s.sent++
	request := appendID(make([]byte, 0, size), s.sent)
	for _, table := range fresh {
		request = appendField(request, fieldTables, table)
	}
	if traceparent != "" {
		request = appendField(request, fieldTraceparent, []byte(traceparent))
	}
	field := fieldFunction
	if wire.IsModule(function) {
		field = fieldModule
	}
	request = appendField(append(request, heading...), field, function)
	s.sizes, s.ahead = append(s.sizes, size), s.ahead+size
	_ = s.grpc.SendMsg(request)
}

// Awaited is the id of the oldest unanswered request.
func (s *Stream) Awaited() uint64 { return s.sent - uint64(len(s.sizes)) + 1 }

// Result returns the final reply to the oldest unanswered request. For each query
// that comes first, ask gives an encoded wire.Answers. After an error the stream
// is of no more use.
func (s *Stream) Result(ask func(*wire.Query) ([]byte, error)) (*wire.Reply, error) {
	for {
		reply, err := s.receive()
		if err != nil {
			return nil, err
		}
		if reply.Query == nil || reply.Error != "" {
			s.sizes, s.ahead = s.sizes[1:], s.ahead-s.sizes[0]
			return reply, nil
		}
		answers, err := ask(reply.Query)
		if err != nil {
			return nil, err
		}
		_ = s.grpc.SendMsg(appendField(appendID(nil, s.Awaited()), fieldAnswers, answers))
	}
}

func (s *Stream) receive() (*wire.Reply, error) {
	for {
		data, err := s.next()
		if err != nil {
			return nil, err
		}
		reply := &wire.Reply{}
		if err := reply.UnmarshalVT(data); err != nil {
			return nil, fmt.Errorf("its reply cannot be decoded: %w", err)
		}
		switch head := s.Awaited(); {
		case reply.Id > 0 && reply.Id < head:
			continue // a duplicate
		case reply.Id != head:
			return nil, fmt.Errorf("its reply has id %d, but request %d was next", reply.Id, head)
		}
		return reply, nil
	}
}

func (s *Stream) next() ([]byte, error) {
	for len(s.unread) == 0 {
		var data []byte
		if err := s.grpc.RecvMsg(&data); err != nil {
			return nil, explain(err)
		}
		if s.Tamper == nil {
			return data, nil
		}
		var err error
		if s.unread, err = s.Tamper(data); err != nil {
			return nil, err
		}
	}
	data := s.unread[0]
	s.unread = s.unread[1:]
	return data, nil
}

// rawCodec hands encoded messages to gRPC, and takes them from it, as they are.
type rawCodec struct{}

func (rawCodec) Name() string { return "proto" }

func (rawCodec) Marshal(message any) (mem.BufferSlice, error) {
	return mem.BufferSlice{mem.SliceBuffer(message.([]byte))}, nil
}

func (rawCodec) Unmarshal(data mem.BufferSlice, message any) error {
	*message.(*[]byte) = data.Materialize()
	return nil
}
