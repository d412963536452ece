// Moves through the page's positions by keys, buttons, the slider and the URL. With one run a
// position is a step; with two it is a pair of steps.
'use strict';

const JUMPS = [
  {key: 't', name: 'throw', kinds: ['throw', 'rethrow']},
  {key: 's', name: 'stash', kinds: ['stash']},
  {key: 'r', name: 'restore', kinds: ['restore']},
];

/** Browsers refuse a page that rewrites its URL as often as a held key repeats. */
const URL_DELAY_MS = 120;

class Stepper {
  constructor(runs, comparison) {
    this.tracks = comparison
      ? [{run: runs[0], side: 'A', indexes: comparison.a}, {run: runs[1], side: 'B', indexes: comparison.b}]
      : [{run: runs[0], side: '', indexes: [...runs[0].steps.keys()]}];
    this.last = this.tracks[0].indexes.length - 1;
    this.divergence = comparison?.divergence?.position ?? -1;
    this.views = this.tracks.map(track => new RunView(track.run, track.side));
    this.timeline = new Timeline(byId('timeline'), this.tracks, this.divergence, position => this.go(position));
    this.jumps = JUMPS.map(jump => this.addJump(jump));
    marked(document.body, 'paired', comparison);
    byId('runs').append(...this.views.map(view => view.element));
    if (comparison) this.addVerdict(comparison);
    this.listen();
    this.show(this.positionInUrl(), false);
  }

  /** The step's number in one run, or 'end'. */
  nameAt(position, {run, indexes} = this.tracks[0]) {
    const step = run.steps[indexes[position]];
    return step.kind === 'end' ? 'end' : String(step.number);
  }

  waits({indexes}, position) {
    return indexes[position] === indexes[position - 1];
  }

  go(wanted) {
    const position = Math.max(0, Math.min(this.last, wanted));
    if (position === this.position) return;
    this.show(position, true);
    clearTimeout(this.urlTimer);
    this.urlTimer = setTimeout(() => history.replaceState(null, '', this.fragment()), URL_DELAY_MS);
  }

  show(position, animate) {
    this.position = position;
    const name = this.nameAt(position);
    const counter = name === 'end' ? 'End of the run' : `Step ${name} of ${this.tracks[0].run.events}`;
    byId('counter').textContent = counter;
    having(byId('slider'), {max: this.last, value: position}).setAttribute('aria-valuetext', counter);
    const enable = (element, enabled) => element.setAttribute('aria-disabled', !enabled);
    for (const id of ['first', 'back']) enable(byId(id), position > 0);
    for (const id of ['forward', 'last']) enable(byId(id), position < this.last);
    for (const jump of this.jumps) {
      enable(jump.back, jump.positions[0] < position);
      enable(jump.forward, jump.positions.at(-1) > position);
    }
    marked(document.body, 'at-divergence', position === this.divergence);
    if (this.divergence >= 0) {
      const when = ['later', 'here', 'earlier'][1 + Math.sign(position - this.divergence)];
      this.divergenceButton.textContent = when === 'here' ? '≠ The runs part here' : `≠ The runs part ${when}, at step ${this.nameAt(this.divergence)}`;
    }
    this.timeline.show(position);
    this.tracks.forEach((track, side) =>
      this.views[side].show(track.indexes[position], {waiting: this.waits(track, position), animate}));
  }

  /** `step` is the first run's. While that run waits, `b` tells its positions apart. */
  fragment() {
    const [a, b] = this.tracks;
    const second = b && this.waits(a, this.position) ? `&b=${this.nameAt(this.position, b)}` : '';
    return `#step=${this.nameAt(this.position)}${second}`;
  }

  /** A step that the page lacks gives the nearest that it has. */
  positionInUrl() {
    const fields = new URLSearchParams(location.hash.slice(1) || {step: DATA.opening});
    if (fields.get('step') === 'parting') return Math.max(0, this.divergence);
    const reached = (name, {run, indexes}, position) => {
      const step = run.steps[indexes[position]];
      return step.kind === 'end' || (name !== 'end' && !(step.number < Number(name)));
    };
    const names = [fields.get('step'), fields.get('b')];
    const found = this.tracks[0].indexes.findIndex((_, position) =>
      this.tracks.every((track, side) => reached(names[side], track, position)));
    return found < 0 ? this.last : found;
  }

  addJump({key, name, kinds}) {
    const positions = [...this.tracks[0].indexes.keys()].filter(position => this.tracks.some(track =>
      !this.waits(track, position) && kinds.includes(track.run.steps[track.indexes[position]].kind)));
    const back = button('', () => this.go(positions.findLast(each => each < this.position) ?? this.position), '‹');
    const forward = button('', () => this.go(positions.find(each => each > this.position) ?? this.position), `${MARKS.get(name)} ${name} ›`);
    having(back, {id: `previous-${name}`, title: `Previous ${name} (Shift+${key.toUpperCase()})`, ariaLabel: `Previous ${name}`});
    having(forward, {id: `next-${name}`, title: `Next ${name} (${key.toUpperCase()})`, ariaLabel: `Next ${name}`});
    byId('jumps').append(el('span.group', back, forward));
    return {key, positions, back, forward};
  }

  addVerdict({verdict, divergence}) {
    this.divergenceButton = this.divergence >= 0
      && having(button('', () => this.go(this.divergence)), {id: 'divergence', title: 'Go there (P)'});
    const text = divergence ? divergence.text : `= ${verdict}`;
    byId('notices').append(marked(
      el('p.notice.agreement', this.divergenceButton || (divergence && el('b', '≠ The runs part outside this page.')), clipped('span', text)),
      'diverged', divergence));
  }

  listen() {
    byId('first').onclick = () => this.go(0);
    byId('back').onclick = () => this.go(this.position - 1);
    byId('forward').onclick = () => this.go(this.position + 1);
    byId('last').onclick = () => this.go(this.last);
    byId('slider').oninput = ({target}) => this.go(Number(target.value));
    byId('help').onclick = () => byId('keys').showModal();
    byId('theme').onclick = switchTheme;
    addEventListener('hashchange', () => this.show(this.positionInUrl(), false));
    addEventListener('resize', () => this.views.forEach(view => view.draw()));
    addEventListener('keydown', event => {
      const target = event.ctrlKey || event.altKey || event.metaKey || byId('keys').open ? null : this.buttonFor(event);
      if (target) {
        event.preventDefault();
        target.click();
      }
    });
  }

  buttonFor({key, shiftKey}) {
    const jump = this.jumps.find(each => each.key === key.toLowerCase());
    if (jump) return shiftKey ? jump.back : jump.forward;
    const ids = {arrowleft: 'back', arrowright: 'forward', home: 'first', end: 'last', p: 'divergence', d: 'theme', '?': 'help'};
    return byId(ids[key.toLowerCase()]);
  }
}

function switchTheme() {
  const root = document.documentElement;
  const system = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
  root.dataset.theme = (root.dataset.theme ?? system) === 'dark' ? 'light' : 'dark';
}

const runs = DATA.runs.map(reel => new Run(reel));
drawHeading(runs);
const stepper = new Stepper(runs, DATA.comparison);
