"""A lint and a rewrite. Numbers in the IR count from 1, and 0 means none."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from gimbal.v1 import ir_pb2 as ir
from gimbal.v1 import pass_pb2 as pb


class Call(NamedTuple):
    function: ir.Function
    tables: ir.Tables
    options: Mapping[str, str]
    inputs: Mapping[str, bytes]


class Pass(NamedTuple):
    info: pb.PassInfo
    run: Callable[[Call, pb.Reply], None]


def unused_result(call: Call, reply: pb.Reply) -> None:
    fn, tables = call.function, call.tables
    names = call.options["names"].split("+") + call.inputs.get("list", b"").decode().split()
    stmts = (stmt for block in fn.blocks for stmt in block.stmts)
    for number, stmt in enumerate(stmts, 1):
        if stmt.op != ir.OP_CALL or not stmt.callee or stmt.results:
            continue
        callee = fn.values[stmt.callee - 1]
        if callee.kind == ir.Value.GLOBAL and (name := tables.globals[callee.index - 1].name) in names:
            reply.findings.add(stmt=number, message=f"the result of {name} is not used")


def guard_division(call: Call, reply: pb.Reply) -> None:
    fn, tables = call.function, call.tables
    patch = ir.Patch(types=[ir.Type(kind=ir.Type.BOOL)])
    boolean = fn.type_count + 1

    def new_value(value: ir.Value) -> int:
        patch.values.append(value)
        return len(fn.values) + len(patch.values)

    def needs_guard(stmt: ir.Stmt) -> bool:
        if stmt.op not in (ir.OP_DIV, ir.OP_REM):
            return False
        divisor = fn.values[stmt.args[1] - 1]
        return divisor.kind == ir.Value.REG and tables.types[divisor.type - 1].kind == ir.Type.INT

    def guarded(stmt: ir.Stmt, number: int) -> list[ir.Stmt]:
        dividend, divisor = stmt.args
        integer = fn.values[divisor - 1].type
        zero, one = (new_value(ir.Value(kind=ir.Value.INT, type=integer, int=n)) for n in (0, 1))
        is_zero = new_value(ir.Value(kind=ir.Value.REG, type=boolean))
        safe = new_value(ir.Value(kind=ir.Value.REG, type=integer))
        return [
            ir.Stmt(op=ir.OP_EQ, results=[is_zero], args=[divisor, zero], near=number),
            ir.Stmt(op=ir.OP_SELECT, results=[safe], args=[is_zero, one, divisor], near=number),
            ir.Stmt(op=stmt.op, results=stmt.results, args=[dividend, safe], origin=number),
        ]

    # A patch states each changed block anew, with its edges.
    first = 1
    for block_number, block in enumerate(fn.blocks, 1):
        if any(needs_guard(stmt) for stmt in block.stmts):
            stated = patch.blocks.add(id=block_number, edges=block.edges)
            for number, stmt in enumerate(block.stmts, first):
                stated.stmts.extend(guarded(stmt, number) if needs_guard(stmt) else [ir.Stmt(keep=number)])
        first += len(block.stmts)
    if patch.blocks:
        reply.patch.CopyFrom(patch)


LINT = pb.PassInfo(
    name="unused-result",
    doc="report calls whose result is dropped",
    wants=[ir.OP_CALL],
    options=[
        pb.OptionInfo(name="names", doc="the functions", type=pb.OptionInfo.LIST, default_value="fclose+scanf"),
        pb.OptionInfo(name="list", doc="a file with more of them, one a line", type=pb.OptionInfo.INPUT),
    ],
)
REWRITE = pb.PassInfo(
    name="guard-division",
    doc="divide integers by 1 where the divisor is 0",
    rewrites=True,
    wants=[ir.OP_DIV, ir.OP_REM],
)
PASSES = {p.info.name: p for p in (Pass(LINT, unused_result), Pass(REWRITE, guard_division))}
