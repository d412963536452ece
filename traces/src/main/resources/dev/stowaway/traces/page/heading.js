// What stays the same at every step: the title, the notices, and a lesson's text and links.
'use strict';

function drawHeading(runs) {
  const {header} = runs[0];
  const {chapter} = DATA;
  const title = chapter ? `${chapter.number}. ${chapter.title}` : visible(baseName(header.program));
  const schemes = runs.map(run => schemeName(run.header)).join(' beside ');
  document.title = `${title} · ${schemes} · Stowaway`;
  byId('title').append(clipped('span', title));
  byId('facts').append(clipped('span', chapter ? header.isa : `${header.isa} · ${schemes} · seed ${BigInt(header.seed)}`));
  if (DATA.notices.length > 0) byId('notices').append(el('p.notice', clipped('span', DATA.notices.join(' '))));
  if (chapter) drawChapter(chapter, runs);
}

function drawChapter(chapter, runs) {
  const views = chapter.views.map(view => link(view));
  views[chapter.view].setAttribute('aria-current', 'page');
  const neighbour = (target, label) => target && having(link(target, label), {title: target.label});
  byId('course').append(
    el('span.group', ...views),
    el('span.group', neighbour(chapter.previous, '‹ Previous'), link(chapter.contents), neighbour(chapter.next, 'Next lesson ›')));

  const lines = Object.fromEntries(chapter.source.text.trimEnd().split(/\r?\n/).map((line, index) => [index + 1, line]));
  for (const run of runs) run.sources.set(chapter.source.file, lines);

  // Two runs need the whole width, so the text stays on the lesson's own page.
  byId('lesson').hidden = runs.length > 1;
  const answer = el('details', el('summary', 'Show the answer'), ...prose(chapter.answer));
  answer.ontoggle = () => answer.scrollIntoView({block: 'nearest'});
  byId('lesson').append(...prose(chapter.text), el('div.question', el('h2', 'Predict'), ...prose(chapter.question), answer));
}
