"""The `evalpages` command. Each subcommand imports what it needs, so that help is instant."""

import atexit
import gc
import sys
from typing import Any

import click

from evalpages.cli import (
    compare_command,
    gate_commands,
    report_command,
    review_command,
    run_commands,
    site_commands,
)
from evalpages.cli.console import Console, drop_unwritten_output, set_up_streams
from evalpages.loading.workers import OBJECTS_PER_COLLECTION
from evalpages.model.errors import EvalpagesError

BAD_INPUT = 2  # the status that click gives a wrong flag
INTERRUPTED = 130  # 1 would read as a failed check
_THREAD_TURN_S = 0.001  # a worker waits for our threads to take its results while we work too


class _Commands(click.Group):
    """The group of subcommands. It turns their errors into messages and an exit status."""

    def invoke(self, ctx: click.Context) -> Any:
        console = ctx.ensure_object(Console)
        try:
            return super().invoke(ctx)
        except EvalpagesError as error:
            for problem in error.problems:
                console.note(f"error: {problem}")
        except OSError as error:
            cause = error.strerror or str(error)
            if error.filename:
                cause = f"{error.filename}: {cause}"
            drop_unwritten_output()
            console.note(f"error: {cause}")
        except KeyboardInterrupt:
            raise SystemExit(INTERRUPTED) from None
        raise SystemExit(BAD_INPUT)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="evalpages", prog_name="evalpages")
def main() -> None:
    """Turn stored eval results into a report site, and say whether to ship."""
    set_up_streams()
    gc.set_threshold(OBJECTS_PER_COLLECTION)
    sys.setswitchinterval(_THREAD_TURN_S)
    atexit.register(gc.freeze)  # spares a last collection over the whole history


for _command in (
    site_commands.build,
    site_commands.serve,
    report_command.report,
    compare_command.compare,
    gate_commands.check,
    gate_commands.accept,
    review_command.review,
    run_commands.add,
    run_commands.validate,
    run_commands.init,
):
    main.add_command(_command)
