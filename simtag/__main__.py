from simtag.cli import run

run()
