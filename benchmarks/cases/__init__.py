"""Benchmark cases, one module a topic.

Every module here is found by itself and must define CASES, a list of harness.case.Case.
"""
