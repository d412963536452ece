// Run in a page by Browser.java. It defines layoutFaults(), which lists what overlaps or is cut off.
// Scrolling inside a panel is allowed, and so is an ellipsis whose tooltip has the whole text.
'use strict';

function layoutFaults() {
  const SLACK = 1.5;
  const faults = [];
  const name = element => `${element.tagName.toLowerCase()}.${element.className} "${element.textContent.slice(0, 40)}"`;
  const common = (a, b) => ({
    left: Math.max(a.left, b.left), right: Math.min(a.right, b.right),
    top: Math.max(a.top, b.top), bottom: Math.min(a.bottom, b.bottom),
  });
  const isLarger = (box, size) => box.right - box.left > size && box.bottom - box.top > size;
  const sticksOut = (box, outer) => box.left < outer.left - SLACK || box.right > outer.right + SLACK
    || box.top < outer.top - SLACK || box.bottom > outer.bottom + SLACK;
  document.getAnimations().forEach(animation => animation.finish());

  const root = document.documentElement;
  if (root.scrollWidth > root.clientWidth) faults.push('the page scrolls sideways');
  for (const element of document.querySelectorAll('.controls button')) {
    const screen = {left: 0, top: 0, right: root.clientWidth, bottom: innerHeight};
    if (sticksOut(element.getBoundingClientRect(), screen)) faults.push(`off screen: ${name(element)}`);
  }
  for (const element of document.querySelectorAll('.body, .sentence, #aside, .notice, .interleaving')) {
    if (element.scrollWidth > element.clientWidth + SLACK) faults.push(`scrolls sideways: ${name(element)}`);
  }
  for (const element of document.querySelectorAll('.sentence, .notice, .contrast')) {
    if (element.scrollHeight > element.clientHeight + SLACK) faults.push(`does not fit: ${name(element)}`);
  }
  for (const element of document.querySelectorAll('.clip')) {
    if (element.scrollWidth > element.clientWidth && !element.title) faults.push(`cut off: ${name(element)}`);
  }
  for (const element of document.querySelectorAll('.swapped, .line.current')) {
    const panel = element.closest('.body');
    // Of a line that wraps to more than the panel's height, the start must be in sight.
    const {left, right, top, height} = element.getBoundingClientRect();
    const start = {left, right, top, bottom: top + Math.min(height, panel.clientHeight)};
    if (panel.checkVisibility() && sticksOut(start, panel.getBoundingClientRect())) {
      faults.push(`out of sight: ${name(element)}`);
    }
  }

  // Every piece of text, as far as it can be seen, stays in its box and off all other text.
  const clips = new Map([[null, {left: -Infinity, right: Infinity, top: -Infinity, bottom: Infinity}]]);
  const clipOf = element => {
    if (!clips.has(element)) {
      const outer = clipOf(element.parentElement);
      clips.set(element, getComputedStyle(element).overflowY === 'visible' ? outer : common(outer, element.getBoundingClientRect()));
    }
    return clips.get(element);
  };
  const pieces = [];
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const owner = walker.currentNode.parentElement;
    if (!walker.currentNode.data.trim() || !owner.checkVisibility() || owner.matches('.mark')) continue;
    const range = document.createRange();
    range.selectNodeContents(walker.currentNode);
    for (const whole of range.getClientRects()) {
      const box = common(whole, clipOf(owner));
      if (!isLarger(box, SLACK)) continue;
      const home = owner.closest('.card, .box, .exception, .badge, button, .panel, .notice, .controls, #timeline, header, li');
      if (home && sticksOut(box, home.getBoundingClientRect())) faults.push(`sticks out: ${name(owner)}`);
      // The page scrolls behind the controls, and a table behind its head.
      const layer = owner.closest('.controls, footer, thead');
      const covered = pieces.find(piece => piece.owner !== owner && piece.layer === layer && isLarger(common(piece.box, box), 2 * SLACK));
      if (covered) faults.push(`overlap: ${name(owner)} and ${name(covered.owner)}`);
      pieces.push({box, owner, layer});
    }
  }
  return faults;
}
