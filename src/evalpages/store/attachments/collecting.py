"""A run's attachments, read and checked. Afterwards each names a stored file, or says why not."""

import glob
from pathlib import PureWindowsPath

from evalpages.masking.masker import Masker
from evalpages.model import file_kinds
from evalpages.model.run import Attachment, Result, Run
from evalpages.readers.source import Source
from evalpages.store.attachments import embedded, named_files, stored_files
from evalpages.store.attachments.named_files import RefusedError
from evalpages.store.withholding import public_id

_WEB = ("http://", "https://")


class Collector:
    """Gathers the attachments of one file's runs. Without a source, it leaves paths alone."""

    def __init__(self, masker: Masker, source: Source | None = None) -> None:
        self.masker = masker
        self.source = source
        self.files: dict[str, bytes] = {}
        """The content of each file, by its stored name."""
        self.states: dict[str, str] = {}
        """What each path led to, so that a change renews the cache."""
        self.patterns: list[str] = []
        """The files that lie in the run's own folder, or below it."""
        self.refusals: list[str] = []
        self._names_by_path: dict[str, str] = {}
        self._causes_by_path: dict[str, str] = {}

    def collect(self, run: Run) -> None:
        """Read, check and keep every attachment of a run.

        This comes before masking, which would take base64 for secrets.
        """
        embedded.clean_images_of_facts(run, self.masker)
        for result in run.results:
            if embedded.may_have_files(result):
                listed = set(map(id, stored_files.every_attachment([result])))
                embedded.take_out_files(result, self.masker)
                for attachment in stored_files.every_attachment([result]):
                    self._take(attachment, result, run, is_listed=id(attachment) in listed)

    def _take(self, attachment: Attachment, result: Result, run: Run, is_listed: bool) -> None:
        """Store an attachment, or mark it as left out. Only a listed one gets a warning too.

        A broken image in a model's answer is nobody's to mend, so only its page says so.
        """
        if attachment.path and attachment.path.lower().startswith(_WEB):
            attachment.url, attachment.path = attachment.path, None
        written = attachment.path or attachment.url
        if attachment.path and not file_kinds.STORED_PATH.fullmatch(attachment.path):
            attachment.name = attachment.name or PureWindowsPath(attachment.path).name
        try:
            self._store(attachment, run)
        except RefusedError as error:
            if is_listed:
                self._refuse(written or attachment.name or "data", result, error)
            attachment.path = attachment.data = attachment.url = attachment.size = None
            attachment.left_out = str(error)

    def _refuse(self, called: str, result: Result, error: RefusedError) -> None:
        """Note a warning. It withholds what the site does, since a CI job's log is as public."""
        which = f"the attachment {called!r} of item {result.id!r}"
        if self.source and self.source.settings.site.publish.text != "all":
            which = f"an attachment of item {public_id(result)}"
        self.refusals.append(f"{which} {error}")

    def _store(self, attachment: Attachment, run: Run) -> None:
        if attachment.url and not attachment.url.lower().startswith(_WEB):
            raise RefusedError("has an address that is not http or https")
        if attachment.data:
            name = self._keep(stored_files.from_data(attachment.data))
        elif attachment.path and self.source:
            name = self._keep_named(attachment.path, self.source, run)
        else:
            attachment.size = None
            return
        attachment.path = f"{file_kinds.STORE_FOLDER}/{name}"
        attachment.size = len(self.files[name])
        attachment.data = attachment.left_out = None

    def _keep_named(self, written: str, source: Source, run: Run) -> str:
        if written in self._causes_by_path:
            raise RefusedError(self._causes_by_path[written])
        if written not in self._names_by_path:
            below = named_files.path_from_run(written, source.path)
            if below:
                self.patterns.append(glob.escape(below))
            self.states[written] = named_files.state_of(written, source)
            try:
                content = named_files.read_named(written, source, run)
                self._names_by_path[written] = self._keep(content)
            except RefusedError as error:
                self._causes_by_path[written] = str(error)
                raise
        return self._names_by_path[written]

    def _keep(self, content: bytes) -> str:
        name, content = stored_files.to_store(content, self.masker)
        self.files.setdefault(name, content)
        return name
