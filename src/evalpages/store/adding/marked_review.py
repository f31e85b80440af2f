"""How a new verdict joins those that a review holds, with nobody's lost."""

from typing import Any

from msgspec import structs

from evalpages.loading.reviews import id_in_run
from evalpages.masking.masker import Masker
from evalpages.model.digest import RunDigest
from evalpages.model.review import ItemReview, Opinion, Review, answer_name
from evalpages.parsing import values
from evalpages.parsing.documents import parse_data
from evalpages.parsing.records import convert
from evalpages.store.review_files import ReviewFile, key_in, value_in


class MarkedReview:
    """One run's review file, taking verdicts."""

    def __init__(self, file: ReviewFile, run: RunDigest, masker: Masker) -> None:
        self.file = file
        self.run = run
        self.is_changed = False
        self._masker = masker
        self._keys: dict[str, Any] = {}
        self._held: dict[str, ItemReview] = {}
        # The editing library reads a key such as 007 as a number, and our own parser does not.
        written = parse_data(file.text, file.path.suffix.lower()) if file.data else {}
        review = convert(written, Review)
        self._sample = review.sample
        names = value_in(written, "items") or {}
        for name, key in zip(names, value_in(file.data, "items") or {}, strict=True):
            item = id_in_run(masker.identity(values.name(name)), run)
            self._keys[item] = key
            held = review.items.get(values.name(name))
            if held and held.answer in (None, answer_name(run.answer(item))):
                self._held[item] = held

    def verdicts(self, item: str) -> list[Opinion]:
        """Everyone's, on the answer that the item has now."""
        held = self._held.get(item, ItemReview())
        verdicts = list(held.opinions)
        if held.passed is not None:
            deciding = Opinion(passed=held.passed, by=held.by, note=held.note)
            if deciding not in verdicts:
                verdicts.append(deciding)
        return verdicts

    def is_disputed(self, item: str) -> bool:
        """Whether people disagree, and have not settled it."""
        return self._held[item].passed is None

    def add(self, item: str, opinion: Opinion, settle: bool) -> bool:
        """Whether the verdict was new. It replaces only one that bears the same name."""
        opinion = self._masker.data(opinion)
        held = self._held.get(item, ItemReview())
        earlier = self.verdicts(item)
        is_known = any(_repeats(opinion, each) for each in earlier)
        if is_known and (held.passed == opinion.passed or not settle):
            return False
        verdicts = [each for each in earlier if not _is_replaced(each, opinion)]
        verdicts.append(opinion)
        decides = settle or held.passed == opinion.passed
        decides = decides or all(each.passed == opinion.passed for each in verdicts)
        entry = ItemReview(answer=answer_name(self.run.answer(item)))
        if decides:
            entry.passed, entry.by, entry.note = opinion.passed, opinion.by, opinion.note
        if held.passed is None and (held.by or held.note):  # written by hand, with no verdict
            entry.by = entry.by or held.by
            entry.note = "\n".join(filter(None, (held.note, entry.note))) or None
        if len(verdicts) > 1:
            entry.opinions = verdicts
        self._held[item] = entry
        self._write(item, entry)
        return True

    def add_to_sample(self, items: list[str]) -> None:
        """Record that these were drawn at random."""
        sample = list(dict.fromkeys(self._sample + items))
        if sample != self._sample:
            self._sample = self.file.data[key_in(self.file.data, "sample")] = sample
            self.is_changed = True

    def _write(self, item: str, entry: ItemReview) -> None:
        data = self.file.data
        items = data[key_in(data, "items")] = value_in(data, "items") or {}
        key = self._keys.get(item, item)
        written = items.get(key) or {}
        if hasattr(written, "anchor") and written.anchor.value:
            written = dict(written)  # other items share it
        items[key] = written
        changes = {name: getattr(entry, name) for name in ("passed", "answer", "by", "note")}
        changes["opinions"] = list(map(_as_mapping, entry.opinions)) or None
        for name, value in changes.items():
            if value is not None:
                written[key_in(written, name)] = value
            else:
                written.pop(key_in(written, name), None)
        self.is_changed = True


def _repeats(new: Opinion, old: Opinion) -> bool:
    """Whether a verdict says nothing that the earlier one does not."""
    is_same_person = new.by is None or _is_same_name(new, old)
    return is_same_person and new.passed == old.passed and new.note in (None, old.note)


def _is_replaced(old: Opinion, new: Opinion) -> bool:
    """Verdicts with no name may be of different people, so one goes only if nothing is lost."""
    return _is_same_name(new, old) or (old.by is None and _repeats(old, new))


def _is_same_name(one: Opinion, other: Opinion) -> bool:
    return bool(one.by and other.by and one.by.casefold() == other.by.casefold())


def _as_mapping(opinion: Opinion) -> dict[str, object]:
    return {name: value for name, value in structs.asdict(opinion).items() if value is not None}
