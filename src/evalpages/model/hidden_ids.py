"""What an item or a tag is called when its name may repeat text that is withheld."""

import hashlib
import re
from collections.abc import Iterable

# Too many for two items of a suite to share by chance.
_HASH_CHARS = 12
# A longer tag is rather a sentence, such as the `topic` of an essay, than the name of a kind.
_LABEL_WORDS, _LABEL_BYTES = 4, 48
_HIDDEN_FIELD = re.compile(rf"field-[0-9a-f]{{{_HASH_CHARS}}}")


def text_hash(text: str) -> str:
    """Stands for a text in a name: the same in every run, and not readable."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:_HASH_CHARS]


def hidden_id(item_id: str) -> str:
    """The id that is published in place of this one."""
    return f"item-{text_hash(item_id)}"


def public_label(label: str) -> str:
    """A tag or case type as it is published where text is withheld."""
    if len(label.split()) <= _LABEL_WORDS and len(label.encode(errors="replace")) <= _LABEL_BYTES:
        return label
    return f"tag-{text_hash(label.casefold())}"


def as_labels(names: Iterable[str]) -> set[str]:
    """The tags, with their case folded, that a setting's names may stand for."""
    labels: set[str] = set()
    for name in names:
        labels.update((name.casefold(), public_label(name).casefold()))
    return labels


def hidden_field(name: str) -> str:
    """The name that is published for a field of a withheld answer. A hidden name stays as it is."""
    return name if _HIDDEN_FIELD.fullmatch(name) else f"field-{text_hash(name)}"
