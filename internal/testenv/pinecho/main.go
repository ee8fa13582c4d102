// Command pinecho is the least of PIN servers. Before IPA it prints one line
// with all that it was given: the text of its libpin_user.so, the plugin's
// arguments, the log level, its directory, $PIN_ECHO and its engine's id.
// If that text is "hoard", it first fills 2 GiB of memory.
package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"path/filepath"

	"google.golang.org/grpc"

	"github.com/gimbal-gcc/gimbal/internal/proc"
	"github.com/gimbal-gcc/gimbal/transport/pin"
)

func main() {
	listener, err := net.Listen("tcp", "127.0.0.1:"+os.Args[0])
	if err != nil {
		log.Fatal(err)
	}
	log.Fatal(grpc.NewServer(grpc.ForceServerCodec(pin.Codec{}), grpc.UnknownServiceHandler(talk)).Serve(listener))
}

func talk(_ any, stream grpc.ServerStream) error {
	send := func(attribute, value string) { _ = stream.SendMsg(&pin.Message{Attribute: attribute, Value: value}) }
	for arguments := ""; ; {
		var message pin.Message
		if err := stream.RecvMsg(&message); errors.Is(err, io.EOF) {
			os.Exit(0)
		} else if err != nil {
			return err
		}
		switch message.Attribute {
		case "start":
			arguments = message.Value
			send("start", "ok")
			send("injectPoint", "4:echo")
			send("injectPoint", "finished")
		case "injectPoint":
			self, _ := os.Executable()
			passes, _ := os.ReadFile(filepath.Join(filepath.Dir(self), "libpin_user.so"))
			if string(passes) == "hoard" {
				hoard()
			}
			directory, _ := os.Getwd()
			engine, _ := proc.Parent(os.Getppid()) // the parent is its keeper
			fmt.Printf("pass=%s args=%s level=%s in=%s env=%s engine=%d\n",
				passes, arguments, os.Args[1], filepath.Base(directory), os.Getenv("PIN_ECHO"), engine)
			send("userFunc", "execution completed")
		case "stop":
			send("stop", "ok")
		}
	}
}

func hoard() (kept [][]byte) {
	for range 2048 {
		kept = append(kept, bytes.Repeat([]byte{1}, 1<<20))
	}
	return kept
}
