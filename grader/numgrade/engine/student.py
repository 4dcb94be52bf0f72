"""A student's program, ready to run under a suite's rules."""

from msgspec.structs import replace

from numgrade.engine.requirements import with_indirect
from numgrade.engine.versions import warnings_to_raise
from numgrade.records.suite import Suite
from numgrade.sandbox.pool import Sandbox
from numgrade.sandbox.runner import Runner
from numgrade.wire.messages import Load, full_name
from numgrade.wire.program import Program


def student_runner(suite: Suite, sandbox: Sandbox, program: Program) -> Runner:
    options = Load(
        (),
        (),
        suite.limits.output,
        forbid=suite.forbid,
        figures=tuple(written.name for written in suite.written if written.figure),
        libraries=suite.libraries,
        stdin=suite.stdin,
        errors=warnings_to_raise(suite.versions.get("numpy", "")),
    )
    forbidden = tuple(f"{name}." for name in suite.forbid)
    usable = tuple(name for name in program.imports if not f"{name}.".startswith(forbidden))
    usable = with_indirect(usable, suite.files) + tuple(map(full_name, options.libraries))
    # Work of one file gets the assignment's files beside it, wherever it lies.
    beside = "" if suite.interface.files else program.home
    provided = {beside + path: content for path, content in suite.files.items()}
    return Runner(sandbox, replace(program, imports=usable), provided, suite.limits, options)
