"""Print postagger/cli/first_run.jsonl: the kernels that `postagger tag` calls, in order."""

import json

from click.testing import CliRunner
from numba import types
from numba.core.dispatcher import Dispatcher

from postagger.cli.first_run import name_of
from postagger.cli.main import cli


def spelt(kind):
    if isinstance(kind, types.Array):
        return f"{kind.dtype}[{','.join(':' * kind.ndim)}]"
    if not isinstance(kind, types.BaseTuple):
        return str(kind)
    items, named = list(map(spelt, kind)), getattr(kind, "instance_class", None)
    return {f"{named.__module__}:{named.__qualname__}": items} if named else items


def noting(compile_for):
    """numba calls this method when Python calls a kernel with new types, cached or not."""

    def note_and_compile(kernel, *arguments):
        rows.append([name_of(kernel), [spelt(kernel.typeof_pyval(value)) for value in arguments]])
        return compile_for(kernel, *arguments)

    return note_and_compile


rows = []
Dispatcher._compile_for_args = noting(Dispatcher._compile_for_args)
text = "Time flies like an arrow. It's late, Dr. Lee said.\n"
CliRunner().invoke(cli, ["tag", "--jobs", "1"], text, catch_exceptions=False)
print(*map(json.dumps, rows), sep="\n")
