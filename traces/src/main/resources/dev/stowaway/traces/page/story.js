// What became of each exception, as Stories.java tells it. Each line leads to its step.
'use strict';

/** Of more exceptions than this, only the current one has its lines shown unasked. */
const STORIES_OPEN = 6;

const STORY_MARKS = new Map([
  ['throw', '▲'], ['wrap', '⊂'], ['pass', '↑'], ['match', '★'], ['stop', '✕'],
  ['cleanup', '~'], ['catch', '●'], ['keep', '→'], ['end', '■'],
]);

class Story {
  /** `stepper` is asked to go to a step, and to follow an exception. */
  constructor(run, stepper) {
    Object.assign(this, {run, stepper});
    this.cards = new Map(run.exceptions.filter(thrown => thrown.story.length > 0)
      .toSorted((a, b) => a.number - b.number).map(thrown => [thrown, this.card(thrown)]));
    if (this.cards.size <= STORIES_OPEN) this.cards.forEach((card, thrown) => this.open(thrown));
    const {termination} = run;
    this.element = having(el('div',
      termination && button('.ending', () => stepper.goToStep(termination.number), termination.text),
      this.cards.size === 0 && el('p.empty', 'No exception is thrown in these steps.')), {id: 'story'});
    this.cards.forEach(card => this.element.append(card));
  }

  card(thrown) {
    const card = el('details.story', el('summary',
      having(el('strong', `#${thrown.number} ${thrown.type.brief}`), {title: thrown.type.full}),
      thrown.content && el('span.message', thrown.content)));
    card.ontoggle = () => card.open && this.open(thrown);
    return card;
  }

  /** A long run has thousands of exceptions, so a story's lines are made when it is first opened. */
  open(thrown) {
    const card = this.cards.get(thrown);
    card.open = true;
    if (card.children.length > 1) return;
    const follow = button('.follow', () => this.stepper.follow(this.stepper.followed === thrown ? null : thrown), 'Follow');
    follow.title = 'Step through this exception alone (F)';
    card.append(el('ol', ...thrown.story.map((line, index) => this.line(line, thrown.story[index - 1]))), follow);
  }

  line({number, track, kind, text, place}, before) {
    const moved = this.run.tracks.length > 1 && track !== before?.track;
    const item = el(`li.${kind}`,
      moved && el('span.track', this.run.trackNames[track]),
      button('', () => this.stepper.goToStep(number), el('span.sign', STORY_MARKS.get(kind)), el('span', text, ' ', el('small', place))));
    item.dataset.step = number;
    return item;
  }

  show(step, followed) {
    const thrown = this.run.exceptions[step.exception];
    const card = this.cards.get(thrown);
    if (this.cards.size > STORIES_OPEN && this.opened && this.opened !== card && card) this.opened.open = false;
    if (card) {
      this.open(thrown);
      this.opened = card;
    }
    for (const item of this.element.querySelectorAll('[aria-current]')) item.removeAttribute('aria-current');
    for (const each of this.element.querySelectorAll('.follow')) each.ariaPressed = each.parentElement === this.cards.get(followed);
    const now = [...this.element.querySelectorAll(`li[data-step="${step.number}"]`)];
    now.forEach(item => item.setAttribute('aria-current', 'step'));
    const shown = now.find(item => card?.contains(item));
    if (shown && !DATA.chapter) reveal(byId('aside'), shown, 40);
  }
}
