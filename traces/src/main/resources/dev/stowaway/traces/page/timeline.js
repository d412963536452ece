// The timeline: a lane for each thread or task, with its phases and its throws, stashes and restores. A long
// run is shown a stretch at a time, so that the marks stay apart; the slider covers all of it.
'use strict';

const STRETCH = 120;
const MARKS = new Map([['throw', '▲'], ['rethrow', '▲'], ['stash', '◆'], ['restore', '◇'], ['terminate', '✕']]);

class Timeline {
  /** Each track has a run, a side, and for each position an index into the run's steps. */
  constructor(element, tracks, divergence, go) {
    Object.assign(this, {element, tracks, divergence, go});
    this.length = tracks[0].indexes.length;
    this.stretch = Math.ceil(this.length / Math.ceil(this.length / STRETCH));
  }

  show(position) {
    const start = position - position % this.stretch;
    if (start !== this.start) {
      this.start = start;
      this.end = Math.min(this.length, start + this.stretch);
      this.draw();
    }
    this.place(this.cursor, position, position + 1);
  }

  place(element, from, to) {
    element.style.left = `${100 * (from - this.start) / this.stretch}%`;
    element.style.width = `${100 * (to - from) / this.stretch}%`;
    return element;
  }

  draw() {
    const lanes = this.tracks.flatMap(track => this.lanes(track));
    this.cursor = el('div.cursor');
    const field = el('div.field', ...lanes.map(lane => lane.element), this.cursor);
    if (this.divergence >= this.start && this.divergence < this.end) {
      field.append(having(this.place(el('div.divergence'), this.divergence, this.divergence + 1), {title: 'The runs part here'}));
    }
    field.onclick = ({clientX}) => {
      const {left, width} = field.getBoundingClientRect();
      this.go(this.start + Math.floor(this.stretch * (clientX - left) / width));
    };
    const legend = ['search', 'cleanup', 'handler'].map(phase => el('span', el(`i.span.${phase}`), phase));
    if (this.length > this.stretch) {
      const [{run, indexes}] = this.tracks;
      const [first, last] = [this.start, this.end - 1].map(position => Math.min(run.events, run.steps[indexes[position]].number));
      legend.unshift(el('b', `steps ${first}–${last}`));
    }
    this.element.replaceChildren(el('div.names', ...lanes.map(lane => el('div', lane.name))), field, el('div.legend', ...legend));
  }

  /** The number of lanes never changes. Threads that are too many for them share the last. */
  lanes({run, side, indexes}) {
    const room = Math.min(run.tracks.length, this.tracks.length > 1 ? 3 : 4);
    const stepAt = position => run.steps[indexes[position]];
    const positions = Array.from({length: this.end - this.start}, (_, offset) => this.start + offset);
    const active = [...new Set(positions.map(position => stepAt(position).track))];
    const threads = [...new Set([...active, ...run.tracks])].slice(0, Math.max(room, active.length)).sort((a, b) => a - b);
    return threads.slice(0, room).map((thread, lane) => {
      const shared = lane === room - 1 && threads.length > room;
      const own = positions.filter(p => shared ? stepAt(p).track >= thread : stepAt(p).track === thread);
      const marks = own.filter(p => MARKS.has(stepAt(p).kind) && indexes[p] !== indexes[p - 1])
        .map(p => this.place(el('b.mark', MARKS.get(stepAt(p).kind)), p, p + 1));
      return {name: `${side} ${shared ? 'others' : run.trackNames[thread]}`, element: el('div.lane', ...this.spans(own, stepAt), ...marks)};
    });
  }

  spans(positions, stepAt) {
    const spans = [];
    for (const position of positions) {
      const {phase} = stepAt(position);
      const last = spans.at(-1);
      if (last?.to === position && last.phase === phase) last.to++;
      else spans.push({phase, from: position, to: position + 1});
    }
    return spans.map(({phase, from, to}) => having(this.place(el(`i.span.${phase}`), from, to), {title: PHASES.get(phase)}));
  }
}
