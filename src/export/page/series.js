// SPDX-License-Identifier: GPL-2.0-only
// The timeline's numbers: which columns make a chart, and their means over a range of steps.

class Steps {
  constructor({ timeline, step_s: step, seen, about }) {
    this.rows = timeline.rows;
    this.names = timeline.columns.map(column => column.name);
    this.seconds = this.names.indexOf("seconds");
    this.step = step;
    this.seen = seen;
    this.begin = about.from_s;
    this.end = Math.min(about.to_s, this.begin + step * this.rows.length);
  }

  timeOf(index) {
    return Math.min(this.begin + index * this.step, this.end);
  }

  // The steps that a range of time touches: the first, and the one after the last.
  within([from, to]) {
    const place = time => (time - this.begin) / this.step;
    const first = clamp(Math.floor(place(from) + 1e-6), 0, this.rows.length - 1);

    return [first, clamp(Math.ceil(place(to) - 1e-6), first + 1, this.rows.length)];
  }

  total(name, [first, end]) {
    const column = this.names.indexOf(name);
    const known = this.rows.slice(first, end).map(row => row[column]).filter(value => value !== null);

    return known.length ? sum(known) : null;
  }

  // By the time measured in each step, times the series' own weight if it has one.
  mean({ column, weight }, [first, end]) {
    let total = 0, seconds = 0;

    for (let i = first; i < Math.min(end, this.rows.length); i++) {
      const row = this.rows[i];
      const share = row[column] === null ? 0 : row[this.seconds] * (weight ? weight(row, i) : 1);

      total += row[column] * share;
      seconds += share;
    }
    return seconds > 0 ? total / seconds : null;
  }

  // Rows for a chart, with "group" steps to a point. The last point ends the last step.
  points(series, group) {
    const points = [];

    for (let i = 0; i < this.rows.length; i += group)
      points.push([this.timeOf(i), ...series.map(one => this.mean(one, [i, i + group]))]);
    return [...points, [this.end, ...points.at(-1).slice(1)]];
  }
}

function planCharts(steps) {
  const { names, rows } = steps;
  const known = column => rows.some(row => row[column] !== null);
  const left = new Set(names.keys());
  const at = name => names.indexOf(name);

  ["time_s", "seconds", "joules", "wakeups"].forEach(name => left.delete(at(name)));

  function take(pattern) {
    const columns = [...left].filter(column => pattern.test(names[column]));

    columns.forEach(column => left.delete(column));
    return columns.filter(known).map((column, i) => ({
      column, label: names[column].replace(pattern, ""), colour: SERIES_COLOURS[i % SERIES_COLOURS.length],
    }));
  }

  const relabel = (series, labels) =>
    series.map(one => ({ ...one, label: labels[names[one.column]] ?? one.label }));
  const busy = take(/^busy_percent$/).map(one => ({ ...one, label: "busy", colour: BUSY_COLOUR }));
  const achieved = take(/_achieved_percent$/), throttled = take(/_throttled_percent$/);
  const states = take(/_percent$/)
    .map((one, i, all) => ({ ...one, colour: idleColour(placeAmong(i, all.length)) }));
  const wakeups = relabel(take(/^wakeups_per_s$/), { wakeups_per_s: "all" });
  const meters = relabel(take(/_w$/), { power_w: "total" });
  const speeds = relabel(take(/_mhz$/), { busy_mhz: "while busy", average_mhz: "over all" });

  // The table has the app's as a count.
  for (const { column } of take(/^app_wakeups$/)) {
    const rate = names.push("app_wakeups_per_s") - 1;

    for (const row of rows)
      row[rate] = row[column] === null || row[at("wakeups_per_s")] === null ? null
        : row[at("wakeups_per_s")] * row[column] / (row[at("wakeups")] || 1);
    wakeups.push({ column: rate, label: "the app’s", colour: SERIES_COLOURS[1] });
  }
  for (const one of [...wakeups, ...busy, ...states])
    one.weight = (_, index) => steps.seen[index];
  for (const one of speeds.filter(({ column }) => names[column] === "busy_mhz"))
    one.weight = row => row[at("average_mhz")] / row[one.column] || 0;
  // A total of one meter would hide under it.
  if (meters.length === 2 && rows.every(row => row[meters[0].column] === row[meters[1].column]))
    meters.splice(0, 2, { ...meters[1], colour: meters[0].colour });

  return [
    { title: "Power", unit: "W", series: meters, height: 150 },
    { title: "Wake-ups", unit: "per second", series: wakeups, filled: true },
    { title: "CPU time", unit: "%", series: [...busy, ...states], stacked: true, top: 100 },
    { title: "Each CPU", unit: "% busy", isLoad: true, series: busy },
    { title: "Frequency", unit: "MHz", series: speeds },
    { title: "Achieved idle states", unit: "%", series: achieved, top: 100 },
    { title: "Temperature", unit: "°C", series: take(/_c$/), floats: true },
    { title: "Throttled", unit: "%", top: 100,
      series: throttled.filter(({ column }) => rows.some(row => row[column] > 0)) },
    ...[...left].filter(known).map(column => ({
      title: names[column], unit: "", series: [{ column, label: "", colour: SERIES_COLOURS[0] }],
    })),
  ].filter(chart => chart.series.length);
}
