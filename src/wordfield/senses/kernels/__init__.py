"""Compiled code that finds and describes the senses of one word."""
