package pin_test

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

func TestTranscripts(t *testing.T) {
	const rich = "second 70 9 -15 32 4.75 19 -3 3f800000"
	for _, test := range []struct {
		name, input, flag, options, output string
		changed                            int
	}{
		{name: "inline", input: "inline", output: "42"},
		{name: "events", input: "inline", output: "42"},
		{name: "localvar", input: "localvar", options: ",type_code=IntegerTy32", output: "232 116.0"},
		{name: "licm", input: "licm", output: "22 59"},
		{name: "widen", input: "widen", output: "61 59 21 20", changed: 1},
		{name: "widen", input: "widen", flag: "-g", output: "61 59 21 20", changed: 1}, // the original matches no loop then
		{name: "reorder", input: "reorder", flag: "-fwhole-program", output: "a 7 9 16"},
		{name: "rich", input: "rich", output: rich},
		{name: "rich_ssa", input: "rich", output: rich},
	} {
		t.Run(test.name+test.flag, func(t *testing.T) {
			t.Parallel()
			r := newProject(t, "replay "+test.name, testdata(t, "transcripts/"+test.input+".c"))
			r.options, r.flags = r.options+test.options, []string{"--retries", "0"}
			result := r.compile(append(strings.Fields(test.flag), "a.c")...).OK().Says("the whole transcript matches")
			if test.name == "licm" {
				result.Says("_4 = a_13 * b_14;\nt_16 = _4 + 7;\n")
			}
			r.prints(test.output)
			testenv.Equal(t, "the number changed", r.Report().Passes[0].Changed, test.changed)
		})
	}
}

func replayScripts() map[string]script {
	name, wanted := strings.CutPrefix(os.Getenv("SCRIPT"), "replay ")
	if !wanted {
		return nil
	}
	r := &replayer{lines: readTranscript(name)}
	return map[string]script{"replay " + name: {hooks: r.hooks(), run: r.fire}}
}

type line struct{ From, Attribute, Value string }

func readTranscript(name string) (lines []line) {
	file, err := os.Open(filepath.Join(os.Getenv("TRANSCRIPTS"), name+".jsonl.gz"))
	check(err)
	text, err := gzip.NewReader(file)
	check(err)
	for decoder := json.NewDecoder(text); decoder.More(); {
		lines = append(lines, line{})
		check(decoder.Decode(&lines[len(lines)-1]))
	}
	return lines
}

// A replayer plays the server's side of a transcript, and checks ours against the original client's.
type replayer struct {
	lines  []line
	args   node
	ours   map[string]string // by the transcript's id
	theirs map[string]string
	spoilt bool // rebuilding a pointer type, the original has made GCC's own unsigned char const
}

func (r *replayer) next() (first line) {
	first, r.lines = r.lines[0], r.lines[1:]
	return first
}

func (r *replayer) hooks() (hooks []string) {
	r.args = parse(r.next().Value)
	r.next()
	for registration := r.next(); registration.Value != "finished"; registration = r.next() {
		point, _, _ := strings.Cut(registration.Value, ":")
		if _, text, isPass := strings.Cut(registration.Value, ",params:"); isPass {
			params := parse(text)
			point = fmt.Sprint(params.at("refPassName").v, " ", params.at("passNum").v, " ", params.at("passPosition").v)
		}
		hooks = append(hooks, point)
	}
	return hooks
}

var address = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b\d{14,15}\b`) })

func (r *replayer) fire(c *caller) {
	if c.point == "12" { // which the original never connected
		return
	}
	want("type_code", c.args["type_code"], strings.TrimPrefix(r.args.at("type_code").text(), "<nil>"))
	fired := r.next().Value
	want("the inject point", c.point, strings.Split(fired, ":")[0])
	r.ours, r.theirs = map[string]string{}, map[string]string{}
	if _, function, isPass := strings.Cut(fired, ",params:"); isPass {
		r.match("the function", function, c.function)
	}
	for call := r.next(); call.Attribute != "userFunc"; call = r.next() {
		got := c.raw(call.Attribute, address().ReplaceAllStringFunc(call.Value, func(id string) string { return r.ours[id] }))
		result := r.next()
		r.spoilt = r.spoilt || call.Attribute == "CreateSSAOp" && parse(call.Value).at("type", "elemConst").text() == "1"
		if r.next(); call.Attribute == "DebugValue" { // the original's result sends the server into endless recursion
			result.Attribute = "VoidResult"
		}
		want(call.Attribute+"'s result", c.result, result.Attribute)
		r.compare(call.Attribute, parse(result.Value).v, got.v)
	}
	if r.lines[0].Attribute == "stop" {
		want("repeats came as ids", c.repeats > 0, c.sawBody)
		fmt.Println("the whole transcript matches")
	}
}

// match pairs two ids. The original may have several for one: GCC moves a phi that
// grows, and has a constant for each of several types of one shape.
func (r *replayer) match(path, theirs, ours string) {
	several := path == "GetAllPhiOpInsideBlock.operation0.id" || path == "CreateConstOp.id"
	if r.ours[theirs] == "" && ours != "0" && (r.theirs[ours] == "" || several) {
		r.ours[theirs], r.theirs[ours] = ours, theirs
	}
	want(path+", the id for "+theirs, ours, r.ours[theirs])
}

func (r *replayer) compare(path string, theirs, ours any) {
	if list, isArray := theirs.([]any); isArray {
		r.compareEnds(path, list, node{ours}.list(""))
		return
	}
	wanted, isObject := theirs.(map[string]any)
	got, gotObject := ours.(map[string]any)
	switch text := fmt.Sprint(theirs); {
	case isObject || gotObject && theirs == nil: // which is an empty sequence too
		r.dropKnownFaults(path, wanted, got)
		keys := slices.Concat(slices.Collect(maps.Keys(wanted)), slices.Collect(maps.Keys(got)))
		slices.Sort(keys)
		for _, key := range slices.Compact(keys) {
			r.compare(path+"."+key, wanted[key], got[key])
		}
	case address().MatchString(text):
		r.match(path, text, fmt.Sprint(ours))
	default:
		want(path, fmt.Sprintf("%#v", ours), fmt.Sprintf("%#v", theirs))
	}
}

// compareEnds is for the original's arrays, most of which hold only their last element.
func (r *replayer) compareEnds(path string, theirs []any, ours []node) {
	want(path+" is long enough", len(ours) >= len(theirs), true)
	for i, element := range theirs {
		r.compare(path, element, ours[len(ours)-len(theirs)+i].v)
	}
}

// dropKnownFaults takes the original's known faults out of one of its objects.
func (r *replayer) dropKnownFaults(path string, theirs, ours map[string]any) {
	switch object := (node{theirs}); {
	case strings.HasSuffix(path, ".ops"):
		// Stray entries for components, and a second terminator after a goto.
		ops, afterGoto := object.list("Operation"), false
		clear(theirs)
		for _, op := range ops {
			if name := op.at("OperationName").text(); name != "Plugin.component" && !afterGoto {
				theirs[fmt.Sprint("Operation", len(theirs))], afterGoto = op.v, name == "Plugin.goto"
			}
		}
	case object.at("attributes", "numBlock").v != nil: // the server looks for a loop's index there
		theirs["attributes"].(map[string]any)["index"] = theirs["index"]
	case object.at("defCode").text() == "7": // a field lacks three keys
		for _, key := range []string{"addressable", "used", "uid"} {
			want(path+" has "+key, ours[key] != nil, true)
			theirs[key] = ours[key]
		}
	case strings.HasSuffix(path, ".type") && object.id() == "0": // the server ignores these
		delete(theirs, "width")
		delete(theirs, "signed")
	case object.at("retType", "type", "id").text() == "3" && r.spoilt:
		theirs["readOnly"] = ours["readOnly"]
	}
}
