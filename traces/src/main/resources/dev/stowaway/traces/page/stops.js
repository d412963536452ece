// The positions at which the reader stops. With one run a position is a step; with two it is a pair
// of steps. The level of detail and a followed exception decide which are passed over.
'use strict';

/** Each level shows the kinds of step of those before it too. */
const DETAILS = ['exceptions', 'records', 'slots'];
const DETAIL_OF_KIND = new Map([['stash', 1], ['restore', 1], ['slot-test', 2]]);
const SIDES = ['A', 'B'];

class Stops {
  constructor(runs, comparison) {
    this.sides = comparison
      ? [comparison.a, comparison.b].map((indexes, side) => ({run: runs[side], name: SIDES[side], indexes}))
      : [{run: runs[0], name: '', indexes: [...runs[0].steps.keys()]}];
    this.last = this.sides[0].indexes.length - 1;
    this.divergence = comparison?.divergence?.position ?? -1;
  }

  /** `detail` is an index of DETAILS. */
  choose(detail, followed) {
    this.detail = detail;
    const [{run}] = this.sides;
    this.positions = this.where((step, position) => followed
      ? this.shows(step) && run.exceptions[step.exception] === followed
      : this.shows(step) || position === this.divergence);
    if (this.positions.length === 0) this.positions = [0];
  }

  shows(step) {
    return (DETAIL_OF_KIND.get(step.kind) ?? 0) <= this.detail;
  }

  /** The positions at which some run takes a step that passes a test. */
  where(test) {
    return [...this.sides[0].indexes.keys()].filter(position =>
      this.sides.some(side => !this.waits(side, position) && test(this.stepAt(position, side), position)));
  }

  stepAt(position, {run, indexes} = this.sides[0]) {
    return run.steps[indexes[position]];
  }

  waits({indexes}, position) {
    return indexes[position] === indexes[position - 1];
  }

  /** The index of a run's last step up to an index that this level of detail shows. */
  shownUpTo({steps}, index) {
    let shown = index;
    while (shown > 0 && !this.shows(steps[shown])) shown--;
    return shown;
  }

  /** The number of the stop at a position, or else of the last before it. */
  ordinal(position) {
    return Math.max(0, this.positions.findLastIndex(each => each <= position));
  }

  /** The step's number in one run, or 'end'. */
  nameAt(position, side) {
    const step = this.stepAt(position, side);
    return step.kind === 'end' ? 'end' : String(step.number);
  }

  /** The first position at which each run has reached a step. One that the page lacks gives the nearest. */
  find(names) {
    const reached = (name, step) => step.kind === 'end' || (name !== 'end' && !(step.number < Number(name)));
    const found = this.sides[0].indexes.findIndex((_, position) =>
      this.sides.every((side, index) => reached(names[index], this.stepAt(position, side))));
    return found < 0 ? this.last : found;
  }
}
