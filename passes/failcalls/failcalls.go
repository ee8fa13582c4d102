// Package failcalls has a pass that makes a chosen call fail, to test a program's error paths.
package failcalls

import (
	_ "embed"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
	"github.com/gimbal-gcc/gimbal/pass/instrument"
	"github.com/gimbal-gcc/gimbal/passes/internal/hooks"
)

//go:embed runtime/hook.c
var hookSource string

// noMemory stands in for an allocator that fails.
const noMemory = "HOOK void* __gimbal_no_memory(__SIZE_TYPE__ count, __SIZE_TYPE__ size) { (void)count, (void)size; return 0; }\n"

// errorNames go by name, since their numbers depend on the target.
const errorNames = "ENOMEM,EACCES,EAGAIN,EBADF,EBUSY,ECONNREFUSED,ECONNRESET,EEXIST,EINTR,EINVAL,EIO,EMFILE,ENOENT,ENOSPC,EPERM,EPIPE,ETIMEDOUT"

var (
	names = pass.List("names", nil, "the functions, as in malloc+calloc").Required()
	value = pass.String("value", "", "the integer that a failed call returns, in place of null, -1 or false")
	errno = pass.Choice("errno", strings.Split(errorNames, ","), "what a failed call sets errno to")
	hook  = instrument.NewHook("__gimbal_should_fail", "int NAME(const char *callee, const char *where)")
)

// Pass is fail-calls.
var Pass = &pass.Pass{
	Name: "fail-calls",
	Doc: `let a chosen call to the named functions fail

With GIMBAL_FAIL=N in its environment, the program does not make the Nth such
call. It says so on standard error, sets errno, and goes on with null for a
pointer, -1 for an integer, or false. Calls through a pointer are not seen.`,
	Options: []pass.Option{names, value, errno, hook.Option},
	Wants:   []ir.Op{ir.Call},
	Runtime: "#define COUNTER_ID 2\n#define ERROR_NAMES " + errorNames + "\n" + hooks.Prelude + hooks.Counter + hookSource + noMemory,
	Rewrite: hook.Guard(rewrite),
}

func rewrite(e *pass.Editor, fn *ir.Func) error {
	var chosen *big.Int
	if text := value.Get(e); text != "" {
		var ok bool
		if chosen, ok = new(big.Int).SetString(text, 0); !ok {
			return fmt.Errorf("value=%s is not an integer", text)
		}
	}
	// _FORTIFY_SOURCE wraps read in an inline read, whose callers have counted already.
	if fn.HasAttribute("gnu_inline") && !fn.Is(ir.Defined) && slices.ContainsFunc(names.Get(e), fn.Named) {
		return nil
	}
	// All are judged first, as each bypass outdates what is known of the function.
	var calls []*ir.Instr
	failures, tails := map[*ir.Instr]*ir.Value{}, map[*ir.Block]bool{}
	for call := range fn.InstrsOf(ir.Call) {
		tails[call.Block()] = tails[call.Block()] || call.MustTail()
	}
	for call := range fn.CallsTo(names.Get(e)...) {
		failure, why := failureOf(e, call, chosen)
		if why == "" {
			why = obstacle(e, call, tails)
		}
		if why != "" {
			instrument.Decline(e, why)
			e.Notef(call, "this call to '%s' will never be made to fail: %s", call.Callee().Name(), why)
			continue
		}
		calls, failures[call] = append(calls, call), failure
	}
	// From the end, so that splitting a block moves each instruction only once.
	for _, call := range slices.Backward(calls) {
		if err := bypass(e, fn, call, failures[call]); err != nil {
			return err
		}
		e.Count("calls", 1)
	}
	return nil
}

// failureOf returns what a call yields when it fails, or else why it cannot.
func failureOf(e *pass.Editor, call *ir.Instr, chosen *big.Int) (failure *ir.Value, why string) {
	t := call.Type()
	if t == nil {
		t = call.Signature().Elem()
	}
	switch {
	case call.NeverReturns():
		return nil, "it never returns"
	case !t.IsScalar() || t.Kind() == ir.FloatType:
		return nil, "it returns no pointer or integer"
	case t.IsReference() || neverNull(call.Callee()):
		return nil, "GCC assumes that its result is not null"
	case chosen == nil && t.Kind() != ir.IntType:
		return e.Zero(t), ""
	case chosen == nil:
		chosen = big.NewInt(-1)
	}
	// As in C, -1 stands for all ones in an unsigned type.
	n, count := new(big.Int).Set(chosen), new(big.Int).Lsh(big.NewInt(1), uint(t.Bits()))
	if t.IsUnsigned() && n.Sign() < 0 {
		n.Add(n, count)
	}
	low := new(big.Int)
	if !t.IsUnsigned() {
		low.Neg(low.Rsh(count, 1))
	}
	if n.Cmp(low) < 0 || n.Cmp(count.Add(count, low)) >= 0 {
		return nil, "the value does not fit its result"
	}
	return e.BigInt(t, n), ""
}

// neverNull reports whether callers may have lost their test for null, or never needed one.
func neverNull(callee *ir.Global) bool {
	return callee.HasAttribute("returns_nonnull") ||
		strings.Contains(callee.Name(), "operator new") && !callee.Is(ir.NoThrow) ||
		callee.Is(ir.Builtin) && strings.Contains(callee.Name(), "alloca")
}

// obstacle returns why there can be no way around a call, or "". The blocks in tails have a musttail call.
func obstacle(e *pass.Editor, call *ir.Instr, tails map[*ir.Block]bool) string {
	b, fn := call.Block(), call.Block().Func()
	takesResult := func(edge *ir.Edge) bool {
		return edge.Kind() != ir.Next && slices.Contains(edge.Target().Args, call.Result())
	}
	switch {
	case call.StartsBlock() || call.Callee().Is(ir.ReturnsTwice):
		return "it returns twice"
	case tails[b]:
		return "a musttail call cannot be moved"
	case fn.AfterIPA() && call.Callee().Is(ir.Defined):
		return "GCC has already relied on its body"
	case call.EndsBlock() && (b.Succ(ir.Next) == nil || slices.ContainsFunc(b.Succs(), takesResult)),
		b.Terminator() == nil && len(b.Succs()) > 1:
		return "an abnormal edge is in the way"
	case !e.Before(call).CanCall():
		return instrument.LiveRegister
	}
	return ""
}

// bypass turns `r = f()` into `r = hook() ? failure : f()`.
func bypass(e *pass.Editor, fn *ir.Func, call *ir.Instr, failure *ir.Value) error {
	args := []*ir.Value{e.CString(call.Callee().Name()), instrument.Where(e, fn, instrument.PosOf(call))}
	if !hook.IsUsers(e) {
		args = append(args, e.Int(e.CIntType(), int64(slices.Index(strings.Split(errorNames, ","), errno.Get(e)))))
	}
	head, fails := call.Block(), hook.Call(e, e.Before(call), e.CIntType(), args...)
	made, err := e.SplitBefore(call)
	if err != nil {
		return err
	}
	join, err := e.SplitAfter(call)
	if err != nil {
		return err
	}
	failed := e.NewBlock()
	if _, err := e.Branch(head, ir.Ne, fails, e.Zero(fails.Type()), ir.To(failed), ir.To(made)); err != nil {
		return err
	}
	if _, err := e.Jump(failed, ir.To(join)); err != nil {
		return err
	}
	result := call.Result()
	if result == nil {
		return nil
	}
	failure = disguised(e, e.AtEnd(failed), call, failure)
	if result.IsPlace() {
		e.AtEnd(failed).Store(result, failure)
		return nil
	}
	// The phi takes over the register, so its users, abnormal phis among them, stay as they are.
	e.SetResult(call, e.NewReg(result.Type()))
	phi, err := e.NewPhi(join, result.Type(), func(edge *ir.Edge) *ir.Value {
		if edge.From() == failed {
			return failure
		}
		return call.Result()
	})
	if err == nil {
		e.SetResult(phi, result)
	}
	return err
}

// disguised computes what a failed call yields. For an allocator that is a call of the
// same size, or else __builtin_object_size would no longer know the size of the result,
// and _FORTIFY_SOURCE would check less.
func disguised(e *pass.Editor, b *ir.Builder, call *ir.Instr, failure *ir.Value) *ir.Value {
	factors := call.AllocSize()
	if n, ok := ir.Int(failure); !ok || n != 0 || len(factors) == 0 || hook.IsUsers(e) ||
		slices.ContainsFunc(factors, func(v *ir.Value) bool { return !v.Type().IsScalar() || v.IsAbnormal() }) {
		return opaqueConstant(b, failure)
	}
	factors = append(factors, b.Uint(b.SizeType(), 1))
	return b.Convert(b.Call(e.Runtime("__gimbal_no_memory", e.AllocatorType()), factors[:2]...), failure.Type())
}

// opaqueConstant computes a constant in a way that GCC cannot see through. If it knew
// the value, it would warn of each caller that does not test for failure, and
// might delete the very code that the user wants to watch.
func opaqueConstant(b *ir.Builder, constant *ir.Value) *ir.Value {
	t := constant.Type()
	if t.Kind() != ir.IntType {
		t = b.SizeType()
	}
	zero := b.Load(b.Static("__gimbal_zero", b.SizeType()))
	return b.Convert(b.Op(ir.Xor, b.Convert(zero, t), b.Convert(constant, t)), constant.Type())
}
