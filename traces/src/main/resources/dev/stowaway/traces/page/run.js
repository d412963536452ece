// One run's data, as RunModel.java describes it. Addresses are hexadecimal strings, because a JavaScript
// number has only 53 bits, and become BigInts for arithmetic.
'use strict';

const NULL = '0x0';
const hex = number => `0x${number.toString(16)}`;
const distance = (from, to) => Number(BigInt(to) - BigInt(from));
const within = (address, start, end) => distance(start, address) >= 0 && distance(address, end) > 0;
const signed = number => number < 0 ? `${number}` : `+${number}`;

const withoutParameters = place => place.function.brief.replace(/\(([^()]|\([^()]*\))*\)( const)?$/, '');

const UNKNOWN_PLACE = {
  function: {full: 'unknown code', brief: 'unknown code'},
  functionStart: NULL, object: '', library: true, levels: [], disassembly: [],
};

/** The innermost line of the user's program at a place, through inlined calls. */
const ownLevel = place => place.levels.findLast(level => level.own);

const lineName = level => level?.file ? `${baseName(level.file)}:${level.line}` : '';

class Run {
  constructor(model) {
    Object.assign(this, model);
    for (const step of this.steps) {
      step.sentence = model.sentences[step.sentence];
      step.event = model.details[step.event];
    }
    this.sources = new Map(Object.entries(model.sources));
    this.mask = BigInt(model.addressMask);
    this.tracks = [...new Set(this.steps.map(step => step.track))];
    this.writes = this.decodeOutput();
    this.searches = this.indexSearches();
    this.arena = this.findArena();
  }

  place(index) {
    return this.places[index] ?? UNKNOWN_PLACE;
  }

  withoutSignature(value) {
    return hex(BigInt(value) & this.mask);
  }

  /** One version of a list, from its links (see ListVersions.java). */
  list(table, version) {
    const items = [];
    for (let link = version; link >= 0; link = table.links[link][1]) {
      items.push(table.items[table.links[link][0]]);
    }
    return items.reverse();
  }

  /** What the program has printed up to a step, from the last writes only. */
  outputAt(index) {
    const MAX_WRITES = 100;
    const end = this.writes.findLastIndex(write => write.index <= index) + 1;
    return this.writes.slice(Math.max(0, end - MAX_WRITES), end);
  }

  /** What it prints after a step, if all of its output is short enough to be shown at once. */
  outputAfter(index) {
    const MAX_LENGTH = 600;
    const short = this.writes.length < MAX_LENGTH && this.writes.reduce((sum, write) => sum + write.text.length, 0) < MAX_LENGTH;
    return short ? this.writes.filter(write => write.index > index).map(write => write.text).join('') : '';
  }

  /** What the search that a step belongs to has found in a frame so far. */
  findingAt(index, frame) {
    const found = this.searches[index]?.get(frame.cfa);
    if (!(found <= index)) return null;
    // A destructor's frame can lie where one that was searched has been.
    const {place, finding} = this.steps[found];
    return this.place(place).functionStart === this.place(frame.place).functionStart ? finding : null;
  }

  decodeOutput() {
    // A character's bytes may be split between two writes, so each stream keeps its decoder.
    const decoders = new Map();
    const write = (index, stream, bytes) => {
      if (!decoders.has(stream)) decoders.set(stream, new TextDecoder());
      const text = decoders.get(stream).decode(Uint8Array.from(bytes, c => c.charCodeAt(0)), {stream: true});
      return {index, stream, text: visible(text)};
    };
    const writes = this.earlierOutput ? [write(-1, 1, this.earlierOutput)] : [];
    this.steps.forEach(({kind, event}, index) => {
      if (kind === 'output') writes.push(write(index, event.stream, event.bytes));
    });
    return writes;
  }

  /** For each step, the search of its stack's exception in flight: a step's index by frame. */
  indexSearches() {
    const open = new Map();
    return this.steps.map((step, index) => {
      const base = this.stacks[step.stacks].find(stack => stack.running)?.base;
      if (!open.has(base)) open.set(base, []);
      const searches = open.get(base);
      if (step.kind === 'throw' || step.kind === 'rethrow') searches.push(new Map());
      if (step.kind === 'search-frame') searches.at(-1)?.set(step.event.cfa, index);
      return step.kind === 'begin-catch' ? searches.pop() : searches.at(-1);
    });
  }

  /** The stretch of the arena that this run's records lie in. */
  findArena() {
    const addresses = this.records.items.map(record => BigInt(record.address));
    if (addresses.length === 0) return null;
    return {
      start: addresses.reduce((a, b) => a < b ? a : b),
      end: addresses.reduce((a, b) => a > b ? a : b) + BigInt(this.wordSize),
    };
  }
}
