// SPDX-License-Identifier: GPL-2.0-only
// Processes at the top, and below each its threads and what they called.

// In pixels.
const FRAME_HEIGHT = 19, NARROWEST_FRAME = 1.5, NARROWEST_LABEL = 28;

const WEIGHTS = [
  { title: "CPU time", hues: [5, 50], stacksFrom: "-collect hotspots" },
  { title: "Joules", hues: [85, 170], stacksFrom: "-collect hotspots" },
  { title: "Wake-ups", hues: [172, 218], stacksFrom: "-knob enable-stack-collection=true" },
];
const AMOUNTS = {
  seconds: seconds => `${brief(seconds)} s`,
  samples: count => counted(Math.round(count), "sample"),
  joules: joules => `an estimated ${brief(joules)} J`,
  wakeups: count => counted(count, "wake-up"),
};

// The heaviest come first, and each after its parent.
function growTree(list) {
  const nodes = [];

  for (const [place, total, name] of list) {
    const parent = nodes[place];
    const node = { name: parent ? name : "all", total, parent, children: [],
      depth: parent ? parent.depth + 1 : 0, start: parent ? parent.filled : 0 };

    node.filled = node.start;
    if (parent) {
      parent.filled += total;
      parent.children.push(node);
    }
    nodes.push(node);
  }
  return nodes;
}

function frameStyle({ name, parent }, [low, high]) {
  const hash = [...name].reduce((value, letter) => (value + letter.codePointAt(0)) * 389 % 1009, 7);

  return {
    "--hue": low + (high - low) * hash / 1009,
    "--saturation": !parent || name[0] === "(" ? "8%" : "68%",
  };
}

class FlameGraph {
  constructor(section, { flames, code_caveats: caveats }) {
    const choices = WEIGHTS.map((weight, i) => ({
      ...weight, ...flames[i], amount: AMOUNTS[flames[i].unit], nodes: growTree(flames[i].nodes),
    }));

    this.section = section;
    this.frames = make("div.frames");
    this.note = make("small");
    this.search = make("input", { type: "search", placeholder: "Find a name", ariaLabel: "Find a frame",
      oninput: () => this.draw() });
    section.append(make("div.card", {},
      make("div.tools", {}, chooser(choices, choices.find(choice => !choice.why) ?? choices[0], choice => {
        this.weight = choice;
        this.focus = choice.nodes[0];
        this.draw();
      }), this.search), this.frames, make("p", {}, this.note),
      listOf("ul.notes", caveats)));
    addEventListener("resize", () => this.draw());
  }

  matches(node) {
    return node.parent && node.name.toLowerCase().includes(this.search.value.toLowerCase());
  }

  // A match within another counts once.
  matchedWeight() {
    const covered = new Set();
    let weight = 0;

    for (const node of this.weight.nodes) {
      if (!covered.has(node.parent) && this.matches(node))
        weight += node.total;
      if (covered.has(node.parent) || this.matches(node))
        covered.add(node);
    }
    return weight;
  }

  describe(weight) {
    return `${this.weight.amount(weight)}, ${brief(100 * weight / this.weight.nodes[0].total)}% of all`;
  }

  pixels(node) {
    return this.width * node.total / this.focus.total;
  }

  frame(node) {
    const { focus } = this, above = node.depth < focus.depth;
    const isWide = this.pixels(node) >= NARROWEST_LABEL;
    const style = { ...frameStyle(node, this.weight.hues), top: `${node.depth * FRAME_HEIGHT}px`,
      left: above ? 0 : percentOf(node.start - focus.start, focus.total),
      width: above ? "100%" : percentOf(node.total, focus.total) };
    const onclick = event => {
      showTip(event, "");
      this.focus = node;
      this.draw();
    };

    return withTip(make(`button${above ? ".above" : ""}${this.matches(node) ? ".match" : ""}`,
      { style, onclick, ariaLabel: node.name, tabIndex: isWide ? 0 : -1 }, isWide && node.name),
    `${node.name}\n${this.describe(node.total)}`);
  }

  draw() {
    const { focus, weight, search } = this, shown = focus ? [focus] : [];

    this.width = this.section.clientWidth;
    for (const node of shown)
      shown.push(...node.children.filter(child => this.pixels(child) >= NARROWEST_FRAME));
    this.frames.style.height = `${shown.length && (shown.at(-1).depth + 1) * FRAME_HEIGHT}px`;
    for (let node = focus?.parent; node; node = node.parent)
      shown.unshift(node);
    this.frames.replaceChildren(...shown.map(node => this.frame(node)));
    this.frames.classList.toggle("searching", !!search.value);
    this.note.textContent = weight.why ? `${capitalized(weight.why)}.` : sentences(
      search.value ? `Matches have ${this.describe(this.matchedWeight())}.`
        : `In all, ${weight.amount(weight.nodes[0].total)}.`,
      !weight.has_stacks && `These are processes and threads; ${weight.stacksFrom} adds their stacks.`,
      "Click a frame to zoom in, and one above it to go back.",
      weight.omitted && `${counted(weight.omitted, "thinner frame")} did not fit this file; ` +
        "their weight is in the frames above them.");
  }
}
