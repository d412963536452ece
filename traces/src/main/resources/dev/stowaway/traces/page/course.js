// The course's front page.
'use strict';

function lessonCard(lesson) {
  const rows = lesson.pages.map(row => el('div.links', ...row.map(each => link(each))));
  return el('li',
    el('span.number', lesson.number),
    el('h2', link(lesson.pages[0][0], lesson.title)),
    el('div.question', ...prose(lesson.question)),
    ...rows);
}

byId('lessons').append(...DATA.lessons.map(lessonCard));
