// Charts are drawn at the width that they have, so that their labels keep their size.

const CHART = { height: 210, left: 56, right: 16, top: 22, bottom: 24, widest: 1100, margins: 66 };

function chartWidth() {
  return Math.min(findAll("main")[0].clientWidth - CHART.margins, CHART.widest);
}

/** @param {string} tag @param {Attributes} attributes @param {Child[]} children */
function shape(tag, attributes, ...children) {
  return furnish(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

class Chart {
  /** @param {string} label */
  constructor(label) {
    this.width = chartWidth();
    this.node = shape("svg",
      { class: "chart", width: this.width, height: CHART.height, role: "img", "aria-label": label });
  }

  /** @param {number} fraction of the way across */
  x(fraction) {
    return CHART.left + fraction * (this.width - CHART.left - CHART.right);
  }

  /** @param {number} fraction of the way up */
  y(fraction) {
    return CHART.height - CHART.bottom - fraction * (CHART.height - CHART.top - CHART.bottom);
  }

  /** @param {string} tag @param {Attributes} attributes */
  add(tag, attributes, title = "") {
    this.node.append(shape(tag, attributes, title && shape("title", {}, title)));
  }

  /** @param {number} x @param {number} y @param {string} anchor @param {string} text */
  label(x, y, anchor, text) {
    this.node.append(shape("text", { x, y, "text-anchor": anchor }, text));
  }

  /**
   * A box, in fractions of the chart.
   * @param {[left: number, bottom: number, width: number, height: number]} box
   * @param {Attributes} attributes @param {string} title
   */
  box([left, bottom, width, height], attributes, title) {
    const [x, y] = [this.x(left), this.y(bottom + height)];
    this.add("rect", { x, y, width: this.x(left + width) - x, height: this.y(bottom) - y, ...attributes }, title);
  }

  /** @param {(fraction: number) => string} text for each of three levels */
  grid(text) {
    for (const level of [0, 0.5, 1]) {
      this.add("path", { class: "grid", d: `M${this.x(0)} ${this.y(level)}H${this.x(1)}` });
      this.label(this.x(0) - 6, this.y(level) + 4, "end", text(level));
    }
  }

  /** @param {string} title @param {string} first @param {string} last */
  captions(title, first, last) {
    this.label(this.x(0), this.y(1) - 8, "start", title);
    this.label(this.x(0), this.y(0) + 17, "start", first);
    this.label(this.x(1), this.y(0) + 17, "end", last);
  }
}
