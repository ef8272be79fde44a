# /// script
# requires-python = "==3.13.*"
# dependencies = ["gensim>=4.4"]
# ///
"""gensim's word2vec, in an environment of its own: gensim has no build for a later Python.

Usage: uv run --script word2vec.py TEXT SETTINGS OUTPUT, with a sentence a line, settings as JSON.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np
from gensim.models import Word2Vec

text, settings, output = sys.argv[1:]
sentences = [line.split() for line in Path(text).read_text("utf-8").split("\n")]
start = time.perf_counter()
learned = Word2Vec(sentences, **json.loads(settings)).wv
seconds = time.perf_counter() - start
np.savez(output, words="\n".join(learned.index_to_key), vectors=learned.vectors, seconds=seconds)
