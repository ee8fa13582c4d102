package work

// Reading single fields of encoded messages. For a pass in a server, the engine
// decodes neither tables nor functions.

import (
	"iter"

	"google.golang.org/protobuf/encoding/protowire"
)

// The numbers of fields in ir.proto.
const (
	tablesGlobals   = 3
	tablesFiles     = 4
	globalPos       = 5
	posFile         = 1
	functionSelf    = 1
	moduleFunctions = 66
)

// fields yields the values of one field of an encoded message, without tag or length.
func fields(message []byte, wanted protowire.Number) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for rest := message; len(rest) > 0; {
			field, kind, size := protowire.ConsumeField(rest)
			if size < 0 {
				return
			}
			_, _, tagSize := protowire.ConsumeTag(rest)
			value := rest[tagSize:size]
			if rest = rest[size:]; field != wanted {
				continue
			}
			if kind == protowire.BytesType {
				value, _ = protowire.ConsumeBytes(value)
			}
			if !yield(value) {
				return
			}
		}
	}
}

func first(message []byte, field protowire.Number) []byte {
	for value := range fields(message, field) {
		return value
	}
	return nil
}

func number(message []byte, field protowire.Number) uint64 {
	n, _ := protowire.ConsumeVarint(first(message, field))
	return n
}
