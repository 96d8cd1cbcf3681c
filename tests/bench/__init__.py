# SPDX-License-Identifier: GPL-2.0-only
"""Measures powerprof side by side with its peers. Each bench_*.py has a measure() of rows."""
