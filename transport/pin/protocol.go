package pin

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/gimbal-gcc/gimbal/internal/link"
)

// Method is the one method of PIN's gRPC service.
const Method = "/plugin.PluginService/ReceiveSendMsg"

// MaxMessage is the most that a server accepts: gRPC's default, which it keeps.
const MaxMessage = 4 << 20

// A Message goes either way.
type Message struct{ Attribute, Value string }

// Completes reports whether the message ends a firing.
func (m Message) Completes() bool { return m.Attribute == "userFunc" }

// Repeatable reports whether a server may get this result twice and be none the worse.
// It overwrites these, but appends others to a list, which its pass would see doubled.
func (m Message) Repeatable() bool {
	switch m.Attribute {
	case "VoidResult", "BoolResult", "IdResult", "IntegerResult", "StringResult":
		return true
	}
	return false
}

// Done returns the message that lets the server go on after this call.
func (m Message) Done() Message { return Message{m.Attribute, "done"} }

// Codec encodes a *Message for gRPC.
type Codec struct{}

// Name implements encoding.Codec.
func (Codec) Name() string { return "proto" }

// Marshal implements encoding.Codec.
func (Codec) Marshal(v any) ([]byte, error) {
	m := v.(*Message)
	data := make([]byte, 0, len(m.Attribute)+len(m.Value)+12)
	data = protowire.AppendString(protowire.AppendTag(data, 1, protowire.BytesType), m.Attribute)
	return protowire.AppendString(protowire.AppendTag(data, 2, protowire.BytesType), m.Value), nil
}

// Unmarshal implements encoding.Codec.
func (Codec) Unmarshal(data []byte, v any) error {
	m := v.(*Message)
	for len(data) > 0 {
		field, kind, n := protowire.ConsumeField(data)
		if n < 0 {
			return protowire.ParseError(n)
		}
		if kind == protowire.BytesType && field == 1 {
			m.Attribute, _ = protowire.ConsumeString(data[1:])
		} else if kind == protowire.BytesType && field == 2 {
			m.Value, _ = protowire.ConsumeString(data[1:])
		}
		data = data[n:]
	}
	return nil
}

// A Hook is one registration of a server.
type Hook struct {
	*link.PinHook
	name    string // differs from one process of the server to the next
	dialect Dialect
}

// Fire returns the message that runs the hook.
func (h Hook) Fire(function uint64) Message {
	value := fmt.Sprintf("%d:%s", h.Point, h.name)
	if h.Point == link.PinHook_NEW_PASS && h.dialect >= PortFirst {
		value += fmt.Sprint(",params:", function)
	}
	return Message{"injectPoint", value}
}

func parseHook(text string, dialect Dialect) (Hook, error) {
	head, name, _ := strings.Cut(text, ":")
	point, err := strconv.ParseInt(head, 10, 32)
	word, known := link.PinHook_Point_name[int32(point)]
	if err != nil || !known {
		return Hook{}, fmt.Errorf("there is no inject point %q", head)
	}
	hook := Hook{&link.PinHook{Point: link.PinHook_Point(point)}, name, dialect}
	hook.Label = fmt.Sprintf("inject point %d (%s)", point, strings.ToLower(strings.ReplaceAll(word, "_", " ")))
	if hook.Point != link.PinHook_NEW_PASS {
		return hook, nil
	}
	params := name // which at first served as the name too
	if dialect >= PortFirst {
		hook.name, params, _ = strings.Cut(name, ",params:")
	}
	return hook, hook.place(params)
}

func (h Hook) place(text string) error {
	var params struct{ RefPassName, PassNum, PassPosition Number }
	if err := json.Unmarshal([]byte(text), &params); err != nil {
		return fmt.Errorf("a new pass has the parameters %q: %w", text, err)
	}
	anchors := []string{"cfg", "phiopt", "ssa", "loop", "laddress", ""}
	if h.dialect < Current {
		anchors = []string{"cfg", "phiopt", "ssa", "loop", ""}
	}
	places := []string{"after", "before", "in place of"}
	switch {
	case params.RefPassName >= Number(len(anchors)):
		return fmt.Errorf("there is no reference pass %d in the dialect %v", int64(params.RefPassName), h.dialect)
	case params.PassPosition >= Number(len(places)):
		return fmt.Errorf("there is no pass position %d", int64(params.PassPosition))
	case params.PassNum > 1<<16:
		return fmt.Errorf("there is no pass instance %d", int64(params.PassNum))
	}
	h.Anchor, h.Instance, h.Place = anchors[params.RefPassName], uint32(params.PassNum), link.PinHook_Place(params.PassPosition)
	h.Label = fmt.Sprintf("the pass %s %s#%d", places[h.Place], h.Anchor, h.Instance)
	switch {
	case h.Anchor == "":
		// materialize-all-clones is gone from GCC. It was the first of the late IPA passes.
		h.Label, h.Instance, h.Place = "the pass after IPA", 1, link.PinHook_BEFORE
	case h.Place == link.PinHook_REPLACE && (h.Anchor == "cfg" || h.Anchor == "ssa"):
		return errors.New("GCC cannot compile without its pass " + h.Anchor + ", so nothing can replace it")
	case h.Instance == 0:
		h.Label = fmt.Sprintf("the pass %s each %s", places[h.Place], h.Anchor)
	}
	return nil
}

// A Number comes as a JSON number or as a decimal string, signed or not.
type Number uint64

func (n *Number) UnmarshalJSON(data []byte) error {
	text := strings.Trim(string(data), `"`)
	if text == "" || text == "null" {
		return nil
	}
	unsigned, err := strconv.ParseUint(text, 10, 64)
	if signed, signedErr := strconv.ParseInt(text, 10, 64); signedErr == nil {
		unsigned = uint64(signed)
	} else if err != nil {
		return fmt.Errorf("%s is not a number", data)
	}
	*n = Number(unsigned)
	return nil
}
