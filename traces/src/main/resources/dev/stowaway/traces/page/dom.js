// Builds elements. Strings only ever become text nodes, so nothing from a guest is parsed as markup.
'use strict';

const byId = id => document.getElementById(id);
const DATA = JSON.parse(byId('data').textContent);

/** An element such as el('span.chip.code', 'text'). Children that are null or false are left out. */
function el(spec, ...children) {
  const [tag, ...classes] = spec.split('.');
  const element = document.createElement(tag);
  element.className = classes.join(' ');
  element.append(...children.filter(child => child != null && child !== false));
  return element;
}

/** Sets properties, and returns the element. */
const having = (element, properties) => Object.assign(element, properties);

/** Adds a class if the condition holds, and returns the element. */
function marked(element, name, condition) {
  element.classList.toggle(name, Boolean(condition));
  return element;
}

/** One line of text that ends in an ellipsis when it is too long. Its tooltip has all of it. */
const clipped = (spec, text, title = text) => having(el(`${spec}.clip`, text), {title});

const labelled = (spec, label) => clipped(spec, label.brief, label.full);

const link = (target, label = target.label) => having(el('a', label), {href: target.path});

const button = (spec, onclick, ...children) =>
  having(el(`button${spec}`, ...children), {type: 'button', onclick});

const count = (number, noun) => `${number.toLocaleString('en')} ${noun}${number === 1 ? '' : 's'}`;

const baseName = path => path.slice(path.lastIndexOf('/') + 1);

/** Paragraphs from a lesson's text, which has one on each line and backticks around code. */
function prose(text) {
  return text.split(/\n+/).map(line =>
    el('p', ...line.split('`').map((part, index) => index % 2 ? el('code', part) : part)));
}

/** Spells out the characters that could hide or reorder the text around them. */
function visible(text) {
  return text.replace(/(?![\n\t])[\p{Cc}\p{Cf}]/gu, c => `\\u{${c.codePointAt(0).toString(16)}}`);
}

/** Scrolls a panel as little as brings an element into sight, with a margin, or at least its top. */
function reveal(panel, element, margin = 4) {
  const outer = panel.getBoundingClientRect();
  const inner = element.getBoundingClientRect();
  const room = Math.min(margin, Math.max(0, (outer.height - inner.height) / 2));
  const down = Math.max(0, inner.bottom + room - outer.bottom);
  panel.scrollTop += Math.min(down, inner.top - room - outer.top);
}
