// Draws arrows between elements that have been laid out, and lets values fly to their new places.
'use strict';

function svg(tag, attributes) {
  const element = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

class Arrows {
  constructor() {
    this.arrows = [];
    this.flights = [];
  }

  /** The style is 'code', 'record', 'exception' or 'data', and perhaps 'moved' or 'gone'. */
  add(from, to, style) {
    this.arrows.push({from, to, style});
  }

  /** Notes that the value in one element has come from another. */
  fly(from, to) {
    this.flights.push({from, to});
  }

  drawOn(sheet) {
    const origin = sheet.getBoundingClientRect();
    const box = element => {
      const {left, right, top, height} = element.getBoundingClientRect();
      return {left: left - origin.left, right: right - origin.left, y: top - origin.top + height / 2, height};
    };
    const layer = svg('svg', {class: 'arrows', 'aria-hidden': 'true'});
    layer.append(...this.arrows.filter(({to}) => to.checkVisibility()).map(({from, to, style}) => Arrows.shape(box(from), box(to), style)));
    sheet.append(layer);
  }

  static shape(from, to, style) {
    const HEAD = 7;
    const forwards = to.left >= from.right;
    const backwards = to.right <= from.left;
    const start = backwards ? from.left : from.right;
    const tip = forwards ? to.left - 1 : to.right + 1;
    const base = forwards ? tip - HEAD : tip + HEAD;
    const y = Math.abs(from.y - to.y) < to.height / 2 ? from.y : to.y;
    const middle = (start + base) / 2;
    // Between elements in one column, the arrow goes round by the right.
    const line = forwards || backwards ? `C${middle} ${from.y} ${middle} ${y} ${base} ${y}` : `H${base + 3} V${y} H${base}`;
    const group = svg('g', {class: style});
    group.append(
      svg('path', {d: `M${start} ${from.y} ${line}`}),
      svg('polygon', {points: `${tip},${y} ${base},${y - 4} ${base},${y + 4}`}));
    return group;
  }

  animate() {
    if (matchMedia('(prefers-reduced-motion: reduce)').matches) return;
    const offsets = this.flights.map(({from, to}) => {
      const [a, b] = [from.getBoundingClientRect(), to.getBoundingClientRect()];
      return `translate(${a.left - b.left}px, ${a.top - b.top}px)`;
    });
    this.flights.forEach(({to}, index) => to.animate(
      [{transform: offsets[index], zIndex: 3}, {transform: 'none', zIndex: 3}],
      {duration: 700, delay: 120, easing: 'cubic-bezier(.5, 0, .2, 1)', fill: 'backwards'}));
  }
}
