"""`evalpages serve`: MkDocs' live-reload server over a site that is rebuilt on each change."""

import os
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

from mkdocs.livereload import LiveReloadServer
from watchdog.observers.polling import PollingObserverVFS

from evalpages.loading.project import Project
from evalpages.model.errors import EvalpagesError
from evalpages.site.build import build_site

_LOOPBACK = "127.0.0.1"  # reports may be private, so no other machine is served
_STILL_SHOWING = "Still showing the last good site."
_POLLING_INTERVAL_S = 1


class _Server(LiveReloadServer):
    """A server that takes its port early, so that one in use is reported before any build."""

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


class Watcher:
    """Has MkDocs' server rebuild on a change, even to a file or folder that was replaced.

    The server's own observer gives up on a path for good once it finds it missing.
    """

    def __init__(self, server: LiveReloadServer) -> None:
        self._server = server
        self._paths: set[str] = set()
        self._observer = PollingObserverVFS(
            self._stat, os.scandir, polling_interval=_POLLING_INTERVAL_S
        )
        self._observer.start()

    def watch(self, paths: Iterable[Path]) -> None:
        """Add to what is watched, for as long as the process lasts."""
        servers_own = self._server.observer
        # The server hands its call for a rebuild to no observer but the one that it holds.
        self._server.observer = self._observer  # type: ignore[assignment]
        try:
            for path in paths:
                absolute = os.path.abspath(path)  # noqa: PTH100 (as the server spells it)
                self._paths.add(absolute)
                self._server.watch(absolute)
        finally:
            self._server.observer = servers_own

    def _stat(self, path: str) -> os.stat_result:
        """A watched path that is missing reads as an empty folder."""
        try:
            return Path(path).stat()
        except FileNotFoundError:
            if path not in self._paths:
                raise
            return Path(Path(path).anchor).stat()
