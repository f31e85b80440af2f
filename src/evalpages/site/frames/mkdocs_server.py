"""`evalpages serve`: MkDocs' live-reload server over a site that is rebuilt on each change."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from mkdocs.livereload import LiveReloadServer

from evalpages.loading.project import Project
from evalpages.model.errors import EvalpagesError
from evalpages.site.build import build_site
from evalpages.site.frames.watching import Watcher

_LOOPBACK = "127.0.0.1"  # reports may be private, so no other machine is served
_STILL_SHOWING = "Still showing the last good site."


class _Server(LiveReloadServer):
    """Takes its port ahead of `serve`, so that one in use is reported before anything is built."""

    def take_port(self, port: int) -> None:
        try:
            super().server_bind()
            self.server_activate()
        except OSError as error:
            cause = f"port {port}: {error.strerror}; choose another with --port"
            raise EvalpagesError(cause) from None

    def server_bind(self) -> None:
        """`take_port` has done this."""


def serve_site(
    open_project: Callable[[], Project], port: int, keep_going: bool, say: Callable[[str], None]
) -> None:
    """Serve until Ctrl-C. A rebuild that fails is reported, and the last good site stays up."""
    with tempfile.TemporaryDirectory(prefix="evalpages-") as temporary:
        site = Path(temporary, "site")

        def build() -> None:
            project = open_project()  # afresh, so that changed settings count
            built = build_site(project, site, keep_going=keep_going)
            for warning in built.warnings:
                say(f"warning: {warning}")
            for note in built.notes:
                say(note)
            say(built.summary)
            watcher.watch(project.watched())

        def rebuild() -> None:
            try:
                build()
            except EvalpagesError as error:
                for problem in error.problems:
                    say(f"error: {problem}")
                say(_STILL_SHOWING)
            except OSError as error:  # as when the runs folder goes while it is being read
                say(f"error: {error}")
                say(_STILL_SHOWING)

        server = _Server(rebuild, _LOOPBACK, port, str(site))
        watcher = Watcher(server)
        try:
            server.take_port(port)
            build()
            say(f"Serving on http://{_LOOPBACK}:{port}/ (Ctrl-C stops it)")
            server.serve()  # type: ignore[no-untyped-call]
        except KeyboardInterrupt:
            say("Stopped.")
        finally:
            server.shutdown()
