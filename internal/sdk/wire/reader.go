package wire

import (
	"encoding/binary"
	"errors"

	"google.golang.org/protobuf/encoding/protowire"
)

// ErrMalformed is the error of a [Reader].
var ErrMalformed = errors.New("its encoding is malformed")

// A Reader goes through the fields of an encoded message. It is for the messages that are
// too many to decode into the generated types, and allocates nothing: texts are parts of its input.
type Reader struct {
	Message string
	Field   int // the number of the present field

	at     int
	kind   protowire.Type
	number uint64 // the field's value, or the length of its text, which ends at `at`
	bad    bool
}

// Next moves to the next field. It is false at the end, and once anything is malformed.
func (r *Reader) Next() bool {
	if r.at >= len(r.Message) || r.bad {
		return false
	}
	// Most fields have one byte for their tag, and one for their value or length.
	if rest := r.Message[r.at:]; len(rest) > 1 && rest[0]|rest[1] < 0x80 && rest[0]&5 == 0 {
		r.Field, r.kind, r.number = int(rest[0]>>3), protowire.Type(rest[0]&7), uint64(rest[1])
		r.at += 2
	} else {
		r.readHead()
	}
	if r.kind != protowire.VarintType {
		if r.number > uint64(len(r.Message)-r.at) {
			r.bad = true
		} else {
			r.at += int(r.number)
		}
	}
	r.bad = r.bad || r.Field == 0
	return !r.bad
}

func (r *Reader) readHead() {
	tag := r.varint()
	switch r.Field, r.kind = int(tag>>3), protowire.Type(tag&7); r.kind {
	case protowire.VarintType, protowire.BytesType:
		r.number = r.varint()
	case protowire.Fixed32Type:
		r.number = 4
	case protowire.Fixed64Type:
		r.number = 8
	default:
		r.bad = true
	}
}

func (r *Reader) varint() (n uint64) {
	for shift := uint(0); shift < 64 && r.at < len(r.Message); shift += 7 {
		b := r.Message[r.at]
		r.at++
		if n |= uint64(b&0x7f) << shift; b < 0x80 {
			return n
		}
	}
	r.bad = true
	return 0
}

// Err says whether anything was malformed, or not of the kind that it was read as.
func (r *Reader) Err() error {
	if r.bad {
		return ErrMalformed
	}
	return nil
}

// Uint64 returns the field as a number.
func (r *Reader) Uint64() uint64 {
	if r.kind != protowire.VarintType {
		r.bad = true
	}
	return r.number
}

// Uint32 returns the field as a uint32, or an enumeration.
func (r *Reader) Uint32() uint32 { return uint32(r.Uint64()) }

// Sint64 returns the field as a sint64, or a sint32.
func (r *Reader) Sint64() int64 { return protowire.DecodeZigZag(r.Uint64()) }

// Text returns the field as a string, bytes or a message.
func (r *Reader) Text() string {
	if r.kind != protowire.BytesType {
		r.bad = true
		return ""
	}
	return r.Message[r.at-int(r.number) : r.at]
}

// AppendWords appends a part of a repeated fixed64, packed or not.
func (r *Reader) AppendWords(list []uint64) []uint64 {
	if r.kind == protowire.VarintType || r.number%8 != 0 {
		r.bad = true
		return list
	}
	for words := []byte(r.Message[r.at-int(r.number) : r.at]); len(words) > 0; words = words[8:] {
		list = append(list, binary.LittleEndian.Uint64(words))
	}
	return list
}

// AppendList appends a part of a repeated uint32, packed or not.
func (r *Reader) AppendList(list []uint32) []uint32 {
	if r.kind != protowire.BytesType {
		return append(list, r.Uint32())
	}
	end := r.at
	for r.at -= int(r.number); r.at < end; {
		list = append(list, uint32(r.varint()))
	}
	if r.at != end {
		r.bad = true
	}
	return list
}
