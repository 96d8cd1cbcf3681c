// SPDX-License-Identifier: GPL-2.0-only
// The charts on one time axis: zooming, the phases, and the figures of what is in view.

const PIXELS_PER_POINT = 4;
const FEWEST_STEPS = 4;

class Timeline {
  constructor(section, data) {
    this.steps = new Steps(data);
    this.whole = data.about.whole_s;
    this.phases = recordsOf(data.marks);
    this.pauses = this.findPauses();
    this.charts = planCharts(this.steps).filter(plan => !plan.isLoad || data.load.rows.length)
      .map(plan => plan.isLoad ? new LoadChart(plan, this, data.load) : new Chart(plan, this));
    if (!this.charts.length) {
      section.append(remark("Nothing in this result was measured over time."));
      return;
    }
    this.selection = make("div.selection");
    this.cursor = make("div.cursor", { hidden: true });
    this.strip = make("div.phases", { hidden: !this.phases.length,
      style: { margin: `0 ${PLOT_RIGHT}px 0 ${PLOT_LEFT}px` } });
    this.area = make("div.charts", {}, this.strip, this.charts.map(chart => chart.node), this.cursor);
    section.append(make("div.card", {}, make("div.tools", {}, this.selection, this.makeButtons()),
      this.area, make("p", {}, make("small", {}, this.explain(data)))));
    this.listen();
    this.reset();
  }

  findPauses() {
    const { steps } = this, pauses = [];

    steps.rows.forEach((row, i) => {
      if (row[steps.seconds] === 0 && steps.rows[i - 1]?.[steps.seconds] === 0)
        pauses.at(-1)[1] = steps.timeOf(i + 1);
      else if (row[steps.seconds] === 0)
        pauses.push([steps.timeOf(i), steps.timeOf(i + 1)]);
    });
    return pauses;
  }

  explain({ timeline, marks }) {
    const { step } = this.steps;

    return sentences(
      "Drag or Ctrl+scroll to zoom, Shift+drag to pan, double-click to see all.",
      "Legends give the mean in view, or at the pointer.",
      `This file has steps of ${step < 1 ? `${+(1000 * step).toFixed(3)} ms` : `${step} s`};`,
      "an export with -time-filter can have finer ones.",
      this.pauses.length && "Grey is paused.",
      timeline.omitted_columns && `${fixed(timeline.omitted_columns)} more series did not fit.`,
      timeline.omitted && `${counted(timeline.omitted, "later step")} did not fit.`,
      marks.omitted && `${counted(marks.omitted, "later mark")} did not fit.`);
  }

  makeButtons() {
    const button = (sign, ariaLabel, onclick) =>
      make("button", { ariaLabel, title: ariaLabel, onclick }, sign);

    return make("div.buttons", {},
      button("←", "Earlier", () => this.pan(-0.5)), button("→", "Later", () => this.pan(0.5)),
      button("−", "Zoom out", () => this.zoom(2)), button("+", "Zoom in", () => this.zoom(0.5)),
      button("All", "Show all", () => this.reset()));
  }

  listen() {
    const redraw = () => this.show(this.range);

    this.area.onpointermove = event => event.buttons ? this.point(null) : this.point(this.timeAt(event));
    this.area.onpointerleave = () => this.point(null);
    this.area.addEventListener("wheel", event => {
      if (!event.ctrlKey)
        return;
      event.preventDefault();
      this.zoom(2 ** clamp(event.deltaY / 100, -1, 1), this.timeAt(event));
    }, { passive: false });
    // dygraphs tells of a zoom, but not of a pan.
    document.addEventListener("mouseup", () => {
      const panned = this.charts.find(chart => chart.graph.xAxisRange()[0] !== this.range[0]);

      if (panned)
        setTimeout(() => this.show(panned.graph.xAxisRange()));
    });
    addEventListener("resize", redraw);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
  }

  timeAt(event) {
    const time = this.charts[0].graph.toDataXCoord(event.clientX - this.area.getBoundingClientRect().left);

    return time >= this.range[0] && time < this.range[1] ? time : null;
  }

  groupAt(time) {
    const first = Math.floor(this.steps.within([time, time])[0] / this.group) * this.group;

    return [first, first + this.group];
  }

  reset() {
    this.show([this.steps.begin, this.steps.end]);
  }

  zoom(factor, around) {
    const fixedPoint = around ?? sum(this.range) / 2;

    this.show(this.range.map(time => fixedPoint + (time - fixedPoint) * factor));
  }

  pan(screens) {
    this.show(this.range.map(time => time + screens * (this.range[1] - this.range[0])));
  }

  // On whole steps, so that its figures are those of a -time-filter.
  show([from, to]) {
    const { steps } = this, all = steps.rows.length;
    const count = Math.min(Math.max(Math.round((to - from) / steps.step), FEWEST_STEPS), all);
    const first = clamp(Math.round(((from + to) / 2 - steps.begin) / steps.step - count / 2), 0, all - count);

    this.indices = to - from >= steps.end - steps.begin ? [0, all] : [first, first + count];
    this.range = this.indices.map(index => steps.timeOf(index));
    this.group = Math.ceil(count * PIXELS_PER_POINT / Math.max(this.area.clientWidth, 200));
    this.charts.forEach(chart => chart.draw(this.range, this.group));
    this.drawPhases();
    this.describeRange();
    this.point(null);
  }

  drawPhases() {
    const [from, to] = this.range;

    this.strip.replaceChildren(...this.phases.filter(phase => phase.to_s > from && phase.from_s < to)
      .map(phase => {
        const left = Math.max(phase.from_s, from), right = Math.min(phase.to_s, to);

        return make("button", {
          title: phase.label, onclick: () => this.show([phase.from_s, phase.to_s]),
          style: { left: percentOf(left - from, to - from), width: percentOf(right - left, to - from) },
        }, phase.label);
      }));
  }

  describeRange() {
    const total = name => this.steps.total(name, this.indices);
    const part = (value, text, unit) => value !== null && make("span", {}, make("b", {}, text), unit);
    const ends = this.range.map(time => time < this.whole ? +time.toFixed(9) : "");

    this.selection.replaceChildren(...[
      part(total("seconds"), brief(total("seconds")), " s"),
      part(total("joules"), brief(total("joules")), " J"),
      part(total("wakeups"), fixed(total("wakeups")), " wake-ups"),
      this.range[1] - this.range[0] < this.whole && make("code", {}, `-time-filter ${ends.join(":")}`),
    ].filter(node => node));
  }

  point(time) {
    this.cursor.hidden = time === null;
    if (time !== null) {
      const decimals = clamp(1 - Math.floor(Math.log10(this.steps.step * this.group)), 0, 6);

      this.cursor.style.left = `${this.charts[0].graph.toDomXCoord(time)}px`;
      this.cursor.dataset.time = `${fixed(time, decimals)} s`;
    }
    this.charts.forEach(chart => chart.read(time === null ? this.indices : this.groupAt(time)));
  }
}
