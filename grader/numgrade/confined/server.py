"""Loads a program and evaluates calls on it."""

import contextlib
import functools
import marshal
import sys
from typing import Any

import numpy as np
from msgspec import msgpack

from numgrade.confined import calling, habitat, seeds
from numgrade.confined.capture import Output, describe_failure
from numgrade.confined.channel import Channel
from numgrade.confined.guard import Guard
from numgrade.confined.loading import Loader
from numgrade.confined.remote import Objects, as_exception
from numgrade.wire.messages import Action, Ask, Call, Load, Outcome
from numgrade.wire.values import Code, Opaque, pack, unpack


class _Received(Call, frozen=True, tag="Call"):
    """A call whose inputs stay in the buffer that they were read into."""

    inputs: memoryview  # type: ignore[assignment]


_NEXT = msgpack.Decoder(_Received | Outcome)


class NotDefined(Exception):
    """The program lacks a name that the call needs."""


class Server:
    def __init__(self, load: Load, channel: Channel) -> None:
        self.channel = channel
        self.names: dict[str, Any] = {}
        self.output = Output()
        self._load = load
        self._guard = Guard(load.sources)
        self._objects = Objects(self.ask)
        self.output.restart(load.output)
        seeds.seed()

    def load_program(self) -> None:
        load = self._load
        with contextlib.suppress(ImportError):  # the call that needs it will say so
            calling.imported(load.libraries)
        seeds.seed()
        if load.round_down:
            habitat.round_down()
        # Run after each statement too, since any may have imported a module with a forbidden part.
        forbid = functools.partial(self._guard.forbid, load.forbid)
        forbid()
        with calling.typing(load.stdin) if load.stdin else contextlib.nullcontext():
            main, loaded = Loader(load, self.channel, forbid).load()
        self.names = vars(main)
        for name in load.remote:
            for module in filter(None, (sys.modules.get(m.name) for m in load.modules)):
                if module is main or name in vars(module):
                    setattr(module, name, functools.partial(self._call_remote, name))
        self.channel.send(loaded)

    def answer_calls(self) -> Outcome:
        """Returns only with the reply to an `Ask`, which may itself lead to calls."""
        while isinstance(message := self.channel.receive(_NEXT), Call):
            self.channel.send(self.outcome(message))
        return message

    def ask(self, action: Action, **inputs: Any) -> Any:
        self.channel.send(Ask(action, pack(inputs, self._objects.keep)))
        outcome = self.answer_calls()
        if outcome.value is None:
            raise as_exception(outcome.failure)
        return unpack(outcome.value, self._objects.revive)

    def _call_remote(self, name: str, /, *arguments: Any, **keywords: Any) -> Any:
        return self.ask("call", target=name, arguments=arguments, keywords=keywords)

    def outcome(self, call: Call) -> Outcome:
        self.output.restart(call.output)
        try:
            self._guard.forbid(self._load.forbid + call.forbid)
            if not call.live:
                seeds.seed(call.seed)
            inputs = unpack(call.inputs, self._objects.revive)
            value = eval(marshal.loads(call.code), self._scope(call, inputs))
            data = pack(value, self._objects.keep if call.live else None)
            if len(data) > call.cap:
                data = pack(Opaque(f"far too large {_size(value)}"))
            changed = (
                () if call.live else calling.changed(inputs, call.inputs, self._objects.revive)
            )
            return Outcome(data, None, self.output.text(), changed)
        except BaseException as error:
            return Outcome(None, describe_failure(error, self._load.sources), self.output.text())

    def _scope(self, call: Call, inputs: dict[str, Any]) -> dict[str, Any]:
        scope = calling.SCOPE | calling.imported(call.imports)
        scope.update((name, self._lookup(name)) for name in call.needs)
        if call.prelude:
            module = {**scope, "__name__": "prelude"}
            exec(marshal.loads(call.prelude), module)
            scope.update((name, module[name]) for name in call.needs)
        for name, value in inputs.items():
            is_code = isinstance(value, Code)
            scope[name] = eval(compile(value.text, "<input>", "eval"), scope) if is_code else value
        return scope

    def _lookup(self, name: str) -> Any:
        if name not in self.names:
            raise NotDefined(name)
        return self.names[name]


def _size(value: object) -> str:
    if isinstance(value, np.ndarray):
        return f"array of shape {value.shape}"
    return type(value).__name__
