// What there is to see at one step: the stacks, the words in their frames, and where those point.
'use strict';

/** The words that built-in schemes keep outside every stack. */
const WORD_NAMES = new Map([['tls', 'Thread-local'], ['global', 'Global data']]);

class Snapshot {
  /** Without `withRecords`, the frames have no words and there are no records. */
  constructor(run, index, withRecords) {
    this.run = run;
    this.index = index;
    this.step = run.steps[index];
    this.withRecords = withRecords;
    // After a deadlock or a limit, the frames are still there.
    this.isOver = this.step.kind === 'end' && ['exited', 'killed'].includes(run.outcome);
    this.stacks = (this.isOver ? [] : run.stacks[this.step.stacks])
      .map(stack => ({...stack, frames: run.list(run.frames, stack.frames)}));
    this.frames = this.stacks.find(stack => stack.running)?.frames ?? [];
    this.records = new Map(withRecords && !this.isOver ? run.list(run.records, this.step.records).map(r => [r.address, r]) : []);
    this.text = run.text[this.step.text];
    this.borrowed = this.findBorrowed();
    this.focus = this.findFocus();
  }

  /** The frame that the step is about, or else the innermost of the program's own. */
  findFocus() {
    const {kind, event, place} = this.step;
    const innermost = test => this.frames.findLast(test);
    const isBlamed = frame => !this.isLibrary(frame) && this.run.place(frame.place).function.full === this.run.place(place).function.full;
    return (kind === 'terminate' && innermost(isBlamed))
      || (event.cfa && innermost(frame => frame.cfa === event.cfa))
      || (event.slot && event.slot !== NULL && innermost(frame => frame.slot === event.slot))
      || (event.to === 'register' && this.frames.at(-1))
      || innermost(frame => frame.pc === event.pc && (event.slot || !this.isLibrary(frame)))
      || innermost(frame => !this.isLibrary(frame))
      || this.frames.at(-1);
  }

  /** The words, other than return-address slots, that a scheme has put records into. */
  findBorrowed() {
    const slots = new Set([...this.records.values()].map(record => record.slot));
    if (this.step.kind === 'restore' && this.withRecords) slots.add(this.step.event.slot);
    const words = this.run.words[this.step.words].filter(word => slots.has(word.address));
    return words.map(word => ({...word, role: 'borrowed', name: 'borrowed', home: this.frameAround(word.address)}));
  }

  frameAround(address) {
    return this.stacks.flatMap(stack => stack.frames).find(frame => within(address, frame.sp, frame.cfa));
  }

  isLibrary(frame) {
    return this.run.place(frame.place).library;
  }

  /** The words of a frame that the tables or a scheme give a meaning, the highest first. */
  wordsOf(frame) {
    if (!this.withRecords) return [];
    const words = frame.saved.map(saved => ({...saved, role: 'saved', name: `saved ${saved.register}`}));
    if (frame.slot !== NULL || frame.value !== NULL) {
      words.push({address: frame.slot, value: frame.value, role: 'slot', name: 'return'});
    }
    for (const word of this.borrowed.filter(each => each.home === frame)) {
      const known = words.find(each => each.address === word.address);
      if (!known) words.push(word);
      else if (known.role === 'saved') known.role = 'borrowed';
    }
    return words.sort((a, b) => distance(a.address, b.address));
  }

  /** The borrowed words that lie in no frame, each with the name of where it is instead. */
  wordsOutside() {
    const NEAR = 4096;
    const isBelow = (word, stack) => {
      const gap = distance(word.address, stack.frames.at(-1)?.sp ?? NULL);
      return gap > 0 && gap <= NEAR;
    };
    return this.borrowed.filter(word => !word.home).map(word => ({
      ...word,
      name: 'word',
      where: WORD_NAMES.get(this.run.header.scheme)
        ?? (this.stacks.some(stack => isBelow(word, stack)) ? 'Below the stack pointer' : 'Outside the frames'),
    }));
  }

  recordAt(value) {
    return this.records.get(this.run.withoutSignature(value));
  }

  /** The records that a value leads to, the newest first. A broken scheme can make a loop. */
  chainFrom(value) {
    const chain = new Set();
    for (let r = this.recordAt(value); r && !chain.has(r); r = this.recordAt(r.displaced)) chain.add(r);
    return [...chain];
  }

  holdsRecord(frame) {
    return (this.records.size > 0 && Boolean(this.recordAt(frame.value)))
      || this.borrowed.some(word => word.home === frame);
  }

  /** The name of the object in whose text a value lies. */
  objectAt(value) {
    const address = this.run.withoutSignature(value);
    return Object.keys(this.text)
      .find(name => this.text[name].some(range => within(address, range.start, range.end)));
  }

  kindOf(value) {
    if (this.recordAt(value)) return 'record';
    return this.objectAt(value) ? 'code' : 'data';
  }

  /** Whether this step has put a record into a word, or taken one out. */
  isSwapped(word, frame) {
    const {kind, event} = this.step;
    if (kind === 'restore' && event.to === 'register' && frame === this.focus) return word.role === 'slot';
    return (kind === 'stash' || kind === 'restore') && event.slot !== NULL && word.address === event.slot;
  }

  /** The record that this step has unlinked, as it was. */
  unlinked() {
    const {event, exception} = this.step;
    return {address: event.record, displaced: event.value, slot: event.slot, exception, gone: true};
  }
}
