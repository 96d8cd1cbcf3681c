// SPDX-License-Identifier: GPL-2.0-only
// The reports, one at a time, to sort and to filter.

// In the order of their buttons. A report that is not named here follows under its own name.
const TABLE_TITLES = {
  wakeups: "Wake-ups", wakeup_code: "Wake-ups by line", processes: "Processes", threads: "Threads",
  hotspots: "Hotspots", phases: "Phases", energy: "Meters", cpus: "CPUs", cstates: "Idle states",
  pstates: "Frequencies",
};
const SHOWN_ELSEWHERE = ["advice", "cstates_of_all", "pstates_of_all"];
const ESTIMATED = ["processes", "threads", "hotspots"];
const ROWS_AT_FIRST = 200;
const LONG_TEXT = 44;

const collator = new Intl.Collator("en", { numeric: true });

function cellText(column, value) {
  if (value === null || column.text)
    return value ?? "–";
  if (column.key && !column.decimals)
    return `${value}`;
  return column.decimals === undefined ? `${value}` : fixed(value, column.decimals);
}

class TableView {
  constructor(section, { tables }) {
    const order = Object.keys(TABLE_TITLES);
    const rank = table => order.includes(table.name) ? order.indexOf(table.name) : order.length;
    const choices = tables
      .filter(table => (table.rows.length || table.omitted) && !SHOWN_ELSEWHERE.includes(table.name))
      .sort((a, b) => rank(a) - rank(b))
      .map(table => ({ ...table, title: TABLE_TITLES[table.name] ?? capitalized(table.name) }));

    this.scroller = make("div.scroller", { tabIndex: 0 });
    this.foot = make("div");
    this.filter = make("input", { type: "search", placeholder: "Filter rows", ariaLabel: "Filter rows",
      oninput: () => this.draw() });
    section.append(make("div.card", {},
      make("div.tools", {}, chooser(choices, choices[0], table => this.open(table)), this.filter),
      this.scroller, this.foot));
  }

  open(table) {
    this.table = table;
    this.columns = table.columns.map((column, index) => ({ ...column, index }))
      .filter(({ index }) => table.rows.some(row => row[index] !== null) || table.omitted);
    this.sort = null;
    this.limit = ROWS_AT_FIRST;
    this.draw();
  }

  sortBy(column) {
    const descending = this.sort?.column === column ? !this.sort.descending : !column.text && !column.key;

    this.sort = { column, descending };
    this.draw();
    this.scroller.querySelector("th[aria-sort] button").focus({ preventScroll: true });
  }

  // Unknown comes last either way.
  rows() {
    const wanted = this.filter.value.toLowerCase();
    const rows = this.table.rows
      .filter(row => row.some(cell => `${cell ?? ""}`.toLowerCase().includes(wanted)));

    if (!this.sort)
      return rows;
    const { column: { index, text }, descending } = this.sort;

    return rows.sort(({ [index]: a }, { [index]: b }) => a === null || b === null
      ? (a === null) - (b === null) : (text ? collator.compare(a, b) : a - b) * (descending ? -1 : 1));
  }

  heading(column) {
    const cell = make(column.text ? "th.text" : "th", { scope: "col" },
      make("button", { onclick: () => this.sortBy(column) }, column.name));

    if (this.sort?.column === column)
      cell.setAttribute("aria-sort", this.sort.descending ? "descending" : "ascending");
    return cell;
  }

  cell(column, value) {
    if (column.text)
      return make(value?.length > LONG_TEXT ? "td.text.long" : "td.text", {}, cellText(column, value));
    if (column.name.endsWith("percent") && value !== null)
      return make("td.share", { style: { "--share": `${value}%` } }, cellText(column, value));
    return make("td", {}, cellText(column, value));
  }

  // What the rows that are not in this file add up to.
  rest() {
    const { omitted, rest } = this.table;

    return omitted && !this.filter.value && make("tfoot", {}, make("tr", {}, this.columns.map((column, i) =>
      make(i ? "td" : "td.text", {}, !i ? `(${fixed(omitted)} more)`
        : rest[column.index] !== null && cellText(column, rest[column.index])))));
  }

  draw() {
    const { table, columns } = this, rows = this.rows();
    const showAll = () => {
      this.limit = Infinity;
      this.draw();
    };

    this.scroller.replaceChildren(make("table", {},
      make("thead", {}, make("tr", {}, columns.map(column => this.heading(column)))),
      make("tbody", {}, rows.slice(0, this.limit).map(row =>
        make("tr", {}, columns.map(column => this.cell(column, row[column.index]))))),
      this.rest()));
    this.foot.replaceChildren(make("div.tools", { style: { margin: "8px 0 0" } }, make("small", {}, sentences(
      `${counted(rows.length, "row")}.`,
      table.omitted && `${fixed(table.omitted)} more did not fit this file; -export csv has them all.`,
      table.omitted_columns && `${counted(table.omitted_columns, "column")} did not fit.`,
      ESTIMATED.includes(table.name) && columns.some(({ name }) => name === "joules") &&
        "Joules are estimates.",
      table.note)),
    rows.length > this.limit && make("div.buttons", {},
      make("button", { onclick: showAll }, `Show all ${fixed(rows.length)}`))));
  }
}
