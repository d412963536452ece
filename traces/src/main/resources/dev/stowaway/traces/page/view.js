// The panels of one run. A page has one of these, or two side by side.
'use strict';

const PHASES = new Map([
  ['running', 'running'],
  ['search', 'phase 1: search'],
  ['cleanup', 'phase 2: cleanup'],
  ['handler', 'in a handler'],
  ['terminate', 'terminating'],
]);

const schemeName = ({scheme, settings}) =>
  [scheme, ...Object.entries(settings).map(([key, value]) => `${key}=${value}`)].join(' ');

class RunView {
  /** `side` is 'A' or 'B' on a page with two runs, and otherwise empty. */
  constructor(run, side) {
    this.run = run;
    this.side = side;
    // Side by side there is less room, so more is folded.
    this.savedShown = side ? 1 : 3;
    this.framesShown = side ? 2 : 6;
    this.opened = new Set();
    this.element = byId('run').content.firstElementChild.cloneNode(true);
    this.element.setAttribute('aria-label', `Run under ${run.header.scheme}`);
    marked(this.element, 'sourceless', !side && !run.places.some(place => place.file));
    if (side) {
      this.part('.side').append(el('b', side), clipped('span', schemeName(run.header)));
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

  show(index, {waiting, animate}) {
    this.snapshot = new Snapshot(this.run, index);
    this.before = index > 0 ? new Snapshot(this.run, index - 1) : this.snapshot;
    this.selected = this.snapshot.focus;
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
    this.part('.kind').textContent = step.kind.replaceAll('-', ' ');
    const number = this.side && step.kind !== 'end' ? `step ${step.number}, ` : '';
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

  drawCode() {
    const {run, snapshot, selected} = this;
    const {step} = snapshot;
    const ofStep = selected === snapshot.focus;
    // At a landing the frame is at its pad already, but the entries in force are those of the call.
    const isOwnPlace = step.kind === 'landing' || step.kind === 'end' || !selected;
    const tables = run.place(ofStep && isOwnPlace && step.place >= 0 ? step.place : selected?.place);
    const place = ofStep && step.kind === 'landing' && step.pad >= 0 ? run.place(step.pad) : tables;
    const decided = ofStep && (step.kind === 'landing' || ['cleanup', 'handler', 'unexpected'].includes(step.event.decision));
    marked(this.element, 'source-only', !this.side && step.kind === 'load' && !place.address && run.sources.size > 0);
    drawSource(this.part('.source-panel'), run, ...this.sourceFor(place));
    drawInstructions(this.part('.instruction-panel'), place, tables.callSite);
    drawTables(this.part('.table-panel'), tables, selected, decided ? step.event.selector : null);
  }

  /** Library code shows its caller's source, unless it was chosen. A step with no code shows the top. */
  sourceFor(place) {
    const {run, snapshot} = this;
    const hasText = each => run.sources.has(each.file);
    const isOwn = each => hasText(each) && !each.library;
    if (isOwn(place) || (hasText(place) && this.selected !== snapshot.focus)) return [place, ''];
    const callers = snapshot.frames.slice(0, snapshot.frames.indexOf(this.selected) + 1).map(frame => run.place(frame.place));
    const caller = callers.findLast(isOwn);
    if (caller) return [caller, ', the nearest call in the program'];
    const own = !place.file && run.places.find(isOwn);
    return [own ? {file: own.file, line: 0} : place, ''];
  }

  select(frame) {
    this.selected = frame;
    this.draw();
  }

  open(keys, focusKey) {
    keys.forEach(key => this.opened.add(key));
    this.draw(focusKey);
  }
}
