// Draws the list of lines, its filters, and the tree of files and functions.
/* global model, element, button, byId, count, Rows, isDoubtful, violated, FILTERS, findLines,
   allLines, sectionOf, listing, choice, listedLines, chosenLine, setListing, choose, extend,
   selectWhere, openSection, hasDraft, restoreFocus, leaveSearchOn */
/* exported searchBox, showList, showChosenRow */

/** @typedef {{line: Line, isHeading: boolean}} Entry a line, or the heading above it */
/** @typedef {'none' | 'near' | 'top'} Scroll how to bring the chosen line into view */

const searchBox = /** @type {HTMLInputElement} */ (byId('search'));

/**
 * Rows are built anew as they scroll, so one may not last from the press to the click.
 * @param {HTMLElement} row
 * @param {(event: MouseEvent) => void} action
 */
function onPress(row, action) {
  row.onmousedown = (event) => {
    if (event.button === 0) {
      event.preventDefault();
      action(event);
      restoreFocus();
    }
  };
}

/** @type {Rows<{title: string, section?: Section, lines?: number}>} */
const tree = new Rows(byId('tree'), ({title, section, lines}) => {
  if (!section) {
    return Object.assign(element('div.file', element('span.grow', title)), {title});
  }
  const row = element('div.section', element('span.kind', section.kind[0]),
      element('span.grow', title), element('span.faint', String(lines)));
  const chosen = chosenLine();
  row.classList.toggle('chosen', !!chosen && chosen.section === section.key);
  row.title = `${section.kind} ${section.signature}`;
  onPress(row, () => openSection(section.key));
  return row;
});

/** @type {Rows<Entry>} */
const list = new Rows(byId('list'), ({line, isHeading}) =>
  isHeading ? headingRow(line) : lineRow(line));

/** @param {Line} first */
function headingRow(first) {
  const {kind, signature} = sectionOf(first);
  const row = element('div.heading', element('span.word', kind), element('span.grow', signature));
  row.setAttribute('role', 'presentation');
  onPress(row, () => {
    choose(first, 'none');
    selectWhere(({section}) => section === first.section);
  });
  return row;
}

/** @param {Line} line */
function lineRow(line) {
  const [style, mark] = line.status === 'rejected' ? ['faint', '✕'] :
    line.status === 'accepted' ? ['accepted', '✓'] :
    violated.has(line.id) ? ['violated', '!'] :
    isDoubtful(line) ? ['doubtful', '?'] : ['faint', ''];
  const kind = line.status === 'rejected' ? '.rejected' : line.enforced ? '' : '.observed';
  const row = element(`div${kind}`, element(`span.mark.${style}`, mark),
      element('span.keyword', line.keyword), element('span.grow.code', line.text),
      line.detail && element('span.faint', 'detail'),
      hasDraft(line.id) && element('span.doubtful', 'not saved'),
      !!line.note && element('span.faint', '✎'),
      element('span.tally', line.runs > 0 ? count(line.runs, 'run') : 'by hand'));
  row.id = `line-${line.id}`;
  row.classList.toggle('chosen', line.id === choice.id);
  row.classList.toggle('selected', choice.selection.has(line.id));
  row.setAttribute('role', 'option');
  row.setAttribute('aria-selected', String(choice.selection.has(line.id)));
  // A row that scrolled from under the pointer would give a second click to another.
  onPress(row, ({shiftKey}) => shiftKey ? extend(line, 'none') : choose(line, 'none'));
  return row;
}

const filterButtons = Object.keys(FILTERS).map((name) =>
  button('button', () => setListing(name, listing.search, name === 'Best' ? '' : choice.id),
      `${name} `, element('span.faint')));
byId('filters').append(...filterButtons);

/** @param {Line[]} found by the search */
function showCounts(found) {
  Object.entries(FILTERS).forEach(([name, test], i) => {
    filterButtons[i].setAttribute('aria-pressed', String(name === listing.filter));
    filterButtons[i].children[0].textContent = found.filter(test).length.toLocaleString('en');
  });
  const lines = allLines();
  const decided = lines.length - lines.filter(FILTERS.Undecided).length;
  byId('progress').textContent = `${count(model.runs, 'run')} · ` + (model.served ?
    `${decided.toLocaleString('en')} of ${count(lines.length, 'line')} decided` : 'read-only');
}

/** @param {Line[]} found by the search */
function adviceOn(found) {
  if (listing.search.trim()) {
    const listed = new Set(listing.ids);
    const hidden = found.filter(({id}) => !listed.has(id)).length;
    return hidden === 0 ? [] : [`${count(hidden, 'matching line')} outside ${listing.filter}. `,
      button('button.link', () => setListing('All', listing.search, choice.id), 'Show all')];
  }
  if (listing.filter !== 'Best' || !model.served) {
    return [];
  }
  const best = found.filter(FILTERS.Best);
  const left = best.filter(FILTERS.Undecided).length;
  return left > 0 ?
    [`These matter most, the best first. ${left} of ${best.length} are left to decide on.`] :
    [element('b.good', 'That is enough: you have decided on the lines that matter most.')];
}

/** @param {Line[]} found by the search */
function showTree(found) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  found.forEach(({section}) => counts.set(section, (counts.get(section) || 0) + 1));
  const sections = model.sections.filter(({key}) => counts.has(key));
  tree.set(sections.flatMap((section, i) => [
    ...i > 0 && sections[i - 1].file === section.file ? [] :
      [{title: section.file < 0 ? 'Shared' : model.files[section.file].name}],
    {title: section.name, section, lines: counts.get(section.key)},
  ]));
}

function showList() {
  const found = findLines(listing.search);
  if (searchBox.value !== listing.search) {
    searchBox.value = listing.search;
  }
  list.set(listedLines().flatMap((line, i, lines) => [
    ...i > 0 && lines[i - 1].section === line.section ? [] : [{line, isHeading: true}],
    {line, isHeading: false},
  ]));
  showTree(found);
  showCounts(found);
  byId('advice').replaceChildren(...adviceOn(found));
}

/** @param {Scroll} scroll */
function showChosenRow(scroll) {
  const chosen = chosenLine();
  byId('list').setAttribute('aria-activedescendant', chosen ? `line-${chosen.id}` : '');
  if (chosen && scroll !== 'none') {
    list.reveal(list.items.findIndex(({line, isHeading}) => !isHeading && line.id === chosen.id),
        scroll === 'top');
  }
  if (chosen) {
    tree.reveal(tree.items.findIndex(({section}) => section === sectionOf(chosen)));
  }
  list.draw();
  tree.draw();
}

// These two filters hold few of the lines, and a search is seldom meant for them alone.
searchBox.oninput = () => setListing(
    ['Best', 'Violated'].includes(listing.filter) ? 'All' : listing.filter, searchBox.value);
searchBox.onkeydown = leaveSearchOn;
