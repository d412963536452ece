// The source, the instructions and the table entries at one place, and the program's output.
'use strict';

const SOURCE_LINES_AROUND = 60;
const TOKENS = /(\/\/.*)|("(?:[^"\\]|\\.)*")|\b(throw|try|catch|noexcept)\b/;
const TOKEN_CLASSES = [null, 'span.comment', 'span.string', 'b.keyword'];

function highlighted(line) {
  return visible(line).split(TOKENS).map((part, index) => {
    const spec = TOKEN_CLASSES[index % TOKEN_CLASSES.length];
    return part && spec ? el(spec, part) : part;
  });
}

function fill(panel, caption, ...children) {
  panel.querySelector('small').replaceWith(clipped('small', caption));
  const body = panel.querySelector('.body');
  body.replaceChildren(...children);
  const current = body.querySelector('.current');
  if (current) reveal(body, current, 4 * current.offsetHeight);
}

/** Whether a panel shows this already. Most steps leave the source and the output as they are. */
function isShowing(panel, key) {
  const same = panel.dataset.showing === key;
  panel.dataset.showing = key;
  return same;
}

function listingLine(current, number, ...text) {
  const line = el('div.line', el('span.pointer', current ? '▶' : ''), el('span.number', number), el('span.text', ...text));
  if (current) line.setAttribute('aria-current', 'true');
  return marked(line, 'current', current);
}

/** `place` is a file and a line, which may be 0. `note` says why it is not the one that was asked for. */
function drawSource(panel, run, place, note) {
  if (isShowing(panel, `${place.file}:${place.line}${note}`)) return;
  const lines = run.sources.get(place.file);
  if (!lines || (place.line > 0 && !(place.line in lines))) {
    const reason = place.file
      ? `${place.file} could not be read. --source-root says where to look.`
      : 'No line information for this code. A program that is compiled with -g has it.';
    fill(panel, lineName(place), el('p.empty', reason));
    return;
  }
  const known = Object.keys(lines).map(Number);
  const shown = known.filter(number => Math.abs(number - (place.line || known[0])) <= SOURCE_LINES_AROUND);
  fill(panel, baseName(place.file) + (place.line ? `:${place.line}` : '') + note, ...shown.flatMap((number, index) => [
    ...index > 0 && shown[index - 1] !== number - 1 ? [listingLine(false, '⋯')] : [],
    listingLine(number === place.line, number, ...highlighted(lines[number])),
  ]));
}

function drawInstructions(panel, place, callSite) {
  const lines = place.disassembly.map(({address, size, text, callee}) => {
    const [mnemonic, operands = ''] = text.split(/ (.*)/);
    const line = listingLine(within(place.address, address, BigInt(address) + BigInt(size)), address.slice(2),
      el('b', mnemonic.padEnd(4)), ' ', callee.full ? having(el('span.callee', callee.brief), {title: `${operands}: ${callee.full}`}) : operands,
      address === callSite?.landingPad && el('span.pad', 'landing pad'));
    return marked(line, 'covered', callSite && within(address, callSite.start, callSite.end));
  });
  fill(panel, place.address ? place.function.brief : '', ...lines.length ? lines : [el('p.empty', 'No instructions to show.')]);
}

function actionText({selector, types}, mustNotThrow) {
  if (mustNotThrow && selector >= 0 && types.length === 0) return 'to std::terminate';
  const names = types.map(type => type.brief).join(', ');
  if (selector === 0) return 'cleanup';
  return selector > 0 ? `catch (${names || '...'})` : `throw (${names})`;
}

function entry(inForce, name, value, title = '') {
  const line = el('div.entry', el('span.pointer', inForce ? '▶' : ''), el('span.name', name), el('span.rule', value));
  return marked(having(line, {title}), 'in-force', inForce);
}

const tableTitle = (name, range) => el('h3', name, range && el('small', ` ${range.start.slice(2)}–${range.end.slice(2)}`));

function callSiteEntries({callSite: site, mustNotThrow}, selector) {
  if (!site) return [tableTitle('Call site'), el('p.none', 'No entry covers this address.')];
  if (site.landingPad === NULL) return [tableTitle('Call site', site), el('p.none', 'No landing pad.')];
  const actions = site.actions.length > 0 ? site.actions : [{selector: 0, types: []}];
  return [
    tableTitle('Call site', site),
    entry(false, 'pad', site.landingPad),
    ...actions.map(action => entry(action.selector === selector, `action ${action.selector}`, actionText(action, mustNotThrow),
      action.types.map(type => type.full).join(', '))),
  ];
}

function rowEntries(row, frame) {
  if (!row) return [tableTitle('CFI row'), el('p.none', 'No unwind entry covers this address.')];
  const slotRule = frame && frame.slot !== NULL && `[CFA${signed(distance(frame.cfa, frame.slot))}]`;
  const rules = Object.entries(row.rules).toSorted((a, b) => (b[1] === slotRule) - (a[1] === slotRule));
  return [
    tableTitle('CFI row', row),
    entry(false, 'CFA', row.cfa, frame?.cfa),
    ...rules.map(([register, rule]) => entry(rule === slotRule, register, rule === slotRule ? `${rule} slot` : rule)),
    ...row.signed ? [el('p.none', 'The return address is signed.')] : [],
  ];
}

/** `selector` is that of the action entry which decided this step, if one did. */
function drawTables(panel, place, frame, selector) {
  fill(panel, '', ...place.address
    ? [el('div', ...callSiteEntries(place, selector)), el('div', ...rowEntries(place.row, frame))]
    : [el('p.empty', 'No entries to show.')]);
}

function drawOutput(panel, run, index) {
  const writes = run.outputAt(index);
  if (isShowing(panel, `${writes.at(-1)?.index} ${writes.at(-1)?.index === index}`)) return;
  const body = panel.querySelector('.body');
  body.replaceChildren(...writes.map(write => {
    const span = el(write.stream === 1 ? 'span' : 'i.stderr', write.text);
    return marked(having(span, {title: write.stream === 1 ? '' : 'standard error'}), 'fresh', write.index === index);
  }));
  body.dataset.rest = run.outputAfter(index);
  if (body.lastChild) reveal(body, body.lastChild, 0);
}
