// Command moody is a pass that asks GCC about each store, and then does as it is told.
package main

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
)

var mood = pass.Choice("mood", []string{"fine", "panic", "error", "exit", "invalid", "curious"}, "what to do after asking")

func rewrite(e *pass.Editor, fn *ir.Func) error {
	stores := slices.Collect(fn.InstrsOf(ir.Store))
	first, last := stores[0], stores[len(stores)-1]
	var questions []pass.Question
	for _, store := range stores {
		questions = append(questions, pass.MayAlias(first.Result(), store.Result()))
	}
	if mood.Get(e) == "curious" {
		questions = append(questions, pass.MayWrite(last, first.Result()))
	}
	answers, err := e.Ask(questions...)
	if err != nil {
		return err
	}
	switch said := fmt.Sprint("answers ", answers); mood.Get(e) {
	case "panic":
		panic(said)
	case "error":
		return errors.New(said)
	case "exit":
		fmt.Fprintln(os.Stderr, said)
		os.Exit(3)
	case "invalid":
		e.SetArg(first, 0, e.NewReg(first.Arg(0).Type()))
	default:
		e.Notef(first, "%s", said)
		e.SetArg(first, 0, e.Int(first.Arg(0).Type(), 42))
	}
	return nil
}

func main() {
	pass.Serve(
		&pass.Pass{Name: "idle", Run: func(*pass.Context, *ir.Func) error { return nil }},
		&pass.Pass{Name: "moody", Options: []pass.Option{mood}, Asks: true, Rewrite: rewrite})
}
