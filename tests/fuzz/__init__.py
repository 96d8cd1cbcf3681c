# SPDX-License-Identifier: GPL-2.0-only
"""Fuzzing, and the tests under the sanitizers; see docs/testing.md."""
