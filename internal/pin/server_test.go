package pin_test

// A PIN server of our own: the test binary, started under a port's name. It
// listens on the loopback interface only.

import (
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"google.golang.org/grpc"

	"github.com/gimbal-gcc/gimbal/transport/pin"
)

func TestMain(m *testing.M) {
	if _, err := strconv.Atoi(os.Args[0]); err == nil {
		serve()
	}
	m.Run()
}

// A script is a server's passes. The variable SCRIPT names it.
type script struct {
	hooks  []string // "4", or for a new pass its reference, instance and position: "1 1 0"
	before func()   // runs before the server listens
	run    func(c *caller)
	end    func() // runs after stop
	late   int    // so many starts are answered with no hooks

	unnamed bool // its one hook is a new pass, which as in release 0.4.0 has its parameters for a name
}

func scripts() map[string]script {
	all := map[string]script{}
	for _, family := range []map[string]script{replayScripts(), readScripts(), editScripts(), resultScripts(), dialectScripts(), hookScripts(), faultScripts()} {
		for name, each := range family {
			all[name] = each
		}
	}
	return all
}

func die(format string, args ...any) {
	fmt.Printf(format+"\n", args...)
	os.Exit(3)
}

func check(err error) {
	if err != nil {
		die("%v", err)
	}
}

func serve() {
	s, known := scripts()[os.Getenv("SCRIPT")]
	if !known {
		die("no such script")
	}
	if s.before != nil {
		s.before()
	}
	listener, err := net.Listen("tcp", "127.0.0.1:"+os.Args[0])
	if err != nil {
		os.Exit(0) // as upstream's does
	}
	check(os.WriteFile(semaphore(os.Args[0]), nil, 0o600))
	server := grpc.NewServer(grpc.ForceServerCodec(pin.Codec{}), grpc.UnknownServiceHandler(func(_ any, stream grpc.ServerStream) error {
		s.talk(&caller{stream: stream})
		return nil
	}))
	check(server.Serve(listener))
}

func semaphore(port string) string { return "/dev/shm/sem.wait_server_startup" + port }

func (s *script) talk(c *caller) {
	for {
		switch message := c.receive(); message.Attribute {
		case "start":
			check(json.Unmarshal([]byte(message.Value), &c.args))
			c.send("start", "ok")
			if s.late--; s.late < 0 {
				s.register(c)
			}
			c.send("injectPoint", "finished")
		case "injectPoint":
			var params string
			c.point, params, _ = strings.Cut(message.Value, ":")
			if s.unnamed {
				want("the name of the new pass", params, passParams(strings.Fields(s.hooks[0])))
				params = "hook0"
			}
			params, c.function, _ = strings.Cut(params, ",params:")
			_, err := fmt.Sscanf(params, "hook%d", &c.hook)
			check(err)
			c.kept = map[string]any{}
			s.run(c)
			c.firings++
			c.send("userFunc", "execution completed")
		case "stop":
			c.send("stop", "ok")
			_ = c.stream.RecvMsg(&message)
			if s.end != nil {
				s.end()
			}
			os.Exit(0)
		default:
			die("unexpected %q", message)
		}
	}
}

func (s *script) register(c *caller) {
	for i, hook := range s.hooks {
		name := fmt.Sprintf("hook%d_%d", i, os.Getpid()) // upstream's differ from run to run too
		if at := strings.Fields(hook); s.unnamed {
			c.send("injectPoint", "11:"+passParams(at))
		} else if len(at) == 3 {
			c.send("injectPoint", "11:"+name+",params:"+passParams(at))
		} else {
			c.send("injectPoint", hook+":"+name)
		}
	}
}

func passParams(at []string) string {
	return fmt.Sprintf("{\n\t\"passNum\" : %s,\n\t\"passPosition\" : %s,\n\t\"refPassName\" : %s\n}\n", at[1], at[2], at[0])
}

// A caller is what a script's pass works with.
type caller struct {
	stream          grpc.ServerStream
	args            map[string]string
	point, function string
	hook, firings   int
	result          string         // the attribute of the last result
	kept            map[string]any // the values of this firing, by id
	repeats         int            // values that came as an id alone
	sawBody         bool
}

func (c *caller) send(attribute, value string) {
	check(c.stream.SendMsg(&pin.Message{Attribute: attribute, Value: value}))
}

func (c *caller) receive() (message pin.Message) {
	check(c.stream.RecvMsg(&message))
	return message
}

// raw makes a call with its parameters as they are.
func (c *caller) raw(name, params string) node {
	c.send(name, params)
	var result node
	for first := true; ; first = false {
		message := c.receive()
		switch message {
		case pin.Message{Attribute: name, Value: "done"}:
			return result
		case pin.Message{Attribute: "stop"}:
			fmt.Println("stopped in", name)
			os.Exit(0)
		}
		// Upstream's appends the others to a list, or builds their operations again.
		if !first && !slices.Contains([]string{"VoidResult", "BoolResult", "IdResult", "IntegerResult", "StringResult"}, message.Attribute) {
			die("a second %s would change what the pass sees", message.Attribute)
		}
		c.result, result = message.Attribute, parse(message.Value)
		if c.result == "FuncOpResult" {
			c.sawBody = true
			c.fillRepeats(result)
		}
	}
}

// fillRepeats puts the values of earlier statements in the place of bare ids.
func (c *caller) fillRepeats(functions node) {
	for _, function := range functions.list("FunctionOp") {
		for _, block := range function.blocks() {
			for _, op := range block.ops("") {
				met := map[string]any{}
				c.fill(op.v, met)
				maps.Copy(c.kept, met)
			}
		}
	}
}

func (c *caller) fill(v any, met map[string]any) {
	members, _ := v.(map[string]any)
	if members["defCode"] != nil {
		met[node{v}.id()] = v
	}
	for key, member := range members {
		switch inner, _ := member.(map[string]any); {
		case key == "retType":
		case len(inner) == 1 && inner["id"] != nil:
			c.repeats++
			if members[key] = c.kept[node{inner}.id()]; members[key] == nil {
				die("the value %v is not one of an earlier statement", inner)
			}
		default:
			c.fill(member, met)
		}
	}
}

// call takes keys and values in turn. A value with an id stands for that id.
func (c *caller) call(name string, pairs ...any) node {
	params := map[string]any{}
	for i := 0; i < len(pairs); i += 2 {
		key := pairs[i].(string)
		switch value := pairs[i+1].(type) {
		case []node:
			ids := map[string]string{}
			for n, each := range value {
				ids[fmt.Sprint("id", n)] = each.id()
			}
			params[key] = ids
		case node:
			if params[key] = value.id(); key == "type" {
				params[key] = value.v
			}
		default:
			params[key] = fmt.Sprint(value)
		}
	}
	text, err := json.Marshal(params)
	check(err)
	return c.raw(name, string(text))
}

func (c *caller) name() string { return c.raw("FuncName", c.function).at("stringData").text() }

func (c *caller) body() node { return c.call("GetFunctionOpById", "id", c.function).at("FunctionOp0") }

// A node is a piece of JSON.
type node struct{ v any }

func parse(text string) (n node) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	check(decoder.Decode(&n.v))
	return n
}

func (n node) at(path ...string) node {
	for _, key := range path {
		members, _ := n.v.(map[string]any)
		n = node{members[key]}
	}
	return n
}

func (n node) text() string { return fmt.Sprint(n.v) }

func (n node) id() string {
	for _, key := range []string{"id", "address"} {
		if id := n.at(key); id.v != nil {
			return id.text()
		}
	}
	return n.text()
}

func (n node) list(prefix string) (nodes []node) {
	members, _ := n.v.(map[string]any)
	for i := range len(members) {
		if nodes = append(nodes, n.at(fmt.Sprint(prefix, i))); nodes[i].v == nil {
			die("a sequence of %s has a gap at %d", prefix, i)
		}
	}
	return nodes
}

func (n node) blocks() []node { return n.at("region").list("block") }

// ops lists the operations of a name in a function or a block, from the entry on.
func (n node) ops(name string) (ops []node) {
	for _, op := range n.at("ops").list("Operation") {
		if name == "" || op.at("OperationName").text() == "Plugin."+name {
			ops = append(ops, op)
		}
	}
	for _, block := range n.blocks() {
		ops = append(block.ops(name), ops...)
	}
	return ops
}

func (n node) input(i int) node { return n.at("operands", fmt.Sprint("input", i)) }

func (n node) declName() string { return n.at("name", "str").text() }

// want ends the server, and so fails the compilation, unless the two print alike.
func want(what string, got, wanted any) {
	if n, isNode := got.(node); isNode {
		got = n.v
	}
	if fmt.Sprint(got) != fmt.Sprint(wanted) {
		die("%s is %v, not %v", what, got, wanted)
	}
}
