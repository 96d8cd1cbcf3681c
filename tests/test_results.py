# SPDX-License-Identifier: GPL-2.0-only
"""Results of format 1.0 open with the figures that the release which wrote them gave.

They were collected on the simulated board. Beside each is a file of its reports, each a row of
column names and then the rows. Neither is ever written again.
"""

import json

import pytest
from pytest import approx

from product import SOURCE, report

RESULTS = SOURCE / "tests/results"


@pytest.mark.parametrize("name", ["sleep", "frequency", "energy", "hotspots", "devices", "all"])
def test_a_kept_result_has_its_figures(name):
    for query, (columns, *kept) in json.loads((RESULTS / f"{name}.json").read_text()).items():
        report_name, *options = query.split()
        # Columns and rows may have been added since.
        rows = [[row[column] for column in columns]
                for row in report(report_name, RESULTS / name, *options)]
        for row in kept:
            # The last of the digits that are printed may round the other way.
            same = approx(row, rel=1e-6, abs=2e-9)
            assert same in rows, f"-report {query} has lost or changed {dict(zip(columns, row))}"
            rows.remove(same)
