// SPDX-License-Identifier: GPL-2.0-only

// The data follows the scripts.
addEventListener("DOMContentLoaded", () => {
  const section = id => document.getElementById(id);
  const data = JSON.parse(section("data").textContent);

  data.table = Object.fromEntries(data.tables.map(table => [table.name, table]));
  showSummary(section("summary"), data);
  showAdvice(section("advice"), data);
  new Timeline(section("timeline"), data);
  showResidency(section("residency"), data);
  new FlameGraph(section("flame"), data);
  new TableView(section("tables"), data);
});
