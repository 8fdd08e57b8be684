"""Runs each pass's own tests/ folder as tests/lit is run."""

import os

config.suite = "passes"
lit_config.load_config(config, os.path.join(os.path.dirname(__file__), "../tests/lit/lit.cfg.py"))
