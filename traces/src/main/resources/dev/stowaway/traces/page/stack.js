// Draws the stacks, and folds the frames that have no part in the step.
'use strict';

/** How many frames with records are shown around the focus. */
const NEAREST_WITH_RECORDS = 5;
const OPENED_AT_ONCE = 40;
const ROOM_AROUND_FOCUS = 110;

function nearest(indexes, centre, limit) {
  return indexes.toSorted((a, b) => Math.abs(a - centre) - Math.abs(b - centre)).slice(0, limit);
}

/** The indexes of the frames that are drawn in full. */
function unfolded(snapshot, stack, view) {
  const {frames} = stack;
  const where = test => [...frames.keys()].filter(index => test(frames[index]));
  const centre = frames.includes(snapshot.focus) ? frames.indexOf(snapshot.focus) : frames.length - 1;
  const own = where(frame => !snapshot.isLibrary(frame));
  const shown = [
    ...nearest(where(frame => snapshot.holdsRecord(frame)), centre, NEAREST_WITH_RECORDS),
    ...where(frame => view.opened.has(frame.cfa)),
  ];
  if (stack.running) shown.push(centre, ...nearest(own, centre, view.framesShown));
  else if (snapshot.step.event.threads) shown.push(...own.slice(-1));
  return new Set(shown);
}

function fold(snapshot, frames, view) {
  const names = [...new Set(frames.map(frame => snapshot.run.place(frame.place).function.brief))];
  const noun = frames.every(frame => snapshot.isLibrary(frame)) ? 'library frame' : 'frame';
  const opened = frames.slice(-OPENED_AT_ONCE).map(frame => frame.cfa);
  const line = button('.fold', () => view.open(opened, `frame ${opened[0]}`),
    el('span', `▸ ${count(frames.length, noun)}`), clipped('small', names.slice(0, 8).join(', ')));
  line.dataset.key = `fold ${frames[0].cfa}`;
  return line;
}

function stackTitle(snapshot, stack) {
  if (stack.suspended && !stack.owner) return el('h3', 'Another stack ', el('small', `left by thread ${stack.thread}`));
  const deadlocked = snapshot.step.event.threads;
  const state = deadlocked ? 'blocked' : stack.running ? '▶ running' : stack.suspended ? 'suspended' : 'not running';
  return el('h3', `${stack.owner || `Thread ${stack.thread}`} `, el('small', state));
}

/** Where a stack has come to a halt: the user's last line, and the library function that it calls. */
function halt(snapshot, stack) {
  const waiting = snapshot.step.event.threads?.find(each => each.thread === stack.thread);
  const levels = stack.frames.flatMap(frame => snapshot.run.place(frame.place).levels);
  const last = levels.findLastIndex(level => level.own);
  if (last < 0 || !(waiting || (stack.suspended && stack.owner))) return null;
  const callee = levels[last + 1] ? `${levels[last + 1].function.brief}, called from ` : '';
  return el('p.halt', `in ${callee}${levels[last].function.brief}, ${lineName(levels[last])}`);
}

/** A stack that is not running shows only its records, and has one fold, beside its title. */
function drawStack(snapshot, stack, painter, view) {
  const shown = unfolded(snapshot, stack, view);
  const title = (snapshot.stacks.length > 1 || snapshot.run.tracks.length > 1 || !stack.running) && stackTitle(snapshot, stack);
  const element = marked(el('div.stack', title, halt(snapshot, stack)), 'idle', !stack.running);
  if (stack.cut) element.append(el('p.empty', 'The frames further out were not recorded.'));
  let hidden = [];
  const endFold = parent => {
    if (hidden.length > 0) parent.append(fold(snapshot, hidden, view));
    hidden = [];
  };
  stack.frames.forEach((frame, index) => {
    if (!shown.has(index)) {
      hidden.push(frame);
      return;
    }
    if (stack.running) endFold(element);
    element.append(painter.frame(frame, stack.frames[index - 1]));
  });
  endFold(stack.running ? element : title);
  return element;
}

/** The borrowed words that are in no frame, and the records that nothing leads to any more. */
function drawOutside(snapshot, painter) {
  const rows = snapshot.wordsOutside().map(word => painter.outside(word));
  const inFrames = new Set(snapshot.stacks.flatMap(stack => stack.frames).flatMap(frame => snapshot.chainFrom(frame.value)));
  const adrift = [...snapshot.records.values()].filter(record => !painter.drawn.has(record) && !inFrames.has(record));
  return adrift.length > 0 ? [...rows, painter.adrift(adrift.slice(-MAX_CHAIN))] : rows;
}

/** The last step's ways on. */
function ending({isOver, run}, stepper) {
  const {chapter} = DATA;
  const question = byId('question');
  const ask = () => {
    question.scrollIntoView({block: 'center'});
    question.querySelector('button').focus({preventScroll: true});
  };
  return el('div.primer.over',
    isOver && el('p', el('strong', 'The run is over.'), ' No frame is left.'),
    el('div.ways',
      run.termination && button('', () => stepper.jumpTo(stepper.termination), 'Why it terminated'),
      question && button('', ask, 'Answer the question'),
      button('', () => stepper.jumpTo(0), 'Start again'),
      chapter && el('span.group', nextLink(chapter) ?? link(chapter.contents))));
}

/** Fills the panel, and returns the arrows so that the caller can set the values flying. */
function drawStacks(panel, snapshot, before, view) {
  const arrows = new Arrows();
  const painter = new FramePainter(snapshot, before, arrows, view);
  const sheet = el('div.sheet', ...snapshot.stacks.map(stack => drawStack(snapshot, stack, painter, view)));
  const running = sheet.querySelector('.stack:not(.idle)');
  const outside = drawOutside(snapshot, painter);
  if (running) running.after(...outside);
  else sheet.append(...outside);
  if (snapshot.step.moreStacks > 0) sheet.append(el('p.empty', `${count(snapshot.step.moreStacks, 'more stack')} not shown.`));
  if (snapshot.step.kind === 'end') {
    sheet.prepend(ending(snapshot, view.stepper));
  } else if (snapshot.stacks.length === 0) {
    sheet.append(snapshot.step.kind === 'load' ? byId('primer').content.cloneNode(true) : el('p.empty', 'No frames.'));
  }

  panel.replaceChildren(sheet);
  arrows.drawOn(sheet);
  // What matters most comes last, and so is sure to be in sight.
  const swapped = sheet.querySelector('.swapped');
  const focus = sheet.querySelector('.focus');
  if (snapshot.step.kind === 'end') {
    panel.scrollTop = 0;
    return arrows;
  }
  if (focus) reveal(panel, focus, ROOM_AROUND_FOCUS);
  for (const part of [outside[0], focus, swapped?.closest('.frame'), swapped]) {
    if (part) reveal(panel, part);
  }
  return arrows;
}
