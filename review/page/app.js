// The list of lines: what it shows, what is chosen in it, and the decisions on that.
/* global model, element, button, byId, count, Rows, showProblem, isDoubtful, describeLine,
   describeDetails, describeViolation, showSourceOf, violated, FILTERS, findLines, ask, takeStep,
   finishWriting, resumeWriting, keepRefusedText, showView, showActions */
/* exported openLine, openSection, step, extend, selectWhere, decide, undo, showSaved, nextFilter,
   restorePlace */

/** @typedef {{section: Section, line?: Line}} Entry a line, or a heading if it has none */

const searchBox = /** @type {HTMLInputElement} */ (byId('search'));
const state = {
  filter: violated.size > 0 || model.queue.length > 0 ? Object.keys(FILTERS)[0] : 'All',
  chosen: -1,
  /** @type {Set<string>} ids, where more than the chosen line is selected */
  selection: new Set(),
  /** @type {Set<string>} ids that stay in the list although they no longer pass its filter */
  staying: new Set(),
  /** What the evidence is of, so that it is not built again under the reviewer's hands. */
  shown: '',
};

// The list follows the source: what belongs to no file, then file by file.
model.sections.sort((a, b) => a.file - b.file || a.line - b.line);

/** @type {Rows<{title: string, section?: Section, lines?: number}>} */
const tree = new Rows(byId('tree'), ({title, section, lines}) => {
  const row = !section ? element('div.file', element('span.grow', title)) :
    element('div.section', element('span.kind', section.kind[0]), element('span.grow', title),
        element('span.faint', String(lines)));
  row.classList.toggle('chosen', !!section && section === chosen().section);
  row.title = section ? `${section.kind} ${section.signature}` : title;
  row.onmousedown = (event) => {
    event.preventDefault();
    section && openSection(section.key);
  };
  return row;
});

/** @type {Rows<Entry>} */
const list = new Rows(byId('list'), ({section, line}, index) => {
  const row = line ? lineRow(line) : element('div.heading',
      element('span.word', section.kind), element('span.grow', section.signature));
  const isSelected = !!line && state.selection.has(line.id);
  row.id = `row-${index}`;
  row.classList.toggle('chosen', index === state.chosen);
  row.classList.toggle('selected', isSelected);
  row.setAttribute('role', line ? 'option' : 'presentation');
  row.setAttribute('aria-selected', String(isSelected || index === state.chosen));
  row.onmousedown = (event) => {
    event.preventDefault();
    byId('list').focus();
    if (line && event.shiftKey) {
      extend(index);
      return;
    }
    choose(line ? index : index + 1);
    !line && selectWhere(true);
  };
  return row;
});

/** @param {Line} line */
function lineRow(line) {
  const [style, mark] = line.status === 'rejected' ? ['faint', '✕'] :
    line.status === 'accepted' ? ['accepted', '✓'] :
    violated.has(line.id) ? ['violated', '!'] :
    isDoubtful(line) ? ['doubtful', '?'] : ['faint', ''];
  const kind = line.status === 'rejected' ? '.rejected' : line.enforced ? '' : '.observed';
  return element(`div${kind}`, element(`span.mark.${style}`, mark),
      element('span.keyword', line.keyword), element('span.grow.code', line.text),
      !!line.note && element('span.faint', '✎'),
      element('span.tally', line.runs > 0 ? count(line.runs, 'run') : 'by hand'));
}

/** @return {Partial<Entry>} */
function chosen() {
  return list.items[state.chosen] || {};
}

function allLines() {
  return model.sections.flatMap((section) => section.lines);
}

const filterButtons = Object.keys(FILTERS).map((name) =>
  button('button', () => setFilter(name, name === 'Best' ? '' : undefined),
      `${name} `, element('span.faint')));
byId('filters').append(...filterButtons);

/** @param {Line[]} found by the search */
function showCounts(found) {
  Object.entries(FILTERS).forEach(([name, test], i) => {
    filterButtons[i].setAttribute('aria-pressed', String(name === state.filter));
    filterButtons[i].children[0].textContent = found.filter(test).length.toLocaleString('en');
  });
  const lines = allLines();
  const decided = lines.length - lines.filter(FILTERS.Undecided).length;
  byId('progress').textContent = `${count(model.runs, 'run')} · ` + (model.served ?
    `${decided.toLocaleString('en')} of ${count(lines.length, 'line')} decided` : 'read-only');
  const best = lines.filter(FILTERS.Best);
  const left = best.filter(FILTERS.Undecided).length;
  Object.assign(byId('advice'), {hidden: state.filter !== 'Best' || !model.served,
    className: left === 0 ? 'good' : '', textContent: left === 0 ?
      'That is enough: you have decided on the lines that matter most.' :
      `These matter most, the best first. ${left} of ${best.length} are left to decide on.`});
}

/** @param {{section: Section}[]} found */
function showTree(found) {
  /** @type {Map<Section, number>} */
  const counts = new Map();
  found.forEach(({section}) => counts.set(section, (counts.get(section) || 0) + 1));
  const sections = model.sections.filter((section) => counts.has(section));
  tree.set(sections.flatMap((section, i) => [
    ...i > 0 && sections[i - 1].file === section.file ? [] :
      [{title: section.file < 0 ? 'Shared' : model.files[section.file].name}],
    {title: section.name, section, lines: counts.get(section)},
  ]));
}

/** Builds the list anew. The line with that id is chosen, or else the first. */
function refresh(id = (chosen().line || {id: ''}).id) {
  const found = findLines(searchBox.value, state.filter);
  /** @type {Entry[]} */
  const entries = [];
  for (const {section, line} of found) {
    if (state.staying.has(line.id) || FILTERS[state.filter](line)) {
      const isNew = entries.length === 0 || entries[entries.length - 1].section !== section;
      entries.push(...isNew ? [{section}] : [], {section, line});
    }
  }
  list.set(entries);
  showTree(found);
  showCounts(found.map(({line}) => line));
  choose(Math.max(1, entries.findIndex(({line}) => line && line.id === id)), false, true);
}

/**
 * @param {string} name
 * @param {string} [id]
 */
function setFilter(name, id) {
  state.filter = name;
  state.staying.clear();
  state.selection.clear();
  refresh(id);
}

function nextFilter() {
  const names = Object.keys(FILTERS);
  setFilter(names[(names.indexOf(state.filter) + 1) % names.length]);
}

/** @param {string} id */
function openLine(id) {
  showView(0);
  state.shown = '';
  if (!list.items.some(({line}) => line && line.id === id)) {
    searchBox.value = '';
    setFilter('All', id);
  }
  choose(list.items.findIndex(({line}) => line && line.id === id));
}

/** @param {string} key */
function openSection(key) {
  showView(0);
  const isShown = () => list.items.findIndex(({section, line}) => line && section.key === key);
  if (isShown() < 0 || state.filter === 'Best') {
    setFilter('All');
  }
  if (isShown() < 0) {
    searchBox.value = '';
    refresh();
  }
  choose(isShown(), true);
}

let placeTimer = 0;

/** @param {number} index */
function choose(index, atTop = false, keepsSelection = false) {
  state.chosen = index;
  !keepsSelection && state.selection.clear();
  const {section, line} = chosen();
  list.reveal(index, atTop);
  byId('list').setAttribute('aria-activedescendant', `row-${index}`);
  tree.reveal(tree.items.findIndex((branch) => branch.section === section));
  resumeWriting(line);
  showActions(state.selection.size);
  if (state.shown !== JSON.stringify(line)) {
    state.shown = JSON.stringify(line);
    showSourceOf(section, line, line && violated.get(line.id));
    showEvidence(line);
  }
  // Browsers limit how often the address may change.
  clearTimeout(placeTimer);
  placeTimer = setTimeout(() => history.replaceState(null, '', '#' + new URLSearchParams(
      {filter: state.filter, search: searchBox.value, line: line ? line.id : ''})), 100);
}

function restorePlace() {
  const place = new URLSearchParams(location.hash.slice(1));
  const filter = place.get('filter') || '';
  searchBox.value = place.get('search') || '';
  state.staying.add(place.get('line') || '');
  state.filter = Object.keys(FILTERS).includes(filter) ? filter : state.filter;
  refresh(place.get('line') || '');
}

/** @param {Line | undefined} line */
function showEvidence(line) {
  const box = byId('evidence');
  box.contains(document.activeElement) && box.focus();
  if (!line) {
    box.replaceChildren(element('p.faint', 'No line matches.'));
    return;
  }
  const details = element('div.details');
  const violation = violated.get(line.id);
  const [claim, ...rest] = describeLine(line);
  box.replaceChildren(claim, ...violation ? describeViolation(violation) : [], ...rest, details);
  const show = (/** @type {Details} */ found) =>
    details.append(...describeDetails(found, violation ? violation.values : {}));
  if (!model.served) {
    show(line.details || {message: 'This page has no samples.'});
    return;
  }
  // A line that the keys only pass over is not asked for.
  setTimeout(() => details.isConnected &&
    ask('details', {id: line.id}).then(show, ({message}) => show({message})), 40);
}

/**
 * The next line in that direction that passes the test, or else the chosen one.
 * @param {number} direction
 * @param {(line: Line, index: number) => boolean} test
 */
function step(direction, test = () => true) {
  for (let index = state.chosen + direction; list.items[index]; index += direction) {
    const {line} = list.items[index];
    if (line && test(line, index)) {
      return index;
    }
  }
  return state.chosen;
}

/** @param {number} index */
function extend(index) {
  list.items.slice(Math.min(index, state.chosen), Math.max(index, state.chosen) + 1)
      .forEach(({line}) => line && state.selection.add(line.id));
  choose(index, false, true);
}

/** @param {boolean} isOneSection all of it, whatever is shown; or else all that is shown */
function selectWhere(isOneSection) {
  const {section} = chosen();
  // The queue scatters a function's lines, and what is selected must be seen.
  if (isOneSection && state.filter === 'Best') {
    setFilter('All');
  }
  const lines = isOneSection && section ? section.lines : list.items.map(({line}) => line);
  state.selection = new Set(lines.flatMap((line) => line ? [line.id] : []));
  state.selection.forEach((id) => state.staying.add(id));
  refresh();
}

/** @param {'accept' | 'reject' | 'reset'} action */
function decide(action) {
  const {line} = chosen();
  // To accept a line that is being edited is to accept the edit.
  if (!line || !model.served || finishWriting(action === 'accept')) {
    return;
  }
  const statusOf = (/** @type {Line} */ {grounds}) => action !== 'reset' ? `${action}ed` :
    grounds === 'written' ? 'written' : 'inferred';
  const selected = allLines().filter((each) =>
    state.selection.size > 0 ? state.selection.has(each.id) : each === line);
  // Deciding on many lines fills in around the decisions that were made one by one.
  const decided = selected.filter(({status}) => ['accepted', 'rejected'].includes(status));
  const isMixed = action !== 'reset' && selected.some(({status}) => status !== selected[0].status);
  const lines = selected.filter((each) =>
    each.status !== statusOf(each) && !(isMixed && decided.includes(each)));
  if (lines.length > 0) {
    takeStep(action, lines);
  }
  for (const each of lines) {
    each.status = statusOf(each);
    each.enforced = action === 'accept' ||
      (action === 'reset' && ['supported', 'written'].includes(each.grounds));
    state.staying.add(each.id);
  }
  refresh();
}

function undo() {
  if (model.served) {
    finishWriting(false);
    takeStep('undo', []);
  }
}

/**
 * @param {Step[]} steps
 * @param {Saved} saved
 * @param {boolean} isLatest whether the page has no later steps, which that would not show
 */
function showSaved(steps, {outcomes, sections}, isLatest) {
  /** @type {string[]} */
  let wanted = [];
  outcomes.forEach(({ids, error}, i) => {
    error && showProblem(error);
    error && keepRefusedText(steps[i]);
    const {action, lines} = steps[i];
    const isInView = action === 'edit' && lines[0].id === (chosen().line || {id: ''}).id;
    wanted = action === 'undo' || isInView ? ids : [];
    ids.forEach((id) => state.staying.add(id));
  });
  if (!isLatest) {
    return;
  }
  for (const section of model.sections) {
    // Lines keep their places, so that nothing moves under the reviewer's eyes.
    const order = new Map(section.lines.map(({id}, index) => [id, index]));
    const rank = (/** @type {Line} */ {id}) => order.has(id) ? order.get(id) || 0 : order.size;
    section.lines = (sections[section.key] || []).sort((a, b) => rank(a) - rank(b));
  }
  const ids = new Set(allLines().map(({id}) => id));
  const id = wanted.find((each) => ids.has(each));
  refresh(id);
  id && (chosen().line || {id: ''}).id !== id && openLine(id);
}

searchBox.oninput = () =>
  setFilter(['Best', 'Violated'].includes(state.filter) ? 'All' : state.filter, '');
