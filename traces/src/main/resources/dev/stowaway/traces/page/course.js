// The course's front page.
'use strict';

const PROGRESS = new Map([['right', '✓ answered'], ['tried', 'tried']]);

function lessonCard(lesson) {
  const rows = lesson.pages.map(row => el('div.links', ...row.map(each => link(each))));
  const progress = saved.get(`lesson ${lesson.number}`)?.progress;
  return el('li',
    el('span.number', lesson.number),
    el('h2', link(lesson.pages[0][0], lesson.title), PROGRESS.has(progress) && el(`small.progress.${progress}`, PROGRESS.get(progress))),
    el('div.question', ...prose(lesson.question)),
    ...rows);
}

function drawCourse() {
  const open = DATA.lessons.filter(lesson => saved.get(`lesson ${lesson.number}`)?.progress !== 'right');
  const done = DATA.lessons.length - open.length;
  const [next] = open;
  byId('resume').replaceChildren(
    el('span.group', next && link(next.pages[0][0], `${done > 0 ? 'Go on' : 'Start'} with lesson ${next.number} ›`)),
    el('span', `${done} of ${DATA.lessons.length} answered`));
  byId('lessons').replaceChildren(...DATA.lessons.map(lessonCard));
}

drawCourse();
// The Back button may bring the page back as it was left.
addEventListener('pageshow', () => {
  saved.load();
  applyTheme();
  drawCourse();
});
