"""Sizes past which input is refused or cut. docs/formats.md lists them for users."""

TOKEN_BYTES = 10_000
SENTENCE_TOKENS = 1_200_000
SENTENCE_BYTES = 24_000_000
LINE_BYTES = 200_000_000
TAGS = 4_000
UNPACKED_BYTES = 4_000_000_000
ZIP_BYTES = 500_000_000  # Unpacked. A sheet of a million rows takes under half of it.
MAX_WINDOW = 5  # Words of context on each side.
