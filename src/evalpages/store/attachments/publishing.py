"""The `publish.attachments` setting: a file that must not go out never reaches the cache."""

from msgspec import structs

from evalpages.model import file_kinds
from evalpages.model.digest import CachedResults
from evalpages.model.run import Attachment, Result
from evalpages.model.settings import Publish
from evalpages.store.attachments import stored_files
from evalpages.store.attachments.stored_files import every_attachment
from evalpages.store.cache import Cache
from evalpages.store.withholding import is_withheld, withhold_result

# Each choice as the level of `publish.text` that lets the same attempts out.
_AS_TEXT_LEVEL = {"all": "all", "failures": "failures", "none": "numbers"}
_WITHHELD = "is withheld by the publish setting"
_UNCHECKED = "cannot be checked for secrets, so it is published only if publish.attachments is set"


class PublishedFiles:
    """Decides which of one run's files are published, and remembers them."""

    def __init__(self, publish: Publish) -> None:
        self.publish = publish
        self.level = _AS_TEXT_LEVEL.get(publish.attachments or "", publish.text)
        self._of_results: set[str] = set()
        self._of_turns: set[str] = set()

    def public_result(self, result: Result) -> Result:
        """The attempt as it may be published, with its text and with its files."""
        public = withhold_result(result, self.publish.text)
        if not any(every_attachment([result])):
            return public
        is_private = is_withheld(result, self.level)
        if public is not result:
            if not is_private:
                public.attachments = self._without_words(result)
            return public
        trace = []
        for turn in result.trace:
            files = self._public(turn.attachments, is_private, self._of_turns)
            trace.append(structs.replace(turn, attachments=files))
        files = self._public(result.attachments, is_private, self._of_results)
        return structs.replace(result, attachments=files, trace=trace)

    def store(self, files: dict[str, bytes], cached: CachedResults, cache: Cache) -> None:
        """Write the published files to the cache, and list them beside the run's results."""
        cached.files = sorted(self._of_results)
        cached.trace_files = sorted(self._of_turns - self._of_results)
        for name in cached.files + cached.trace_files:
            if not stored_files.is_cached(name, cache):
                cache.path(name).write_bytes(files[name])

    def _without_words(self, result: Result) -> list[Attachment]:
        """The attempt's own images, where its text is withheld. Any other file could hold it."""
        files = []
        for attachment in result.attachments:
            if attachment.path and file_kinds.is_image(attachment.path):
                files.append(Attachment(path=attachment.path, size=attachment.size))
        return self._public(files, False, self._of_results)

    def _public(
        self, attachments: list[Attachment], is_private: bool, published: set[str]
    ) -> list[Attachment]:
        public = []
        for attachment in attachments:
            name = stored_files.name_of(attachment) or ""
            if is_private:
                public.append(Attachment(name=attachment.name, left_out=_WITHHELD))
            elif name.endswith(file_kinds.OTHER_ENDING) and self.publish.attachments is None:
                public.append(Attachment(name=attachment.name, left_out=_UNCHECKED))
            else:
                public.append(attachment)
                if name:
                    published.add(name)
        return public
