"""Reading and writing corpora: one module a format, each declaring one Format record."""
