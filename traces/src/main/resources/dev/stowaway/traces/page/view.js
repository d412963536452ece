// The panels of one run. A page has one of these, or two side by side.
'use strict';

const PHASES = new Map([
  ['running', 'running'],
  ['search', 'phase 1: search'],
  ['cleanup', 'phase 2: cleanup'],
  ['handler', 'in a handler'],
  ['terminate', 'terminating'],
]);

const ENDINGS = new Map([['killed', 'crash'], ['deadlocked', 'deadlock']]);

const schemeName = ({scheme, settings}) =>
  [scheme, ...Object.entries(settings).map(([key, value]) => `${key}=${value}`)].join(' ');

class RunView {
  /** `side` is 'A' or 'B' on a page with two runs, and otherwise empty. */
  constructor(run, side, stepper) {
    Object.assign(this, {run, side, stepper});
    // Side by side there is less room, so more is folded.
    this.savedShown = side ? 1 : 3;
    this.framesShown = side ? 2 : 6;
    this.opened = new Set();
    this.element = byId('run').content.firstElementChild.cloneNode(true);
    this.element.setAttribute('aria-label', `Run under ${run.header.scheme}`);
    marked(this.element, 'sourceless', !side && !run.places.some(place => place.levels.some(level => level.file)));
    if (side) {
      this.element.dataset.side = side;
      this.part('.side').append(el('b.letter', side), clipped('span', schemeName(run.header)));
      this.addTabs();
    }
  }

  part(selector) {
    return this.element.querySelector(selector);
  }

  /** Side by side, the three code panels take turns in one place. */
  addTabs() {
    const panels = [...this.element.querySelectorAll('.code-panel')];
    const tabs = panels.map(panel => button('', () => {
      choose(panel);
      this.drawCode();
    }, panel.dataset.tab));
    const choose = chosen => panels.forEach((panel, index) => {
      panel.hidden = panel !== chosen;
      delete panel.dataset.showing;
      tabs[index].setAttribute('aria-pressed', panel === chosen);
    });
    this.part('.tabs').append(...tabs);
    choose(panels[this.run.sources.size > 0 ? 0 : 1]);
  }

  /** What has changed since the step at `earlier` is marked. */
  show(index, earlier, {waiting, animate}) {
    const withRecords = this.stepper.stops.detail > 0;
    this.snapshot = new Snapshot(this.run, index, withRecords);
    this.before = new Snapshot(this.run, earlier, withRecords);
    this.selected = this.snapshot.focus;
    this.level = null;
    marked(this.element, 'waiting', waiting);
    this.say(waiting);
    drawOutput(this.part('.output-panel'), this.run, index);
    const arrows = this.draw();
    if (animate && !waiting) arrows.animate();
  }

  say(waiting) {
    const {step} = this.snapshot;
    this.element.dataset.step = step.kind === 'end' ? 'end' : step.number;
    this.part('.say').dataset.kind = step.kind;
    const outcome = step.kind === 'end' ? this.run.outcome : '';
    this.part('.say').dataset.outcome = outcome;
    this.part('.kind').textContent = ENDINGS.get(outcome) ?? step.kind.replaceAll('-', ' ');
    const track = this.run.tracks.length > 1 && !waiting ? `${this.run.trackNames[step.track]}, ` : '';
    const number = this.side ? `step ${step.number}, ` : track;
    this.part('.phase').textContent = step.kind === 'end' ? '' : number + (waiting ? 'waiting' : PHASES.get(step.phase));
    this.part('.sentence').replaceChildren(...step.sentence.split(/\b(0x[0-9a-f]+)\b/).map((part, index) => {
      if (index % 2 === 0) return part;
      const kind = part === step.event.record ? 'record' : this.snapshot.kindOf(part);
      return kind === 'data' || step.kind === 'load' ? el('code', part) : el(`span.chip.${kind}`, part);
    }));
  }

  /** Draws what depends on the chosen frame and the open folds, and keeps the keyboard's place. */
  draw(key = this.element.contains(document.activeElement) && document.activeElement.dataset.key) {
    const panel = this.part('.stacks');
    const arrows = drawStacks(panel, this.snapshot, this.before, this);
    drawAddresses(this.part('.address-panel'), this.snapshot, this.selected);
    this.drawCode();
    if (key) ([...panel.querySelectorAll('button')].find(each => each.dataset.key === key) ?? panel).focus();
    return arrows;
  }

  /** At another width the source wraps anew, so its line must be found again. */
  fit() {
    if (this.width !== innerWidth) delete this.part('.source-panel').dataset.showing;
    this.width = innerWidth;
    this.draw();
  }

  drawCode() {
    const {run, snapshot, selected} = this;
    const {step} = snapshot;
    const ofStep = selected === snapshot.focus;
    // At a landing the frame is at its pad already, but the entries in force are those of the call.
    const isOwnPlace = ['landing', 'terminate', 'end'].includes(step.kind) || !selected;
    const tables = run.place(ofStep && isOwnPlace && step.place >= 0 ? step.place : selected?.place);
    const place = ofStep && step.kind === 'landing' && step.pad >= 0 ? run.place(step.pad) : tables;
    const decided = ofStep && (step.kind === 'landing' || ['cleanup', 'handler', 'unexpected'].includes(step.event.decision));
    marked(this.element, 'source-only', !this.side && !place.address && run.sources.size > 0);
    drawSource(this.part('.source-panel'), run, ...this.sourceFor([place, tables]));
    drawInstructions(this.part('.instruction-panel'), place, tables.callSite);
    drawTables(this.part('.table-panel'), tables, selected, decided ? step.event.selector : null);
  }

  /** The user's line at the first of some places that has one, or else at a caller. With no code, the top of the file. */
  sourceFor(places) {
    const {run, snapshot, level} = this;
    if (level && (level.own || run.sources.has(level.file))) return [level, ''];
    const here = places.map(ownLevel).find(Boolean);
    if (here) return [here, ''];
    const callers = snapshot.frames.slice(0, snapshot.frames.indexOf(this.selected) + 1);
    const caller = callers.map(frame => ownLevel(run.place(frame.place))).findLast(Boolean);
    if (caller) return [caller, ', the nearest call in the program'];
    return [{file: run.places.map(ownLevel).find(Boolean)?.file ?? '', line: 0}, ''];
  }

  select(frame, level) {
    this.selected = frame;
    this.level = level;
    this.draw();
  }

  open(keys, focusKey) {
    keys.forEach(key => this.opened.add(key));
    this.draw(focusKey);
  }
}
