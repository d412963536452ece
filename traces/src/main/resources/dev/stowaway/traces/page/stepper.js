// Moves through the page's positions by keys, buttons, the slider and the URL.
'use strict';

const JUMPS = [
  {key: 't', name: 'throw', kinds: ['throw', 'rethrow']},
  {key: 's', name: 'stash', kinds: ['stash']},
  {key: 'r', name: 'restore', kinds: ['restore']},
];

const KEYS = {
  arrowleft: 'back', arrowright: 'forward', home: 'first', end: 'last',
  p: 'divergence', x: 'termination', l: 'show-slots', d: 'theme', '?': 'help',
};

/** Browsers refuse a page that rewrites its URL as often as a held key repeats. */
const URL_DELAY_MS = 120;

class Stepper {
  constructor(runs, comparison) {
    this.stops = new Stops(runs, comparison);
    this.usualDetail = DETAILS.indexOf(DATA.chapter?.detail ?? 'records');
    this.views = this.stops.sides.map(side => new RunView(side.run, side.name, this));
    this.timeline = new Timeline(byId('timeline'), this.stops, position => this.go(position));
    this.jumps = JUMPS.map(jump => this.addJump(jump));
    marked(document.body, 'paired', comparison);
    byId('runs').append(...this.views.map(view => view.element));
    if (comparison) this.addVerdict(comparison, runs);
    else this.addStory(runs[0]);
    this.addTermination();
    this.listen();
    this.open(location.hash);
  }

  /** Shows what a URL's fragment names. */
  open(fragment) {
    const {stops} = this;
    const fields = new URLSearchParams(fragment.slice(1) || {step: DATA.opening});
    const detail = DETAILS.indexOf(fields.get('detail'));
    const followed = this.story?.run.exceptions.find(thrown => String(thrown.number) === fields.get('follow'));
    this.choose(detail >= 0 ? detail : stops.detail ?? this.usualDetail, followed);
    const parting = fields.get('step') === 'parting';
    this.show(parting ? Math.max(0, stops.divergence) : stops.find([fields.get('step'), fields.get('b')]), false);
  }

  choose(detail, followed) {
    const {stops} = this;
    this.followed = followed;
    stops.choose(detail, followed);
    const shown = new Set(stops.positions);
    for (const jump of this.jumps) {
      jump.positions = jump.all.filter(position => shown.has(position));
      jump.group.hidden = (DETAIL_OF_KIND.get(jump.name) ?? 0) > detail;
    }
    document.body.dataset.detail = DETAILS[detail];
    byId('show-records').ariaPressed = detail >= 1;
    byId('show-slots').ariaPressed = detail >= 2;
    having(byId('following'), {hidden: !followed, textContent: `Following #${followed?.number} ✕`});
    this.timeline.reset();
  }

  /** Changes the stops, and goes to the nearest one. */
  rechoose(detail, followed) {
    this.choose(detail, followed);
    this.move(this.stops.positions[this.stops.ordinal(this.position)], false);
  }

  follow(thrown) {
    this.rechoose(this.stops.detail, thrown);
    this.revealRuns();
  }

  goToStep(number) {
    this.jumpTo(this.stops.find([String(number)]));
  }

  /** Goes to any position, which may mean to stop following an exception. */
  jumpTo(position) {
    if (this.followed && !this.stops.positions.includes(position)) this.choose(this.stops.detail, null);
    this.move(position, false);
    this.revealRuns();
  }

  go(position = this.position) {
    if (position !== this.position) this.move(position, true);
    this.revealRuns();
  }

  move(position, animate) {
    this.show(position, animate);
    clearTimeout(this.urlTimer);
    this.urlTimer = setTimeout(() => history.replaceState(null, '', this.fragment()), URL_DELAY_MS);
  }

  /** In a small window the run may lie far down the page. */
  revealRuns() {
    const {top, bottom} = byId('runs').getBoundingClientRect();
    if (top > innerHeight / 2 || bottom < innerHeight / 3) byId('runs').scrollIntoView();
  }

  show(position, animate) {
    const {stops} = this;
    this.position = position;
    this.drawControls();
    this.timeline.show(position);
    stops.sides.forEach((side, index) => {
      // A run that waits at a step which is left out shows the one before.
      const waiting = stops.waits(side, position);
      const at = waiting ? stops.shownUpTo(side.run, side.indexes[position]) : side.indexes[position];
      this.views[index].show(at, stops.shownUpTo(side.run, Math.max(0, at - 1)), {waiting, animate});
    });
    this.story?.show(stops.stepAt(position), this.followed);
  }

  drawControls() {
    const {stops, position} = this;
    const name = stops.nameAt(position);
    const counter = name === 'end' ? 'End of the run' : `Step ${name} of ${stops.sides[0].run.events}`;
    byId('counter').textContent = counter;
    having(byId('slider'), {max: stops.positions.length - 1, value: stops.ordinal(position)}).setAttribute('aria-valuetext', counter);
    const enable = (element, enabled) => element.setAttribute('aria-disabled', !enabled);
    for (const id of ['first', 'back']) enable(byId(id), position > stops.positions[0]);
    for (const id of ['forward', 'last']) enable(byId(id), position < stops.positions.at(-1));
    for (const jump of this.jumps) {
      enable(jump.back, jump.positions[0] < position);
      enable(jump.forward, jump.positions.at(-1) > position);
    }
    marked(document.body, 'at-divergence', position === stops.divergence);
    if (stops.divergence >= 0) {
      const when = ['later', 'here', 'earlier'][1 + Math.sign(position - stops.divergence)];
      const step = stops.nameAt(stops.divergence);
      const where = when === 'here' ? '' : step === 'end' ? ', at the end' : `, at step ${step}`;
      byId('divergence').textContent = `≠ The runs part ${when}${where}`;
    }
  }

  /** `step` is the first run's. While that run waits, `b` tells its positions apart. */
  fragment() {
    const {stops, position, followed} = this;
    const [a, b] = stops.sides;
    const fields = new URLSearchParams({step: stops.nameAt(position)});
    if (b && stops.waits(a, position)) fields.set('b', stops.nameAt(position, b));
    if (stops.detail !== this.usualDetail) fields.set('detail', DETAILS[stops.detail]);
    if (followed) fields.set('follow', followed.number);
    return `#${fields}`;
  }

  before(positions) {
    return positions.findLast(each => each < this.position);
  }

  after(positions) {
    return positions.find(each => each > this.position);
  }

  addJump({key, name, kinds}) {
    const jump = {key, name, all: this.stops.where(step => kinds.includes(step.kind))};
    jump.back = having(button('', () => this.go(this.before(jump.positions)), '‹'),
      {id: `previous-${name}`, title: `Previous ${name} (Shift+${key.toUpperCase()})`, ariaLabel: `Previous ${name}`});
    jump.forward = having(button('', () => this.go(this.after(jump.positions)), `${MARKS.get(name)} ${name} ›`),
      {id: `next-${name}`, title: `Next ${name} (${key.toUpperCase()})`, ariaLabel: `Next ${name}`});
    jump.group = el('span.group', jump.back, jump.forward);
    byId('jumps').append(jump.group);
    return jump;
  }

  addTermination() {
    [this.termination] = this.stops.where(step => step.kind === 'terminate');
    if (this.termination === undefined) return;
    byId('jumps').append(having(button('', () => this.jumpTo(this.termination), '✕ terminate'),
      {id: 'termination', title: 'Why std::terminate was called (X)'}));
  }

  addStory(run) {
    this.story = new Story(run, this);
    // A lesson's story would give its answer away.
    byId('aside').append(...DATA.chapter
      ? [el('details.recap', el('summary', 'What became of each exception'), this.story.element)]
      : [el('h2', 'What became of each exception'), this.story.element]);
  }

  addVerdict({verdict, divergence}, runs) {
    const mark = this.stops.divergence >= 0
      ? having(button('', () => this.jumpTo(this.stops.divergence)), {id: 'divergence', title: 'Go there (P)'})
      : divergence && el('b', '≠ The runs part outside this page.');
    if (!DATA.chapter && DATA.schemes.some(Boolean)) byId('notices').append(el('div.notice', ...schemeDefinitions(runs)));
    byId('notices').append(marked(el('p.notice.agreement', mark, el('span', divergence ? divergence.text : `= ${verdict}`)), 'diverged', divergence));
  }

  listen() {
    const {stops} = this;
    const toggle = level => () => this.rechoose(stops.detail >= level ? level - 1 : level, this.followed);
    byId('first').onclick = () => this.go(stops.positions[0]);
    byId('back').onclick = () => this.go(this.before(stops.positions));
    byId('forward').onclick = () => this.go(this.after(stops.positions));
    byId('last').onclick = () => this.go(stops.positions.at(-1));
    byId('slider').oninput = ({target}) => this.go(stops.positions[target.value]);
    byId('show-records').onclick = toggle(1);
    byId('show-slots').onclick = toggle(2);
    byId('following').onclick = () => this.follow(null);
    byId('help').onclick = () => byId('keys').showModal();
    addEventListener('hashchange', () => this.open(location.hash));
    addEventListener('resize', () => this.views.forEach(view => view.fit()));
    addEventListener('click', event => {
      const anchor = event.target.closest('a[href^="#"]');
      if (!anchor) return;
      event.preventDefault();
      this.open(anchor.hash);
      this.jumpTo(this.position);
    });
    addEventListener('keydown', event => {
      const action = event.ctrlKey || event.altKey || event.metaKey || byId('keys').open ? null : this.actionFor(event);
      if (action) {
        event.preventDefault();
        action();
      }
    });
  }

  actionFor({key, shiftKey}) {
    const name = key.toLowerCase();
    if (name === 'f' && this.story) {
      return () => this.follow(this.followed ? null : this.story.run.exceptions[this.stops.stepAt(this.position).exception]);
    }
    const jump = this.jumps.find(each => each.key === name);
    const target = jump ? shiftKey ? jump.back : jump.forward : byId(KEYS[name]);
    return target && (() => target.click());
  }
}

const runs = DATA.runs.map(model => new Run(model));
drawHeading(runs);
if (DATA.chapter) drawChapter(DATA.chapter, runs);
const stepper = new Stepper(runs, DATA.comparison);
