// The timeline: a lane for each thread, task or fiber, with its phases and its throws, stashes and restores.
// A long run is shown a stretch at a time, so that the marks stay apart; the slider covers all of it.
'use strict';

const STRETCH = 120;
const MAX_LANES = 12;
const MARKS = new Map([
  ['throw', '▲'], ['rethrow', '▲'], ['stash', '◆'], ['restore', '◇'], ['terminate', '✕'], ['fiber-switch', '⇢'],
]);

/** It has a column for each stop. */
class Timeline {
  constructor(element, stops, go) {
    Object.assign(this, {element, stops, go});
  }

  /** The stops have changed. */
  reset() {
    const {length} = this.stops.positions;
    this.stretch = Math.ceil(length / Math.ceil(length / STRETCH));
    this.start = null;
  }

  show(position) {
    const ordinal = this.stops.ordinal(position);
    const start = ordinal - ordinal % this.stretch;
    if (start !== this.start) {
      this.start = start;
      this.shown = this.stops.positions.slice(start, start + this.stretch);
      this.draw();
    }
    this.place(this.cursor, ordinal - start);
  }

  place(element, column, width = 1) {
    element.style.left = `${100 * column / this.stretch}%`;
    element.style.width = `${100 * width / this.stretch}%`;
    return element;
  }

  draw() {
    const {stops, shown} = this;
    const lanes = stops.sides.flatMap(side => this.lanes(side));
    this.cursor = el('div.cursor');
    const field = el('div.field', ...lanes.map(lane => lane.element), this.cursor);
    if (shown.includes(stops.divergence)) {
      field.append(having(this.place(el('div.divergence'), shown.indexOf(stops.divergence)), {title: 'The runs part here'}));
    }
    field.onclick = ({clientX}) => {
      const {left, width} = field.getBoundingClientRect();
      this.go(shown[Math.floor(this.stretch * (clientX - left) / width)]);
    };
    const legend = ['search', 'cleanup', 'handler'].map(phase => el('span', el(`i.span.${phase}`), phase));
    if (stops.positions.length > this.stretch) {
      const [first, last] = [shown[0], shown.at(-1)].map(position => Math.min(stops.sides[0].run.events, stops.stepAt(position).number));
      legend.unshift(el('b', `steps ${first}–${last}`));
    }
    this.element.replaceChildren(el('div.names', ...lanes.map(lane => el('div', lane.name))), field, el('div.legend', ...legend));
  }

  /** The number of lanes never changes. Of too many tracks, those of this stretch come first, and share the last. */
  lanes(side) {
    const {run} = side;
    const room = Math.min(run.tracks.length, MAX_LANES / this.stops.sides.length);
    const columns = this.shown.map((position, column) =>
      ({column, step: this.stops.stepAt(position, side), waits: this.stops.waits(side, position)}));
    const active = new Set(columns.map(({step}) => step.track));
    const tracks = [...new Set([...active, ...run.tracks])].slice(0, Math.max(room, active.size)).sort((a, b) => a - b);
    return tracks.slice(0, room).map((track, lane) => {
      const shared = lane === room - 1 && tracks.length > room;
      const own = columns.filter(({step}) => shared ? step.track >= track : step.track === track);
      const marks = own.filter(({step, waits}) => MARKS.has(step.kind) && !waits)
        .map(({step, column}) => this.place(el('b.mark', MARKS.get(step.kind)), column));
      return {name: `${side.name} ${shared ? 'others' : run.trackNames[track]}`.trim(), element: el('div.lane', ...this.spans(own), ...marks)};
    });
  }

  spans(columns) {
    const spans = [];
    for (const {column, step: {phase}} of columns) {
      const last = spans.at(-1);
      if (last?.to === column && last.phase === phase) last.to++;
      else spans.push({phase, from: column, to: column + 1});
    }
    return spans.map(({phase, from, to}) => having(this.place(el(`i.span.${phase}`), from, to - from), {title: PHASES.get(phase)}));
  }
}
