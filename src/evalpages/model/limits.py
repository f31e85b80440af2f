"""Limits on input, well above real use. docs/run-files.md states them."""

MB = 1_000_000

FILE_BYTES = 1000 * MB  # a file is read into memory whole
YAML_BYTES = 50 * MB  # YAML takes about a hundred times its size in memory
ZIP_MEMBER_BYTES = 250 * MB  # so is each member of a zip file
ZIP_TOTAL_BYTES = 20_000 * MB  # members are read one at a time, so this mostly bounds the wait
ZIP_RATIO = 500  # unpacked to packed size, checked once past ZIP_RATIO_FROM_BYTES
ZIP_RATIO_FROM_BYTES = 100 * MB  # less than this does no harm, however well it packs
ATTACHMENT_BYTES = 25 * MB  # each goes into a repository and onto the site
IMAGE_PIXELS = 50_000_000  # decoding takes four bytes for each
ANIMATION_PIXELS = 250_000_000  # in all frames together, which bounds the wait
FRAMES = 10_000  # each takes time, however small
NESTING = 100  # keeps every walk over the data within Python's recursion limit
YAML_ALIAS_CHARS = 20 * MB  # what aliases may add to a document when written out
PATTERN_CHARS = 250_000  # what repeats may add to a pattern, as compiling writes them out
NAME_CHARS = 1000  # ids, suites, variants and tags
SHOWN_CHARS = 50_000  # of one text on a page, so that the page stays quick
PROBLEMS_PER_FILE = 50  # more are mostly one fault, repeated on every row
SCALE_ROUNDING = 1e-9  # by which a computed score may overshoot its scale: 1.0000000000000002
CELL_BYTES = 10  # the least that a cell takes in memory, though Parquet packs it into a bit
