"""rustling as a user would run it on a file: python rustling_command.py MODEL TEXT OUTPUT.

It has no tokenizer, so a pattern cuts the words, and each line is a sentence.
"""

import re
import sys
from pathlib import Path

from rustling.perceptron_pos_tagger import AveragedPerceptron

model, source, output = sys.argv[1:]
text, tagger = Path(source).read_text("utf-8"), AveragedPerceptron()
tagger.load(model)
if source.endswith(".conllu"):
    blocks = [[line.split("\t") for line in block.split("\n")] for block in text.split("\n\n")]
    rows = [[row for row in block if row[0].isdigit()] for block in blocks]
    guesses = tagger.predict([[row[1] for row in sentence] for sentence in rows])
    for sentence, tags in zip(rows, guesses, strict=True):
        for row, tag in zip(sentence, tags, strict=True):
            row[3] = tag
else:
    sentences = list(map(re.compile(r"\w+|\S").findall, text.splitlines()))
    blocks = list(map(zip, sentences, tagger.predict(sentences)))
Path(output).write_text("\n\n".join("\n".join(map("\t".join, x)) for x in blocks), "utf-8")
