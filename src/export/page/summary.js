// SPDX-License-Identifier: GPL-2.0-only

function figureCard(title, value, unit, detail, whyNot) {
  if (value === null && !whyNot)
    return null;
  return make("div.card.figure", {}, make("h3", {}, title), value === null
    ? [make("span.unknown", {}, "unavailable"), make("p", {}, whyNot)]
    : [make("b", {}, brief(value)), make("span.muted", {}, ` ${unit}`), make("p", {}, detail)]);
}

function figureCards(figure, about) {
  const paused = figure.elapsed_s - figure.duration_s >= 0.001;
  const speed = figure.busy_mhz !== null ? `${fixed(figure.busy_mhz)} MHz while busy`
    : figure.requested_mhz !== null ? `${fixed(figure.requested_mhz)} MHz requested` : "";

  return [
    figureCard("Measured", figure.duration_s, "s", paused && `of ${brief(figure.elapsed_s)} s`),
    figureCard("Power", figure.average_w, "W", `${brief(figure.energy_j)} J in all`, about.no_energy),
    figureCard("Wake-ups", figure.wakeups_per_s, "/s", `${fixed(figure.wakeups)} in all`,
      about.no_wakeups),
    figureCard("CPUs busy", figure.busy_percent, "%", speed, about.no_idle),
    figureCard("App’s energy", figure.app_energy_j, "J",
      `an estimate, from ${brief(figure.app_energy_low_j)} to ${brief(figure.app_energy_high_j)}`),
    figureCard("App’s wake-ups", figure.app_wakeups_per_s, "/s", `${fixed(figure.app_wakeups)} in all`),
    figureCard("App’s CPU time", figure.app_cpu_s, "s",
      figure.app_exit !== null && `exit status ${figure.app_exit}`),
  ];
}

function describeRun(figure, about) {
  const start = new Date(1000 * figure.start_epoch_s).toJSON();

  return [
    about.host, about.cpus && counted(about.cpus, "CPU"),
    about.kernel && `Linux ${about.kernel} ${about.machine ?? ""}`,
    about.imported ? "imported" : about.types && `-collect ${about.types}`,
    figure.start_epoch_s && start && `${start.slice(0, 19).replace("T", " ")} UTC`,
    about.to_s - about.from_s < about.whole_s &&
      `only ${brief(about.from_s)} to ${brief(about.to_s)} s of ${brief(about.whole_s)} s`,
  ].filter(part => part).join(" · ");
}

function describeCost(figure, about) {
  const cost = figure.self_cpu_s === null ? ""
    : ` The profiler itself took ${brief(figure.self_cpu_s)} s of CPU time and ` +
      `${counted(figure.self_wakeups, "wake-up")}.`;

  return `${counted(figure.lost_records, "record")} lost.${cost} Exported by ${about.program}.`;
}

function showSummary(section, data) {
  const { about } = data;
  const figure = Object.fromEntries(data.table.summary.rows);

  document.title = `${about.app ?? about.result} – powerprof`;
  section.append(make("div", {},
    make("h1", {}, about.app ?? about.result, about.app && make("span.muted", {}, ` · ${about.result}`)),
    remark(describeRun(figure, about)),
    make("div.figures", {}, figureCards(figure, about)),
    make("small", {}, describeCost(figure, about)),
    listOf("ul.caveats", data.caveats)));
}

function findingCard({ severity, finding, evidence, remedy, command }) {
  return make(`article.card.finding.${severity}`, {},
    make("h3", {}, make("span", {}, severity), finding), remark(evidence), make("p", {}, remedy),
    command && make("p", {}, make("code", {}, command)));
}

function showAdvice(section, { table: { advice } }) {
  const SHOWN_AT_FIRST = 4;
  const cards = recordsOf(advice).map(findingCard);
  const later = cards.splice(SHOWN_AT_FIRST);
  const onclick = () => {
    more.previousSibling.append(...later);
    more.remove();
  };
  const more = make("p.buttons", {}, make("button", { onclick }, `Show ${fixed(later.length)} more`));

  section.append(make("div", {}, make("div.panels", {}, cards), later.length && more,
    remark(advice.omitted && `${counted(advice.omitted, "lesser finding")} did not fit this file.`),
    make("p", {}, make(cards.length ? "small" : "span.muted", {}, advice.note))));
}
