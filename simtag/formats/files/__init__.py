"""Folders, outputs, backups, and whose work a file is."""
