// Draws one frame: a card with its words, and beside it a lane with what they point to.
'use strict';

/** See Finding.java. */
const FINDINGS = new Map([
  ['no-table', '↑ skipped: no exception table'],
  ['no-landing-pad', '↑ skipped: no landing pad for this call'],
  ['no-match', '↑ skipped: no catch matches'],
  ['cleanup', '↑ has a cleanup, but no handler'],
  ['cleanup-and-no-match', '↑ no catch matches; has a cleanup'],
  ['removed-handler', '↑ the compiler has removed its catch'],
  ['handler', '★ chosen: a catch matches'],
  ['unexpected', '✕ its specification forbids the type'],
  ['noexcept', '✕ noexcept: the program terminates'],
  ['unwinding', '✕ it is unwinding already'],
]);

const SLOT_TESTS = new Map([
  ['in-text', 'in text: a return address'],
  ['record', '★ outside text: a record'],
  ['outside-arena', 'outside text, but not in the arena'],
  ['other-slot', 'in the arena, but not for this slot'],
]);

const MAX_HEADING = 30;
const MAX_INLINED = 4;
const MAX_CHAIN = 4;
const ROWS_PER_RECORD = 4;

class FramePainter {
  /** `before` is the snapshot of the step before, against which changes are marked. */
  constructor(snapshot, before, arrows, view) {
    Object.assign(this, {snapshot, before, arrows, view, run: snapshot.run});
    this.drawn = new Set();
    this.oldFrames = new Map(before.stacks.flatMap(stack => stack.frames).map(f => [f.cfa, f]));
  }

  frame(frame, caller) {
    const place = this.run.place(frame.place);
    const old = this.oldFrames.get(frame.cfa);
    const isNew = !old || this.run.place(old.place).functionStart !== place.functionStart;
    const where = place.levels[0]?.own ? lineName(place.levels[0]) : place.library ? place.object : '';
    const crowded = place.function.brief.length + where.length > MAX_HEADING;
    const heading = button('.heading', () => this.view.select(frame, place.levels[0]),
      labelled('strong', place.function), isNew && el('span.new', 'new'), clipped('small', crowded ? where.match(/:\d+$/)?.[0] ?? '' : where, where));
    heading.dataset.key = `frame ${frame.cfa}`;
    heading.setAttribute('aria-pressed', frame === this.view.selected);

    const row = this.row([heading, ...this.inlined(frame, place)], this.remark(frame), this.shownWords(frame), frame, caller);
    row.dataset.cfa = frame.cfa;
    marked(row, 'library', place.library);
    return marked(row, 'focus', frame === this.snapshot.focus);
  }

  /** The user's functions that are inlined at a frame's place, and the library function that the last of them calls. */
  inlined(frame, place) {
    const last = place.levels.indexOf(ownLevel(place));
    const shown = place.levels.filter((level, index) => index > 0 && last >= 0 && (level.own || index === last + 1));
    return shown.slice(-MAX_INLINED).map(level => {
      const line = button('.word.inlined', () => this.view.select(frame, level),
        clipped('span', `↳ ${level.function.brief}`, `inlined: ${level.function.full}`),
        level.own && having(el('small', `:${level.line}`), {title: lineName(level)}));
      line.dataset.key = `level ${frame.cfa} ${place.levels.indexOf(level)}`;
      line.ariaPressed = frame === this.view.selected && level === (this.view.level ?? ownLevel(place));
      return marked(line, 'own', level.own);
    });
  }

  /** A borrowed word that is in no frame. */
  outside(word) {
    const heading = el('div.heading', clipped('strong', word.where), clipped('small', word.address));
    return marked(this.row([heading], [], [word], null, null), 'outside', true);
  }

  /** Records that no word on the screen leads to. */
  adrift(records) {
    const heading = el('div.heading', el('strong', 'Other live records'));
    const blocks = records.map(record => this.record(record, null).block);
    return el('div.frame.outside', el('div.card', heading), el('div.lane', ...blocks));
  }

  row(headings, remark, words, frame, caller) {
    const card = el('div.card', ...headings);
    const lane = el('div.lane', el('div.remark', ...remark));
    let cardRows = headings.length - 1;
    let laneRows = 0;
    for (const word of words) {
      const {lines, target, height} = word.folded ? {lines: [word.folded]} : this.word(word, frame, caller);
      card.append(...lines);
      if (target) {
        const gap = Math.max(0, cardRows - laneRows);
        target.style.marginTop = `calc(${gap} * var(--row))`;
        lane.append(target);
        laneRows += gap + height;
      }
      cardRows += lines.length;
    }
    return el('div.frame', card, lane);
  }

  /** What the runtime has concluded about a frame, and the exception if it is passing by. */
  remark(frame) {
    const {step, focus, index} = this.snapshot;
    const here = frame === focus;
    if (here && step.kind === 'slot-test') return [el('span.verdict.now', SLOT_TESTS.get(step.event.verdict))];
    const swapped = here && this.snapshot.wordsOf(frame).some(word => word.role === 'slot' && this.snapshot.isSwapped(word, frame));
    if (swapped) return [el('span.verdict.swap', this.swapRemark())];
    const finding = this.run.findingAt(index, frame);
    const thrown = here && !this.snapshot.holdsRecord(frame) && ['throw', 'rethrow', 'search-frame', 'landing', 'begin-catch'].includes(step.kind)
      && this.run.exceptions[step.exception];
    return [
      finding && marked(el(`span.verdict.${finding}`, FINDINGS.get(finding)), 'now', here && step.kind === 'search-frame'),
      thrown && clipped('span.flying', `#${thrown.number} ${thrown.type.brief}`, thrown.type.full),
    ];
  }

  swapRemark() {
    const {kind, event} = this.snapshot.step;
    if (event.to === 'newer-record') return '⇄ the record leaves the chain';
    if (this.snapshot.recordAt(event.displaced ?? event.value)) {
      return kind === 'stash' ? '⇄ the record displaces an older one' : '⇄ the older record is back';
    }
    return kind === 'stash' ? '⇄ record in, return address out' : '⇄ record out, return address back';
  }

  /** Many saved registers share one line, until it is opened. */
  shownWords(frame) {
    const words = this.snapshot.wordsOf(frame);
    const saved = words.filter(word => word.role === 'saved');
    const key = `saved ${frame.cfa}`;
    if (saved.length <= this.view.savedShown || this.view.opened.has(key)) return words;
    const names = `saved ${saved.map(word => word.register).join(' ')}`;
    const folded = button('.word.more', () => this.view.open([key]), clipped('span', `▸ ${names}`, names));
    folded.dataset.key = key;
    return words.filter(word => word.role !== 'saved' || word === saved[0])
      .map(word => word === saved[0] ? {folded} : word);
  }

  word(word, frame, caller) {
    const {snapshot} = this;
    const value = word.role === 'saved' ? el('span.value', word.value) : this.chip(word.value);
    const line = el(`div.word.${word.role}`, this.location(word, frame), el('span.name', word.name), value);
    line.dataset.address = word.address;
    const old = this.oldValue(word, frame);
    marked(line, 'changed', old !== undefined && old !== word.value);
    if (word.role === 'saved') return {lines: [line]};

    const returnsTo = word.role === 'slot' ? caller : null;
    const chain = snapshot.chainFrom(word.value);
    if (snapshot.isSwapped(word, frame)) {
      return snapshot.step.kind === 'stash'
        ? this.stash(line, value, chain, returnsTo)
        : this.restore(line, value, chain, returnsTo);
    }
    if (chain.length > 0) return {lines: [line], ...this.chain(line, chain, returnsTo)};
    if (word.role === 'borrowed') {
      return {lines: [line], target: el('div.target', el('span.verdict.terminate', '✕ overwritten: no longer a record')), height: 1};
    }
    const pill = this.codePill(word.value, caller);
    this.arrows.add(line, pill, snapshot.kindOf(word.value));
    return {lines: [line], target: el('div.target', pill), height: 1};
  }

  /** The record's address has gone into the word, and what was there has moved into the record. */
  stash(line, value, chain, caller) {
    const was = this.former(this.snapshot.step.event.displaced);
    const {target, height, first} = this.chain(line, chain, caller);
    if (first) {
      this.arrows.add(was.line, first.displacedLine, `moved ${this.snapshot.kindOf(chain[0].displaced)}`);
      this.arrows.fly(first.address, value);
      this.arrows.fly(value, first.displaced);
    }
    line.classList.add('changed', 'swapped');
    return {lines: [line, was.line], target, height};
  }

  /** The record has left, and has given back what it had displaced. */
  restore(line, value, chain, caller) {
    const {snapshot, arrows} = this;
    const gone = this.record(snapshot.unlinked(), caller);
    if (snapshot.step.event.to === 'newer-record') {
      const {target, height} = this.chain(line, chain, caller);
      target.append(gone.block);
      return {lines: [line], target, height: height + ROWS_PER_RECORD};
    }
    const was = this.former(snapshot.step.event.record, 'record');
    arrows.add(was.line, gone.heading, 'record gone');
    arrows.add(gone.displacedLine, line, `moved ${snapshot.kindOf(snapshot.step.event.value)}`);
    arrows.fly(gone.displaced, value);
    arrows.fly(value, gone.address);
    const older = this.chain(null, chain, caller);
    older.target.prepend(gone.block);
    if (older.first) arrows.add(gone.displacedLine, older.first.heading, 'record');
    line.classList.add('changed', 'swapped');
    return {lines: [was.line, line], target: older.target, height: older.height + ROWS_PER_RECORD};
  }

  former(value, kind) {
    return {line: el('div.word.was', el('span.at'), el('span.name', 'was'), this.chip(value, kind))};
  }

  chain(from, records, caller) {
    records.forEach(record => this.drawn.add(record));
    const parts = records.slice(0, MAX_CHAIN).map(record => this.record(record, caller));
    parts.forEach((part, index) => {
      const source = index === 0 ? from : parts[index - 1].displacedLine;
      if (source) this.arrows.add(source, part.heading, 'record');
    });
    const more = records.length - parts.length;
    const target = el('div.target', ...parts.map(part => part.block), more > 0 && el('small', `and ${count(more, 'older record')}`));
    return {target, height: parts.length * ROWS_PER_RECORD, first: parts[0]};
  }

  record(record, caller) {
    const {snapshot, arrows} = this;
    const old = this.before.records.get(record.address);
    const thrown = this.run.exceptions[record.exception];
    const state = record.gone ? 'unlinked' : record.caught ? 'caught' : 'unwinding';
    const address = this.chip(record.address, 'record');
    const displaced = this.chip(record.displaced);
    const heading = el('div.word.title', el('span.name', 'record'), address);
    const stateLine = marked(el('div.word', el('span.name', 'state'), el('span.state', state)),
      'changed', !record.gone && old && old.caught !== record.caught);
    const displacedLine = marked(el('div.word.displaced', el('span.name', 'displaced'), displaced),
      'changed', !record.gone && old && old.displaced !== record.displaced);
    const exceptionLine = el('div.word', el('span.name', 'exception'), el('span.value', thrown?.address ?? '?'));

    const pill = snapshot.kindOf(record.displaced) === 'code' && this.codePill(record.displaced, caller);
    const object = thrown && el('div.exception',
      clipped('strong', `#${thrown.number} ${thrown.type.brief}`, thrown.type.full),
      thrown.object !== NULL && clipped('small', `at ${thrown.object}`, `the thrown object is at ${thrown.object}`));
    if (pill) arrows.add(displacedLine, pill, 'code');
    if (object) arrows.add(exceptionLine, object, record.gone ? 'exception gone' : 'exception');
    const box = el('div.box', heading, displacedLine, exceptionLine, stateLine);
    const block = marked(el('div.record-block', box, pill, object), 'gone', record.gone);
    return {block, heading, address, displaced, displacedLine};
  }

  chip(value, kind = this.snapshot.kindOf(value)) {
    // A word that the program has overwritten may have more digits than any address.
    return kind === 'data' ? clipped('span.value.chip.data', value) : el(`span.value.chip.${kind}`, value);
  }

  /** Names the code at a return address. The caller's frame knows, if it is at the call before. */
  codePill(value, caller) {
    const address = this.run.withoutSignature(value);
    const place = caller && this.run.place(caller.place);
    const MAX_GAP = 2;
    if (place && place.functionStart !== NULL && Math.abs(distance(caller.pc, address)) <= MAX_GAP) {
      const offset = `${place.cold ? '.cold' : ''}+${hex(distance(place.functionStart, address))}`;
      return having(el('span.pill', clipped('span', withoutParameters(place), place.function.full), offset),
        {title: place.function.full + offset});
    }
    const object = this.snapshot.objectAt(value);
    if (object) return el('span.pill', clipped('span', `text of ${object}`));
    return el('span.pill.data', value === NULL ? 'end of the stack' : 'outside text');
  }

  location(word, frame) {
    if (!frame) return el('span.at');
    if (word.address === NULL) return having(el('span.at', 'in reg'), {title: 'In a register, not in memory'});
    return having(el('span.at', `CFA${signed(distance(frame.cfa, word.address))}`), {title: word.address});
  }

  oldValue(word, frame) {
    const old = frame && this.oldFrames.get(frame.cfa);
    const same = old && this.run.place(old.place).functionStart === this.run.place(frame.place).functionStart;
    const words = same ? this.before.wordsOf(old) : this.before.borrowed;
    return words.find(each => each.address === word.address)?.value;
  }
}
