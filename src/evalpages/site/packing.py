"""Data packed as a script, which loads from file:// too. site_template/js/data.js unpacks it.

The script is UTF-16, so each character of its string holds two bytes of gzip. That adds 5% to
their size, where base64 would add 33%. Browsers put the byte-order mark before any charset that
a server names.
"""

import deflate
import msgspec

_START = '\N{BYTE ORDER MARK}evalpages.receive("'.encode("utf-16-le")
_END = '")'.encode("utf-16-le")
# A zero byte could make a quote, a backslash or a line's end, and D8 to DF make surrogates.
# Git rewrites CR and LF in a file that it is told is text, as *.js often is.
# Each is written as the escape, and then itself with its top bit flipped.
_ESCAPE = b"\x01"
_UNSAFE = (*_ESCAPE, *b"\0\r\n", *range(0xD8, 0xE0))  # the escape first: the others bring it in
_TOP_BIT = 0x80
_LEVEL = 5  # the next takes a third longer, to save a fiftieth


def data_script(data: object) -> bytes:
    """The script that hands over `data`. It holds no address, so it can be cached."""
    packed = bytes(deflate.gzip_compress(msgspec.json.encode(data), _LEVEL))  # faster than zlib
    for byte in _UNSAFE:
        packed = packed.replace(bytes([byte]), _ESCAPE + bytes([byte ^ _TOP_BIT]))
    if len(packed) % 2:
        packed += _ESCAPE  # fills the last character, and alone stands for nothing
    return _START + packed + _END
