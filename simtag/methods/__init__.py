"""The tagging methods: one module each, behind `base.Method`."""

from importlib import import_module

from simtag.methods.base import Method


def method_class(name: str) -> type[Method]:
    """Imported on demand, so that tagging loads no other method's code."""
    return getattr(import_module(f"simtag.methods.{name}"), name.capitalize())
