// A lesson's text and question, its links, and what it says about a comparison.
'use strict';

function drawChapter(chapter, runs) {
  const views = chapter.views.map(view => link(view));
  views[chapter.view].setAttribute('aria-current', 'page');
  const previous = chapter.previous && having(link(chapter.previous, '‹ Previous'), {title: chapter.previous.label});
  byId('course').append(el('span.group', ...views), el('span.group', previous, link(chapter.contents), nextLink(chapter, 'next')));

  const lines = Object.fromEntries(chapter.source.text.trimEnd().split(/\r?\n/).map((line, index) => [index + 1, line]));
  for (const run of runs) run.sources.set(chapter.source.file, lines);

  if (chapter.contrast) {
    const {wrong, verdict, text} = chapter.contrast;
    byId('notices').prepend(el('section.panel.contrast',
      el('div', marked(el('p.judgement', ...prose(verdict)[0].childNodes), 'wrong', wrong), ...schemeDefinitions(runs)),
      el('div', ...prose(text))));
  } else {
    byId('aside').append(having(el('div', ...prose(chapter.text), new Prediction(chapter).element), {id: 'lesson'}));
  }
}

/** The way on, which leads through a lesson's comparisons before the next lesson. */
function nextLink(chapter, id = '') {
  const isComparison = chapter.view + 1 < chapter.views.length;
  return chapter.next && having(link(chapter.next, isComparison ? `Next: ${chapter.next.label} ›` : 'Next lesson ›'),
    {id, title: chapter.next.label});
}

class Prediction {
  constructor({number, question, choices, answer, proofs}) {
    this.key = `lesson ${number}`;
    this.choices = choices;
    const picked = saved.get(this.key)?.picked;
    this.picked = new Set(Array.isArray(picked) ? picked : []);
    this.items = choices.map((choice, index) => el('li',
      button('.choice', () => this.pick(index), ...prose(choice.text)[0].childNodes),
      having(el('div.reason'), {role: 'status'})));
    this.proof = el('p.proof', 'See for yourself: ', ...proofs.flatMap((proof, index) => [index > 0 && ' · ', link(proof)]));
    this.answer = el('details', el('summary', 'Show the answer'), ...prose(answer));
    this.answer.ontoggle = () => this.draw();
    this.element = having(el('div.question',
      el('h2', 'Predict'), ...prose(question), el('ul.choices', ...this.items), this.answer, this.proof), {id: 'question'});
    this.answer.open = this.isAnswered();
    this.draw();
  }

  isAnswered() {
    return [...this.picked].some(index => this.choices[index]?.right);
  }

  pick(index) {
    this.picked.add(index);
    saved.set(this.key, {picked: [...this.picked], progress: this.isAnswered() ? 'right' : 'tried'});
    this.answer.open ||= this.isAnswered();
    this.draw();
    this.items[index].scrollIntoView({block: 'nearest'});
  }

  draw() {
    this.choices.forEach(({right, reason}, index) => {
      if (!this.picked.has(index) || this.items[index].className) return;
      this.items[index].className = right ? 'right' : 'wrong';
      this.items[index].lastChild.append(...prose(right ? '✓ Right.' : `✕ ${reason}`));
    });
    this.proof.hidden = this.picked.size === 0 && !this.answer.open;
  }
}
