package wire

import (
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// Split gives the fields of a message to decode, except for the messages in it that have one
// of the numbers. Those go to keep, still encoded and as parts of the input.
func Split(message []byte, decode func([]byte) error, numbers []protowire.Number, keep func(protowire.Number, []byte)) error {
	for len(message) > 0 {
		number, kind, size := protowire.ConsumeField(message)
		if size < 0 {
			return protowire.ParseError(size)
		}
		field := message[:size]
		message = message[size:]
		if kind == protowire.BytesType && slices.Contains(numbers, number) {
			_, _, tagSize := protowire.ConsumeTag(field)
			value, _ := protowire.ConsumeBytes(field[tagSize:])
			keep(number, value)
		} else if err := decode(field); err != nil {
			return err
		}
	}
	return nil
}
