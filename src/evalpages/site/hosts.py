"""What keeps git and Jekyll from changing a site's files on their way to a reader."""

import re
from codecs import BOM_UTF8

GIT_ATTRIBUTES = b"* -text -ident !working-tree-encoding\n"
"""The site's own `.gitattributes`, which outranks those of the folders above it.

It leaves filters on, since one may be what encrypts the repository.
"""

_FRONT_MATTER = re.compile(rb"---\s*\n")


def without_front_matter(content: bytes) -> bytes:
    """An attached file, with a byte-order mark before a first line of `---`.

    Jekyll takes a file that starts with that line for a page: it runs the file as a template, and
    serves it at any address that the file asks for. Every other file it only copies.
    """
    if _FRONT_MATTER.match(content):
        return BOM_UTF8 + content
    return content
