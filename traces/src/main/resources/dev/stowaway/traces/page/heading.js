// What stays the same at every step: the title, the notices, and a failing schedule.
'use strict';

function drawHeading(runs) {
  const {header} = runs[0];
  const {chapter, schedule} = DATA;
  const title = chapter ? `${chapter.number}. ${chapter.title}` : visible(baseName(header.program));
  const schemes = runs.map(run => schemeName(run.header)).join(' beside ');
  // A schedule decides the order of the threads, so the seed alone does not repeat such a run.
  const order = header.options.schedule ? `schedule ${visible(header.options.schedule)}` : `seed ${BigInt(header.seed)}`;
  document.title = `${title} · ${schemes} · Stowaway`;
  byId('title').append(clipped('span', title));
  byId('facts').append(clipped('span', chapter ? header.isa : `${header.isa} · ${schemes} · ${order}`));
  if (DATA.notices.length > 0) byId('notices').append(el('p.notice', DATA.notices.join(' ')));
  if (schedule) drawSchedule(schedule);
}

/** What each of two schemes is. */
function schemeDefinitions(runs) {
  return DATA.schemes.map((description, index) => description && el('p.scheme',
    el('b.letter', SIDES[index]), ' ', el('code', runs[index].header.scheme), `: ${description}.`));
}

function drawSchedule({token, command, threads, rows}) {
  const cells = row => threads.map(thread => el('td', thread === row.thread ? row.text : ''));
  const table = el('div.interleaving', el('table',
    el('thead', el('tr', ...threads.map(thread => el('th', thread)))),
    el('tbody', ...rows.map(row => marked(el('tr', ...cells(row)), 'decisive', /^(\*\*|!!)/.test(row.text))))));
  table.tabIndex = 0;
  byId('notices').append(having(el('details.panel.schedule',
    el('summary', 'The failing schedule: ', el('code.token', token)),
    el('p', 'To repeat it: ', el('code.command', command)),
    table), {open: true}));
  table.scrollTop = table.scrollHeight;
}
