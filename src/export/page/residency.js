// SPDX-License-Identifier: GPL-2.0-only
// A bar for each CPU, divided by the time in each idle state or at each frequency.

const MANY_BARS = 12;
const LONGEST_LEGEND = 12;
// Percentages of a bar: for a label to fit, and for more than the rounding to be missing.
const WIDE_PART = 14, SMALLEST_REST = 0.01;

const REMARK_COLOURS = {
  "(busy)": BUSY_COLOUR, "(idle)": idleColour(0.2), "(unknown)": "#8b95a344", "(offline)": "#8b95a3aa",
};
const frequencyColour = speed => `hsl(${50 - 50 * speed}, 80%, ${72 - 24 * speed}%)`;

// Each kind of part, in order, with its colours. Remarks in brackets have no place on the scale.
function palette(rows, colourAt) {
  const names = [...new Set(rows.map(row => row.part))];
  const scale = names.filter(name => !/^\(.*\)$/.test(name) || name === "(shallow)");

  return new Map(names.map(name => {
    const place = placeAmong(scale.indexOf(name), scale.length);

    return [name, scale.includes(name)
      ? { background: colourAt(place), color: place > 0.6 ? "#fff" : "#15181d" }
      : { background: REMARK_COLOURS[name] ?? NEUTRAL_COLOUR,
        color: name === "(unknown)" ? "var(--ink)" : "#15181d" }];
  }));
}

function residencyBar(label, rows, colours, isAll, hasLabels) {
  const rest = 100 - sum(rows.map(row => row.percent));
  const parts = rows.filter(row => row.percent > 0).map(row => withTip(
    make("span", { style: { width: `${row.percent}%`, ...colours.get(row.part) } },
      hasLabels && row.percent >= WIDE_PART && `${fixed(row.percent)}%`),
    `${label}: ${row.part}\n${fixed(row.percent, 2)}%, ${brief(row.seconds)} s` +
      (row.entries ? `, entered ${counted(row.entries, "time")}` : "")));

  if (rest > SMALLEST_REST)
    parts.push(withTip(make("span", { style: { width: `${rest}%` } }), "These rows did not fit this file."));
  return [make(isAll ? "b" : "span", {}, label), make(isAll ? "div.bar.all" : "div.bar", {}, parts)];
}

function residencyLegend(rows, colours) {
  const largest = rows.filter(row => row.percent >= 0.05).sort((a, b) => b.percent - a.percent)
    .slice(0, LONGEST_LEGEND);

  return make("div.legend", {}, rows.filter(row => largest.includes(row)).map(row =>
    make("span", {}, swatch(colours.get(row.part).background), row.part,
      make("b", {}, `${fixed(row.percent, 1)}%`))));
}

function residencyPanel({ title, subtitle, test, colourAt }, all, each, omitted) {
  const rank = ({ part }) => part === "(busy)" ? -2 : part === "(shallow)" ? -1 : 0;
  const [overall, rows] = [all, each].map(list => list.filter(test).sort((a, b) => rank(a) - rank(b)));
  const colours = palette([...overall, ...rows], colourAt);
  const places = new Map();

  for (const row of rows) {
    const label = row.cpu === null ? `Package ${row.package}` : `CPU ${row.cpu}`;

    places.set(label, [...places.get(label) ?? [], row]);
  }
  const many = places.size > MANY_BARS;

  return overall.length && make("div.card", {}, make("h3", {}, title, " ", make("small", {}, subtitle)),
    residencyLegend(overall, colours),
    make(many ? "div.bars.many" : "div.bars", {},
      (places.size !== 1 || omitted) && residencyBar("All", overall, colours, true, true),
      [...places].flatMap(([label, own]) => residencyBar(label, own, colours, false, !many))),
    remark(omitted && "“All” is whole, but the later CPUs’ own rows did not fit this file."));
}

function showResidency(section, { table, about }) {
  const states = name => recordsOf(table[name]).map(row => ({ ...row, part: row.state }));
  const speeds = name => recordsOf(table[name])
    .map(row => ({ ...row, part: row.other ?? `${fixed(row.mhz)} MHz` }));
  const idle = [states("cstates_of_all"), states("cstates"), table.cstates.omitted];
  const frequency = [speeds("pstates_of_all").sort((a, b) => (a.mhz ?? Infinity) - (b.mhz ?? Infinity) || 0),
    speeds("pstates"), table.pstates.omitted];
  const isKnown = ([overall]) => overall.some(row => row.part !== "(unknown)");
  const panel = (title, subtitle, basis, scope, colourAt, lists) => isKnown(lists) && residencyPanel(
    { title, subtitle, colourAt, test: row => row.basis === basis && row.scope === scope }, ...lists);

  section.append(make("div", {}, make("div.panels", {},
    panel("Idle states", "requested by the kernel", "requested", "cpu", idleColour, idle),
    panel("Idle states", "achieved by the cores", "achieved", "cpu", idleColour, idle),
    panel("Frequency", "requested by the kernel", "requested", undefined, frequencyColour, frequency),
    panel("Frequency", "achieved by the cores", "achieved", undefined, frequencyColour, frequency),
    panel("Package states", "achieved", "achieved", "package", idleColour, idle)),
  remark(!isKnown(idle) && `Idle states are unavailable: ${about.no_idle}.`),
  remark(!isKnown(frequency) && `Frequency is unavailable: ${about.no_frequency}.`)));
}
