// What the reader's browser remembers: the theme, and the progress through the course.
'use strict';

const STORAGE_KEY = 'stowaway';

/** Each entry is a time and a value. Where two copies have an entry, the later one holds. */
const saved = {
  entries: new Map(),

  get(key) {
    return this.entries.get(key)?.[1];
  },

  set(key, value) {
    this.load();
    this.entries.set(key, [Date.now(), value]);
    this.store();
  },

  merge(json) {
    for (const [key, [time, value]] of JSON.parse(json ?? '[]')) {
      if (!(this.entries.get(key)?.[0] >= time)) this.entries.set(key, [time, value]);
    }
  },

  load() {
    unlessRefused(() => this.merge(localStorage.getItem(STORAGE_KEY)));
  },

  store() {
    unlessRefused(() => localStorage.setItem(STORAGE_KEY, JSON.stringify([...this.entries])));
  },

  /** Firefox gives each file on disk a storage of its own, so a link to another takes the entries along. */
  passTo(anchor) {
    const fields = new URLSearchParams(anchor.hash.slice(1));
    fields.set('saved', JSON.stringify([...this.entries]));
    anchor.hash = fields;
  },

  takeFromUrl() {
    const fields = new URLSearchParams(location.hash.slice(1));
    if (!fields.has('saved')) return;
    unlessRefused(() => this.merge(fields.get('saved')));
    this.store();
    fields.delete('saved');
    history.replaceState(null, '', fields.size > 0 ? `#${fields}` : location.pathname);
  },
};

/** A browser may have its storage turned off, and anyone can edit it. The page then forgets. */
function unlessRefused(action) {
  try {
    action();
  } catch {
    // Nothing depends on it.
  }
}

function applyTheme() {
  if (saved.get('theme')) document.documentElement.dataset.theme = saved.get('theme');
}

function switchTheme() {
  const system = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
  saved.set('theme', (saved.get('theme') ?? system) === 'dark' ? 'light' : 'dark');
  applyTheme();
}

saved.load();
saved.takeFromUrl();
applyTheme();
byId('theme').onclick = switchTheme;
addEventListener('click', ({target}) => {
  const anchor = target.closest('a');
  if (anchor?.protocol === 'file:' && anchor.pathname !== location.pathname) saved.passTo(anchor);
});
