package pin_test

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/transport/pin"
)

func dialectScripts() map[string]script {
	return map[string]script{
		"dialect": {hooks: []string{"2 1 0", "4 1 0"}, run: describeDialect},
		"0.4.0": {hooks: []string{"2 1 0"}, unnamed: true, run: describeDialect, before: func() {
			timeout, _ := strconv.Atoi(os.Args[0])
			want("the arguments are a long timeout, the port and the level", timeout > 1e6 && len(os.Args) == 3 && os.Args[2] == "0", true)
			os.Args = os.Args[1:]
		}},
	}
}

// upstreamPeriods says what the servers of each period expect, as read in upstream's
// source, and which texts their executables gain and lose.
func upstreamPeriods() []struct{ name, gains, loses, expects string } {
	const (
		plain  = "switch=false callee=true other=3 function=false validType=false record=0 vector=0 ids=block op=OpsResult"
		fields = "record=17[n in next] fields=10,17,16 inner=9 pointee=0,0,0"
		names  = "record=17[n in next]"
	)
	return []struct{ name, gains, loses, expects string }{
		{"2022-12", "tbaddr", "", plain},
		{"2023-02", "param num:%d, should be:%d\n", "", plain + " 4=unit"},
		{"2023-02-22", "fnreturntype|structelemType", "", "switch=false callee=false other=3 function=true validType=false " + fields + " vector=0 ids=block op=OpsResult 4=unit"},
		{"2023-02-26", "fieldBitOffset", "", "switch=true callee=false other=13 function=true validType=false " + fields + " vector=19 ids=block op=OpsResult 4=unit"},
		{"2023-02-28", "GetFunctionOpById", "", "switch=true callee=false other=13 function=true validType=false " + fields + " vector=19 ids=ID op=OpsResult 4=unit"},
		{"2023-03-07", "Plugin.callgraphnode", "", "switch=true callee=false other=14 function=true validType=false " + fields + " vector=19 ids=ID op=OpsResult 4=unit"},
		{"2023-03-17", "validType", "structelemType", "switch=true callee=false other=14 function=true validType=true " + names + " vector=19 ids=ID op=OpsResult 4=unit"},
		{"current", "ValuesResult", "", "switch=true callee=false other=14 function=true validType=true " + names + " vector=19 ids=ID op=OpResult 4=function"},
	}
}

const upstreamLog = "/tmp/pin_server%d_%4d%02d%02d_%02d_%02d_%02d.log"

// installLauncher replaces the server with a C program that has these texts, and runs the scripted server.
func (r *project) installLauncher(texts []string) {
	r.t.Helper()
	source := "int execv(const char *, char **);\nconst char *volatile text;\nint main(int argc, char **argv) {\n"
	for _, text := range texts {
		source += fmt.Sprintf("text = %q;\n", text)
	}
	r.Write("launcher.c", source+fmt.Sprintf("return execv(%q, argv); }\n", testenv.Self(r.t)))
	if err := os.Remove(r.Join(serverDir + "pin_server")); err != nil {
		r.t.Fatal(err)
	}
	r.Run(r.cc, "-O2", "-s", "-o", serverDir+"pin_server", "launcher.c").OK()
}

func TestEachPeriodIsDetectedAndServed(t *testing.T) {
	texts := []string{upstreamLog}
	for _, period := range upstreamPeriods() {
		texts = slices.DeleteFunc(slices.Concat(texts, strings.Split(period.gains, "|")), func(text string) bool { return text == period.loses })
		script, texts := "dialect", texts
		if period.name == "2022-12" {
			script = "0.4.0"
		}
		t.Run(period.name, func(t *testing.T) {
			t.Parallel()
			r := newProject(t, script, testdata(t, "types.c"))
			r.installLauncher(texts)
			testenv.Equal(t, "what the server saw", r.compile("-c", "a.c").OK().Stderr, period.expects)
			detected, _ := pin.DetectDialect(r.Join(serverDir + "pin_server"))
			if named, err := pin.ParseDialect(period.name); err != nil || named != detected {
				t.Errorf("the name gives %v and %v, but %v is detected", named, err, detected)
			}
		})
	}
}

func TestNamedDialectOverridesDetection(t *testing.T) {
	t.Parallel()
	r := newProject(t, "dialect", testdata(t, "types.c"))
	r.options = ",log_level=2,dialect=2023-02"
	r.compile("-c", "a.c").OK().Says("pin:pin_server speaks the dialect 2023-02\n", upstreamPeriods()[1].expects)
	r.options = ",dialect=2023"
	r.compile("-c", "a.c").Fails().Says(`dialect is one of current, 2023-03-17, `, `2022-12, not "2023"`)
}

func TestServerOlderThanAnyDialect(t *testing.T) {
	t.Parallel()
	r := newProject(t, "dialect", testdata(t, "types.c"))
	r.installLauncher([]string{upstreamLog})
	r.compile("-c", "a.c").Fails().Says("is older than release 0.4.0")
}

// describeDialect prints, of the function in types.c, all that differs between periods.
func describeDialect(c *caller) {
	want("the forwarded arguments", c.args, "map[]")
	if c.hook == 1 {
		fmt.Print(map[bool]string{true: " 4=unit", false: " 4=function"}[c.function == "0"])
		return
	}
	functions := c.call("GetAllFunc").list("FunctionOp")
	body := functions[0]
	var other, record, vector node
	for _, op := range body.ops("assign") {
		if op.input(1).at("retType", "type").id() == "14" {
			other = op.input(1).at("defCode")
		} else if op.at("exprCode").text() == "0" && op.input(0).at("retType", "type").id() != "10" {
			vector = op.input(0).at("retType", "type")
		}
	}
	for _, phi := range body.ops("phi") {
		if typ := phi.input(0).at("retType", "type"); typ.id() == "16" {
			record = typ.at("elementType", "type")
		}
	}
	fmt.Printf("switch=%v callee=%v other=%v function=%v validType=%v record=%s vector=%s", len(body.ops("switch")) > 0, body.ops("call")[0].at("callee").v != nil,
		other.v, body.at("retType").v != nil, body.at("attributes", "validType").v != nil, recordText(record), vector.id())

	loop := c.call("GetLoopsFromFunc", "funcId", body).at("loopOp0")
	blocks := c.call("GetBlocksInLoop", "loopId", loop)
	for _, prefix := range []string{"block", "ID"} {
		if blocks.at(prefix+"1").v != nil {
			fmt.Print(" ids=", prefix)
		}
	}
	c.call("GetPhiOp", "id", body.ops("phi")[0])
	fmt.Print(" op=", c.result)
}

func recordText(record node) string {
	if record.at("structelemName").v == nil {
		return record.id()
	}
	text := fmt.Sprint(record.id(), texts(record.at("structelemName").list("elemName")))
	ids := func(record node) string {
		return strings.Join(texts(record.at("structelemType").list("elemType"), "type", "id"), ",")
	}
	if fields := record.at("structelemType").list("elemType"); len(fields) > 0 {
		text += fmt.Sprintf(" fields=%s inner=%s pointee=%s", ids(record), ids(fields[1].at("type")), ids(fields[2].at("type", "elementType", "type")))
	}
	return text
}
