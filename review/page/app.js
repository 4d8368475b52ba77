// The state of the page, and what keys and clicks do to it.
/* global element, byId, count, Rows, sourceLine, endOfBlock, isDoubtful, describeLine,
   describeDetails, describeViolation, violationsView, changesView, provenanceView */

/** @type {Model} */
const model = JSON.parse(byId('model').textContent || '');
const violated = new Map((model.violations || []).map((each) => [each.id, each]));
const searchBox = /** @type {HTMLInputElement} */ (byId('search'));

/** @type {Record<string, (line: Line) => boolean>} */
const FILTERS = {
  All: () => true,
  Undecided: (line) => line.status === 'inferred',
  Doubtful: isDoubtful,
  Enforced: (line) => line.enforced,
  Observed: (line) => !line.enforced && line.status !== 'rejected',
  Accepted: (line) => line.status === 'accepted',
  Rejected: (line) => line.status === 'rejected',
  ...violated.size > 0 ? {Violated: (line) => violated.has(line.id)} : {},
};

/** @typedef {{section: Section, line?: Line}} Entry a line, or a heading if it has none */

const state = {
  filter: 'All',
  chosen: -1,
  /** @type {Section | undefined} */
  section: undefined,
  firstLine: -1,
  lastLine: -1,
  /** Decisions wait for each other, so that quick keys act in order. */
  saving: Promise.resolve(),
};

// The list follows the source: what belongs to no file, then file by file.
model.sections.sort((a, b) => a.file - b.file || a.line - b.line);

/**
 * @param {string} action
 * @param {Record<string, string>} body
 */
async function ask(action, body) {
  const token = new URLSearchParams(location.search).get('token') || '';
  const response = await fetch(action,
      {method: 'POST', headers: {'X-Tacit-Token': token}, body: JSON.stringify(body)})
      .catch(() => Promise.reject(new Error('tacit review is no longer running.')));
  if (!response.ok) {
    throw new Error(await response.text());
  }
  return response.json();
}

/** @param {Error} [error] */
function showProblem(error) {
  byId('problem').hidden = !error;
  byId('problem').textContent = error ? error.message : '';
}

/** @type {Rows<string>} */
const source = new Rows(byId('source'), (text, index) => {
  const row = sourceLine(text, index);
  row.classList.toggle('chosen', index === state.firstLine);
  row.classList.toggle('outside', index < state.firstLine || index > state.lastLine);
  return row;
});

/** @type {Rows<{title: string, index: number, section?: Section, lines?: number}>} */
const tree = new Rows(byId('tree'), ({title, index, section, lines}) => {
  const row = !section ? element('div.file', element('span.grow', title)) :
    element('div.section', element('span.kind', section.kind[0]), element('span.grow', title),
        element('span.faint', String(lines)));
  row.classList.toggle('chosen', !!section && section === state.section);
  row.title = section ? `${section.kind} ${section.signature}` : title;
  row.onmousedown = () => choose(index, true);
  return row;
});

/** @type {Rows<Entry>} */
const list = new Rows(byId('list'), ({section, line}, index) => {
  const row = line ? lineRow(line) : element('div.heading',
      element('span.word', section.kind), element('span.grow', section.signature));
  row.classList.toggle('chosen', index === state.chosen);
  row.setAttribute('role', line ? 'option' : 'presentation');
  row.setAttribute('aria-selected', String(index === state.chosen));
  row.onmousedown = () => choose(line ? index : index + 1);
  return row;
});

/** @param {Line} line */
function lineRow(line) {
  const [style, mark] = line.status === 'rejected' ? ['faint', '✕'] :
    violated.has(line.id) ? ['violated', '!'] :
    line.status === 'accepted' ? ['accepted', '✓'] :
    isDoubtful(line) ? ['doubtful', '?'] : ['faint', ''];
  const kind = line.status === 'rejected' ? '.rejected' : line.enforced ? '' : '.observed';
  return element(`div${kind}`, element(`span.mark.${style}`, mark),
      element('span.keyword', line.keyword), element('span.grow.code', line.text),
      element('span.tally', line.runs > 0 ? count(line.runs, 'run') : 'by hand'));
}

function chosenLine() {
  return (list.items[state.chosen] || {}).line;
}

function showCounts() {
  const lines = model.sections.flatMap((section) => section.lines);
  byId('filters').replaceChildren(...Object.entries(FILTERS).map(([name, test]) => {
    const button = element('button', `${name} `,
        element('span.faint', lines.filter(test).length.toLocaleString('en')));
    button.setAttribute('aria-pressed', String(name === state.filter));
    button.onclick = () => setFilter(name);
    return button;
  }));
  const decided = lines.length - lines.filter(FILTERS.Undecided).length;
  byId('progress').textContent = `${count(model.runs, 'run')} · ` + (model.served ?
    `${decided.toLocaleString('en')} of ${count(lines.length, 'line')} decided` : 'read-only');
}

/**
 * Builds the list and the tree anew. The line with that id is chosen, or else the first.
 * @param {string} [id]
 * @param {Set<string>} [staying] ids to show even though they no longer pass the filter
 */
function refresh(id, staying = new Set()) {
  const words = searchBox.value.toLowerCase().split(' ').filter(Boolean);
  /** @type {Entry[]} */
  const entries = [];
  /** @type {typeof tree.items} */
  const branches = [];
  let file = NaN;
  for (const section of model.sections) {
    const lines = section.lines.filter((line) => {
      const text = words.length > 0 ?
        `${section.signature} ${line.text} ${line.note} ${line.id}`.toLowerCase() : '';
      return staying.has(line.id) ||
        (FILTERS[state.filter](line) && words.every((word) => text.includes(word)));
    });
    if (lines.length > 0) {
      const index = entries.push({section});
      lines.forEach((line) => entries.push({section, line}));
      if (file !== section.file) {
        file = section.file;
        branches.push({title: file < 0 ? 'Shared' : model.files[file].name, index});
      }
      branches.push({title: section.name, index, section, lines: lines.length});
    }
  }
  list.set(entries);
  tree.set(branches);
  showCounts();
  choose(Math.max(1, entries.findIndex(({line}) => line && line.id === id)));
}

/** @param {string} name */
function setFilter(name) {
  state.filter = name;
  refresh((chosenLine() || {}).id);
}

/** @param {Section | undefined} section */
function showSource(section) {
  const file = section && model.files[section.file];
  const lines = file && file.text ? file.text.split('\n') : [];
  state.section = section;
  state.firstLine = section ? section.line - 1 : -1;
  state.lastLine = lines.length > 0 ? endOfBlock(lines, Math.max(0, state.firstLine)) : -1;
  byId('file').textContent = !file ? 'No source for this part of the spec' :
    file.text === null ? `${file.name} was not found` : `${file.name}:${state.firstLine + 1}`;
  source.set(lines);
  source.reveal(state.firstLine, true);
  tree.reveal(tree.items.findIndex((branch) => branch.section === section));
}

/** @param {number} index */
function choose(index, atTop = false) {
  state.chosen = index;
  const {section, line} = list.items[index] || {};
  list.reveal(index, atTop);
  if (section !== state.section) {
    showSource(section);
  }
  showEvidence(line);
}

/** @param {Line | undefined} line */
function showEvidence(line) {
  if (!line) {
    byId('evidence').replaceChildren(element('p.faint', 'No line matches.'));
    return;
  }
  const buttons = COMMANDS.filter(({button}) => button && model.served).map(({keys, button, run}) =>
    Object.assign(element('button', `${button} `, element('kbd', keys[0])), {onclick: run}));
  const details = element('div.details');
  const violation = violated.get(line.id);
  byId('evidence').replaceChildren(...describeLine(line),
      ...violation ? describeViolation(violation) : [], element('div.actions', ...buttons), details);
  if (!model.served) {
    details.append(...describeDetails(line.details || {message: 'This page has no samples.'}));
    return;
  }
  // A line that the keys only pass over is not asked for.
  setTimeout(() => details.isConnected && ask('details', {id: line.id})
      .then((found) => details.append(...describeDetails(found)), showProblem), 40);
}

/** @param {number} direction */
function step(direction, bySection = false) {
  const {items} = list;
  for (let index = state.chosen + direction; items[index]; index += direction) {
    if (items[index].line && !(bySection && items[index - 1].line)) {
      choose(index, bySection);
      return;
    }
  }
}

/**
 * @param {string} action
 * @param {Record<string, string>} [fields]
 */
function decide(action, fields = {}) {
  const {section, line} = list.items[state.chosen] || {};
  if (!line || !model.served) {
    return;
  }
  if (action === 'accept' || action === 'reject') {
    step(1);
  }
  state.saving = state.saving.then(async () => {
    /** @type {{id: string, lines: Line[]}} */
    const saved = await ask(action, {id: line.id, ...fields});
    // Lines keep their places, so that nothing moves under the reviewer's eyes.
    const order = section.lines.map((each) => each.id);
    const rank = (/** @type {Line} */ {id}) =>
      order.includes(id) ? order.indexOf(id) : order.indexOf(line.id) + 0.5;
    section.lines = saved.lines.sort((a, b) => rank(a) - rank(b));
    const shown = new Set([saved.id, ...list.items.map((each) => (each.line || line).id)]);
    const form = byId('evidence').querySelector('form');
    const isTyping = form && form.contains(document.activeElement) && !form.dataset.sent;
    showProblem();
    refresh(action === 'edit' ? saved.id : (chosenLine() || line).id, shown);
    if (isTyping) {
      showForm(form);
    }
  }).catch(showProblem);
}

/** @param {HTMLElement} form */
function showForm(form) {
  byId('evidence').querySelectorAll('form').forEach((other) => other.remove());
  byId('evidence').querySelectorAll('.actions').forEach((actions) => actions.before(form));
  form.querySelectorAll('input').forEach((input) => input.focus());
}

/** @param {'edit' | 'note'} action */
function write(action) {
  const line = chosenLine();
  if (!line || !model.served) {
    return;
  }
  const input = document.createElement('input');
  input.className = action === 'edit' ? 'code' : '';
  input.value = action === 'edit' ? line.text : line.note.replace(/\n/g, ' ');
  input.spellcheck = action === 'note';
  input.setAttribute('aria-label', action === 'edit' ? 'Invariant' : 'Note');
  const verdict = element('p.faint', 'Enter saves, and Escape cancels.');
  const form = element('form', input, verdict);
  input.oninput = () => {
    const text = input.value;
    const isCurrent = () => action === 'edit' && text === input.value;
    setTimeout(() => isCurrent() && ask('try', {id: line.id, text}).then((trial) => isCurrent() &&
      Object.assign(verdict, {className: trial.verdict, textContent: trial.message}), showProblem),
    120);
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    form.dataset.sent = 'yes';
    decide(action, {[action === 'edit' ? 'text' : 'note']: input.value});
  };
  showForm(form);
}

/** @type {[string, (() => HTMLElement[]) | null][]} */
const views = [['Invariants', null]];
if (model.violations) {
  views.push([`Violations (${violated.size})`, () => violationsView([...violated.values()], (id) => {
    showView(0);
    state.filter = 'All';
    searchBox.value = '';
    refresh(id);
  })]);
}
if (model.changes) {
  views.push([`Changes (${model.changes.length})`, () => changesView(model.changes || [])]);
}
views.push(['Provenance', () => provenanceView(model)]);

/** @param {number} index */
function showView(index) {
  const build = views[index][1];
  byId('review').hidden = !!build;
  byId('other').hidden = !build;
  byId('other').replaceChildren();
  (build ? build() : []).forEach((part) => byId('other').append(part));
  byId('tabs').replaceChildren(...views.map(([title], i) => {
    const button = Object.assign(element('button', title), {onclick: () => showView(i)});
    button.setAttribute('aria-current', String(i === index));
    return button;
  }));
}

function nextFilter() {
  const names = Object.keys(FILTERS);
  setFilter(names[(names.indexOf(state.filter) + 1) % names.length]);
}

/** @type {{keys: string[], help: string, button?: string, run: () => void}[]} */
const COMMANDS = [
  {keys: ['j', 'ArrowDown'], help: 'Next line', run: () => step(1)},
  {keys: ['k', 'ArrowUp'], help: 'Previous line', run: () => step(-1)},
  {keys: ['J', 'PageDown'], help: 'Next function or type', run: () => step(1, true)},
  {keys: ['K', 'PageUp'], help: 'Previous function or type', run: () => step(-1, true)},
  {keys: ['a'], help: 'Accept: always enforce it', button: 'Accept', run: () => decide('accept')},
  {keys: ['r'], help: 'Reject: never enforce it', button: 'Reject', run: () => decide('reject')},
  {keys: ['e'], help: 'Edit, and test on the traces', button: 'Edit', run: () => write('edit')},
  {keys: ['n'], help: 'Write a note', button: 'Note', run: () => write('note')},
  {keys: ['u'], help: 'Take back the decision', button: 'Undo', run: () => decide('reset')},
  {keys: ['/'], help: 'Search', run: () => searchBox.select()},
  {keys: ['f'], help: 'Next filter', run: nextFilter},
  {keys: ['?'], help: 'Show these keys', run: showKeys},
];

function showKeys() {
  const dialog = /** @type {HTMLDialogElement} */ (byId('keys'));
  const keys = [...COMMANDS, {keys: [`1–${views.length}`], help: 'Switch the view'}];
  dialog.replaceChildren(...keys.map((each) =>
    element('p', element('span', element('kbd', each.keys[0])), each.help)));
  dialog.onclick = () => dialog.close();
  dialog.showModal();
}

document.addEventListener('keydown', (event) => {
  const {key, target} = event;
  if (target instanceof HTMLInputElement) {
    if (key === 'Escape' || (target === searchBox && (key === 'Enter' || key === 'ArrowDown'))) {
      event.preventDefault();
      byId('list').focus();
      showProblem();
      showEvidence(chosenLine());
    }
    return;
  }
  if (event.ctrlKey || event.metaKey || event.altKey || byId('keys').hasAttribute('open')) {
    return;
  }
  const command = COMMANDS.find(({keys}) => keys.includes(key));
  if (views[Number(key) - 1]) {
    showView(Number(key) - 1);
  } else if (command && (!byId('review').hidden || key === '?')) {
    event.preventDefault();
    command.run();
  }
});

searchBox.oninput = () => refresh();
byId('show-keys').onclick = showKeys;
byId('name').textContent = model.name;
document.title = `${model.name} · tacit`;
showView(0);
refresh();
