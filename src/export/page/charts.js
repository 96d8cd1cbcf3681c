// SPDX-License-Identifier: GPL-2.0-only
// One chart of the timeline. dygraphs draws it, and is never told a name.

const AXIS_WIDTH = 44;
// Where dygraphs puts its plot area within that.
const PLOT_LEFT = AXIS_WIDTH + 6, PLOT_RIGHT = 14;

function axisNumber(number) {
  const thousands = Math.abs(number) >= 1e4;

  return `${+(thousands ? number / 1e3 : number).toPrecision(4)}${thousands ? "k" : ""}`;
}

class Chart {
  constructor(plan, timeline) {
    Object.assign(this, plan, { timeline, steps: timeline.steps });
    this.plot = make("div.plot", { style: { height: `${plan.height ?? 110}px` }, role: "img",
      ariaLabel: `${plan.title} over time` });
    this.legend = make("div.legend");
    this.node = make("div.chart", {},
      make("header", {}, make("h3", {}, plan.title, " ", make("small", {}, plan.unit)), this.legend),
      this.plot);
    this.fillLegend();
  }

  fillLegend() {
    this.values = this.series.map(() => make("b"));
    this.legend.append(...this.series.map((one, i) => make(this.stacked ? "span" : "button",
      this.stacked ? {} : { ariaPressed: this.visibleAtFirst(i),
        onclick: event => this.toggle(i, event.currentTarget) },
      swatch(one.colour), one.label, this.values[i])));
  }

  // No more lines than there are colours.
  visibleAtFirst(index) {
    return this.stacked || index < SERIES_COLOURS.length;
  }

  toggle(index, button) {
    const visible = !this.graph.visibility()[index];

    button.setAttribute("aria-pressed", visible);
    this.graph.setVisibility(index, visible);
  }

  // dygraphs stacks the last series lowest.
  get drawn() {
    return this.stacked ? [...this.series].reverse() : this.series;
  }

  options() {
    const { mousedown, willDestroyContextMyself } = Dygraph.defaultInteractionModel;

    return {
      labels: ["time", ...this.series.map((_, i) => `s${i}`)],
      visibility: this.series.map((_, i) => this.visibleAtFirst(i)),
      colors: this.drawn.map(one => one.colour),
      // Without its touch handlers, a finger still scrolls the page.
      interactionModel: { mousedown, willDestroyContextMyself, dblclick: () => this.timeline.reset() },
      zoomCallback: (from, to) => this.timeline.show([from, to]),
      underlayCallback: (context, area, graph) => this.underlay(context, area, graph),
      legend: "never", highlightCircleSize: 0, rightGap: PLOT_RIGHT, panEdgeFraction: 1e-9,
      stepPlot: true, strokeWidth: this.stacked ? 0 : 1.5, includeZero: !this.floats,
      stackedGraph: !!this.stacked, stackedGraphNaNFill: "none",
      fillGraph: !!(this.stacked || this.filled), fillAlpha: this.stacked ? 1 : 0.14,
      axisLabelFontSize: 11,
      axes: {
        x: { drawGrid: false, pixelsPerLabel: 60, axisLabelFormatter: time => `${+time.toFixed(6)} s` },
        y: { axisLabelWidth: AXIS_WIDTH, pixelsPerLabel: 22, axisLabelFormatter: axisNumber },
      },
    };
  }

  underlay(context, area, graph) {
    context.save();
    context.fillStyle = themed("--faint");
    for (const [from, to] of this.timeline.pauses)
      context.fillRect(graph.toDomXCoord(from), area.y, graph.toDomXCoord(to) - graph.toDomXCoord(from),
        area.h);
    context.fillStyle = themed("--line");
    for (const mark of this.timeline.phases.slice(1))
      context.fillRect(Math.round(graph.toDomXCoord(mark.from_s)), area.y, 1, area.h);
    context.restore();
  }

  points(group) {
    const points = this.steps.points(this.drawn, group);

    // dygraphs would fill a stack across what is unknown.
    return this.stacked ? points.map(point => point.map(value => value ?? 0)) : points;
  }

  draw(range, group) {
    const changes = {
      dateWindow: range, gridLineColor: themed("--line"), axisLineColor: themed("--line"),
      valueRange: this.top ? [0, this.top * 1.001] : null,
    };

    if (!this.graph) {
      this.graph = new Dygraph(this.plot, this.points(group), { ...this.options(), ...changes });
    } else {
      this.graph.resize();
      this.graph.updateOptions(group === this.group ? changes : { ...changes, file: this.points(group) });
    }
    this.group = group;
  }

  read(indices) {
    this.series.forEach((one, i) => this.values[i].textContent = brief(this.steps.mean(one, indices)));
  }
}

// A row of shades for each CPU, drawn under an empty chart so that it zooms like the others.
class LoadChart extends Chart {
  constructor(plan, timeline, load) {
    super({ ...plan, height: clamp(14 * load.rows.length, 28, 256) + 18 }, timeline);
    this.load = load;
    this.busy = load.rows.map(([, shades]) => Array.from(shades, shade =>
      shade === " " ? null : (load.shades.indexOf(shade) / (load.shades.length - 1)) ** 2));
    this.plot.onpointermove = event => showTip(event, this.describe(event));
    this.plot.onpointerleave = event => showTip(event, "");
  }

  fillLegend() {
    this.legend.append(...[0, 5, 25, 50, 100].map(percent =>
      make("span", {}, swatch(LoadChart.colour(percent / 100)), `${percent}`)));
  }

  static colour(busy) {
    const strength = Math.sqrt(busy);

    return `hsla(${40 - 26 * strength}, 88%, 54%, ${0.07 + 0.93 * strength})`;
  }

  mean(row, [first, end]) {
    const known = this.busy[row].slice(first, end).filter(busy => busy !== null);

    return known.length ? sum(known) / known.length : null;
  }

  describe(event) {
    const [x, y] = this.graph.toDataCoords(...this.graph.eventToDomCoords(event));
    const row = this.busy.length - 1 - Math.floor(y), size = this.load.cpus_per_row;

    if (!this.busy[row] || x < this.timeline.range[0] || x > this.timeline.range[1])
      return "";
    const [cpu] = this.load.rows[row], busy = this.mean(row, this.timeline.groupAt(x));

    return `${size > 1 ? `CPUs ${cpu} to ${cpu + size - 1}` : `CPU ${cpu}`}: ` +
      (busy === null ? "not recorded" : `about ${fixed(100 * busy, busy < 0.1 ? 1 : 0)}% busy`);
  }

  options() {
    const options = super.options(), { rows } = this.load;
    const every = 2 ** Math.max(Math.ceil(Math.log2(rows.length / 16)), 0);

    options.axes.y = { axisLabelWidth: AXIS_WIDTH, drawGrid: false, ticker: () => rows
      .map(([cpu], i) => ({ v: rows.length - i - 0.5, label: `${cpu}` })).filter((_, i) => i % every === 0) };
    return options;
  }

  points() {
    return [[this.steps.begin, null], [this.steps.end, null]];
  }

  draw(range, group) {
    this.top = this.busy.length;
    this.cells = group;
    super.draw(range, group);
  }

  underlay(context, area, graph) {
    const [first, end] = this.steps.within(graph.xAxisRange()), group = this.cells;
    const height = area.h / this.busy.length, gap = height > 6 ? 1 : 0;
    const xOf = index => Math.round(graph.toDomXCoord(this.steps.timeOf(index)));
    const yOf = row => Math.round(area.y + row * height);

    super.underlay(context, area, graph);
    context.save();
    for (let i = first - first % group; i < end; i += group) {
      const left = xOf(i), width = xOf(i + group) - left;

      for (let row = 0; row < this.busy.length; row++) {
        const busy = this.mean(row, [i, i + group]);

        context.fillStyle = busy === null ? "transparent" : LoadChart.colour(busy);
        context.fillRect(left, yOf(row), width, Math.max(yOf(row + 1) - yOf(row) - gap, 1));
      }
    }
    context.restore();
  }

  read() {}
}
