// SPDX-License-Identifier: GPL-2.0-only
// What the sections share. Names reach the page only as text nodes, never as markup.

const SERIES_COLOURS = ["#2f7de1", "#e8822e", "#2aa876", "#c256b8", "#d9484f", "#8a72e0", "#1fa7bd",
  "#b59a1c"];
const BUSY_COLOUR = "#ee8a36";
const NEUTRAL_COLOUR = "#8b95a3";

function make(kind, properties = {}, ...children) {
  const [tag, ...classes] = kind.split(".");
  const node = document.createElement(tag);
  const { style = {}, ...rest } = properties;

  node.classList.add(...classes);
  Object.entries(style).forEach(([name, value]) => node.style.setProperty(name, value));
  Object.assign(node, rest).append(...children.flat().filter(child => child));
  return node;
}

const remark = text => text && make("p.muted", {}, text);
const swatch = colour => make("i", { style: { background: colour } });
const sum = numbers => numbers.reduce((total, number) => total + number, 0);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const percentOf = (part, whole) => `${100 * part / whole}%`;
const sentences = (...texts) => texts.filter(text => text).join(" ");
const capitalized = text => text[0].toUpperCase() + text.slice(1);
const themed = name => getComputedStyle(document.body).getPropertyValue(name).trim();

const numberFormats = [];

function fixed(number, decimals = 0) {
  numberFormats[decimals] ??= new Intl.NumberFormat("en-US",
    { minimumFractionDigits: decimals, maximumFractionDigits: decimals });
  return number === null ? "–" : numberFormats[decimals].format(number);
}

// With three significant digits or more.
function brief(number) {
  return fixed(number, number ? clamp(2 - Math.floor(Math.log10(Math.abs(number))), 0, 6) : 0);
}

const counted = (count, thing) => `${fixed(count)} ${thing}${count === 1 ? "" : "s"}`;

function listOf(kind, { texts, omitted }) {
  return texts.length && make(kind, {}, texts.map(text => make("li", {}, text)),
    omitted && make("li", {}, `And ${fixed(omitted)} more.`));
}

function recordsOf(table) {
  return table.rows.map(row => Object.fromEntries(table.columns.map(({ name }, i) => [name, row[i]])));
}

// From 0, the shallowest, to 1. It is dark enough for white text from the middle on.
const idleColour = depth => `hsl(${188 + 42 * depth}, 62%, ${74 - 32 * depth}%)`;
const placeAmong = (index, count) => count > 1 ? index / (count - 1) : 0.5;

function showTip(event, text) {
  const tip = document.getElementById("tip");

  tip.hidden = !text;
  tip.textContent = text;
  tip.style.left = "0";
  tip.style.left = `${clamp(event.clientX + 12, 0, innerWidth - tip.offsetWidth - 20)}px`;
  tip.style.top = `${Math.min(event.clientY + 18, innerHeight - tip.offsetHeight - 4)}px`;
}

function withTip(node, text) {
  node.onpointermove = node.onpointerdown = event => showTip(event, text);
  node.onpointerleave = event => showTip(event, "");
  return node;
}

// A row of buttons of which one is pressed.
function chooser(choices, first, choose) {
  const buttons = choices.map(choice => make("button", { onclick: () => press(choice) }, choice.title));

  function press(chosen) {
    buttons.forEach((button, i) => button.setAttribute("aria-pressed", choices[i] === chosen));
    choose(chosen);
  }

  press(first);
  return make("div.buttons", {}, buttons);
}
