package bench

import (
	"unsafe"

	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// scanFrame scans the body of the snapshot in an encoded link.ToEngine.
func scanFrame(frame []byte) {
	message := wire.Reader{Message: unsafe.String(unsafe.SliceData(frame), len(frame))} // a floor need not copy
	for message.Next() {
		snapshot := wire.Reader{Message: message.Text()}
		for snapshot.Next() {
			if snapshot.Field == 10 {
				scan(snapshot.Text())
			}
		}
	}
}

// scan reads every number of a function or module, and builds nothing. It returns their sum.
// The field numbers are those of ir.proto.
func scan(function string) (sum uint64) {
	in := wire.Reader{Message: function}
	for in.Next() {
		switch in.Field {
		case 4:
			sum += uint64(len(in.Text()))
		case 5:
			sum += scanFlat(in.Text(), 1<<4, 1<<6|1<<7|1<<8)
		case 6:
			block := wire.Reader{Message: in.Text()}
			for block.Next() {
				if block.Field <= 2 { // a statement, or an edge
					sum += scanFlat(block.Text(), uint32(2-block.Field)*(1<<2|1<<3|1<<8|1<<14), 1<<13)
				}
			}
		case 66:
			sum += scan(in.Text())
		}
	}
	return sum
}

// scanFlat is for a message without others in it. It takes a bit for each field that is a list, or a text.
func scanFlat(message string, lists, texts uint32) (sum uint64) {
	var room [8]uint32
	in := wire.Reader{Message: message}
	for in.Next() {
		switch bit := uint32(1) << in.Field; {
		case lists&bit != 0:
			for _, id := range in.AppendList(room[:0]) {
				sum += uint64(id)
			}
		case texts&bit == 0:
			sum += in.Uint64()
		}
	}
	return sum
}
