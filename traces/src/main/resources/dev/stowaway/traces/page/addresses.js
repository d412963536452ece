// The address bar: the text ranges, the records and the stack in address order, and where a slot's
// value falls among them. Each region has its own scale, since the gaps are vastly larger.
'use strict';

function regionsOf(snapshot) {
  const regions = Object.entries(snapshot.text).filter(([, ranges]) => ranges.length > 0).map(([name, ranges]) => ({
    kind: 'code', name: Object.keys(snapshot.text).length > 1 ? name : `text of ${name}`, ranges,
    start: ranges.map(range => BigInt(range.start)).reduce((a, b) => a < b ? a : b),
    end: ranges.map(range => BigInt(range.end)).reduce((a, b) => a > b ? a : b),
  }));
  if (snapshot.run.arena) regions.push({kind: 'record', name: 'records', ...snapshot.run.arena});
  if (snapshot.frames.length > 0) {
    const [outer, inner] = [snapshot.frames[0], snapshot.frames.at(-1)];
    regions.push({kind: 'data', name: 'stack', start: BigInt(inner.sp), end: BigInt(outer.cfa === NULL ? outer.sp : outer.cfa)});
  }
  return regions.sort((a, b) => distance(b.start, a.start));
}

const percentInto = (region, address) =>
  100 * distance(region.start, address) / Math.max(1, distance(region.start, region.end));

function regionBox(region) {
  const span = `${hex(region.start)}–${hex(region.end)}`;
  const box = el(`div.region.${region.kind}`, clipped('span', region.name, `${region.name}: ${span}`), clipped('small', span));
  for (const range of region.ranges ?? []) {
    const left = percentInto(region, range.start);
    const part = having(el('i.range'), {title: `${range.start}–${range.end}`});
    Object.assign(part.style, {left: `${left}%`, width: `${percentInto(region, range.end) - left}%`});
    box.append(part);
  }
  return box;
}

/** The word that the bar is about: the one that the step has swapped, or else the frame's slot. */
function watchedWord(snapshot, frame) {
  const {kind, event} = snapshot.step;
  const owner = frame && withoutParameters(snapshot.run.place(frame.place));
  const words = frame ? snapshot.wordsOf(frame) : [];
  const swapped = frame === snapshot.focus && [...words, ...snapshot.borrowed].find(word => snapshot.isSwapped(word, frame));
  const word = swapped || words.find(each => each.role === 'slot');
  if (!word) return null;
  let name = word.role === 'slot' ? `slot of ${owner}` : `word at ${word.address}`;
  if (word.address === NULL) name = `link register in ${owner}`;
  const was = swapped && event.to !== 'newer-record' && (kind === 'stash' ? event.displaced : event.record);
  return {name, value: word.value, was};
}

/** Where the left pin's label would run into the right pin, it goes to the pin's other side. */
function keepApart(pins) {
  const [left, right] = pins.map(pin => ({pin, box: pin.getBoundingClientRect()})).sort((a, b) => a.box.left - b.box.left);
  marked(left.pin, 'flipped', left.box.right + 4 > right.box.left);
}

function drawAddresses(panel, snapshot, frame) {
  const regions = regionsOf(snapshot);
  const gaps = [...regions, null].map(() => el('div.gap'));
  const boxes = regions.map(regionBox);
  const pin = (value, spec, symbol, label) => {
    const address = BigInt(snapshot.run.withoutSignature(value));
    const next = regions.findIndex(region => address < region.end);
    const inside = next >= 0 && address >= regions[next].start;
    const marker = having(el(spec, el('span', symbol), label && el('span', label)), {title: value});
    marker.style.left = `${inside ? 4 + 0.92 * percentInto(regions[next], address) : 50}%`;
    (inside ? boxes[next] : gaps.at(next)).append(marker);
    return marker;
  };

  const word = watchedWord(snapshot, frame);
  let caption = '';
  let pins = [];
  if (word) {
    const verdict = {record: 'outside text, a record', code: 'in text, a return address', data: 'outside text, no record'};
    const signature = snapshot.run.withoutSignature(word.value) === word.value ? '' : ' (signed)';
    caption = `▼ ${word.name}: ${word.value}${signature} is ${verdict[snapshot.kindOf(word.value)]}`;
    pins = word.was
      ? [pin(word.was, 'b.pin.former', '▽', 'was'), pin(word.value, 'b.pin', '▼', 'now')]
      : [pin(word.value, 'b.pin', '▼')];
  }
  panel.querySelector('small').replaceWith(clipped('small', caption));
  panel.querySelector('.addresses').replaceChildren(...gaps.flatMap((gap, index) => boxes[index] ? [gap, boxes[index]] : [gap]));
  if (pins.length > 1) keepApart(pins);
}
