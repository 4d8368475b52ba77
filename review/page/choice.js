// The one place that holds what is listed and what is chosen. The list, the source, the evidence and
// the buttons are drawn from it, and a decision takes its lines from it, so they cannot disagree.
//
// Only the reviewer changes it. The list is made when a filter or a search is asked for, and a line
// stays in it whatever is then decided, so nothing moves between a look and a key.
/* global FILTERS, findLines, inOrderOf, lineWithId, sectionOf, placeAfter, sectionAround,
   stopTyping, showView, showLines, showChoice */
/* exported listedLines, chosenLine, selectedLines, setListing, nextFilter, listAfter, choose,
   extend, selectWhere, neighbour, nextUndecided, nextSection, openLine, openSection, openPlace,
   addressOf */

/** @typedef {{file: string, line: number}} SourcePlace */

/**
 * @typedef {object} Choice
 * @property {string} id of the chosen line, or empty
 * @property {Set<string>} selection what a decision is about: that line, and perhaps others
 * @property {string} anchor the other end of a range
 * @property {SourcePlace} [place] where a link has led the source, from the line's own place
 */

/** @type {Readonly<{filter: string, search: string, ids: string[]}>} */
let listing = {filter: 'All', search: '', ids: []};
/** @type {Readonly<Choice>} */
let choice = {id: '', selection: new Set(), anchor: ''};

function listedLines() {
  return listing.ids.flatMap((id) => lineWithId(id) || []);
}

function chosenLine() {
  return lineWithId(choice.id);
}

/** Never one that is not listed. */
function selectedLines() {
  return listedLines().filter(({id}) => choice.selection.has(id));
}

/**
 * @param {Partial<Choice>} wanted by default, its line alone is selected
 * @param {Scroll} scroll
 */
function setChoice({id = '', selection = new Set([id]), anchor = id, place}, scroll) {
  stopTyping();
  choice = {id, selection, anchor, place};
  showChoice(scroll);
}

/**
 * @param {Line | undefined} line
 * @param {Scroll} scroll
 */
function choose(line, scroll = 'near') {
  setChoice({id: line && line.id}, scroll);
}

/**
 * Selects from where the range began to that line, and no more.
 * @param {Line | undefined} line
 * @param {Scroll} scroll
 */
function extend(line, scroll = 'near') {
  if (line) {
    const anchor = lineWithId(choice.anchor) ? choice.anchor : line.id;
    const ends = [anchor, line.id].map((id) => listing.ids.indexOf(id));
    const selection = new Set(listing.ids.slice(Math.min(...ends), Math.max(...ends) + 1));
    setChoice({id: line.id, selection, anchor}, scroll);
  }
}

/** @param {(line: Line, chosen: Line) => boolean} test */
function selectWhere(test) {
  const chosen = chosenLine();
  if (chosen) {
    const ids = listedLines().filter((line) => test(line, chosen)).map(({id}) => id);
    setChoice({id: chosen.id, selection: new Set(ids)}, 'none');
  }
}

/**
 * The line with that id is chosen if it is listed, and otherwise the first.
 * @param {string} filter
 * @param {string} search
 * @param {string} id
 * @param {{keepsLine?: boolean}} options whether to list that line even if the filter would not
 */
function setListing(filter, search, id = '', {keepsLine = false} = {}) {
  stopTyping();
  const found = findLines(search)
      .filter((line) => FILTERS[filter](line) || (keepsLine && line.id === id));
  const ids = inOrderOf(filter, found).map((line) => line.id);
  listing = {filter, search, ids};
  const first = ids.includes(id) ? id : ids[0] || '';
  choice = {id: first, selection: new Set([first]), anchor: first};
  showLines('near');
}

function nextFilter() {
  const names = Object.keys(FILTERS);
  setListing(names[(names.indexOf(listing.filter) + 1) % names.length], listing.search, choice.id);
}

/**
 * Gives the line that an edit makes a place in the list.
 * @param {string} id
 * @param {string} earlier
 */
function listAfter(id, earlier) {
  placeAfter(id, earlier);
  if (!listing.ids.includes(id)) {
    const ids = listing.ids.flatMap((each) => each === earlier ? [each, id] : [each]);
    listing = {...listing, ids};
  }
}

/**
 * The next line in that direction, or else the chosen one. With none chosen, it is the first line of
 * what the source shows.
 * @param {number} direction
 */
function neighbour(direction) {
  const lines = listedLines();
  const index = lines.findIndex(({id}) => id === choice.id);
  if (index >= 0) {
    return lines[index + direction] || lines[index];
  }
  const section = choice.place && sectionAround(choice.place);
  return lines.find((line) => sectionOf(line) === section) || lines[0];
}

/** It goes on from the top. */
function nextUndecided() {
  const lines = listedLines();
  const after = lines.slice(lines.findIndex(({id}) => id === choice.id) + 1);
  return [...after, ...lines].find(FILTERS.Undecided) || chosenLine();
}

/**
 * The next line in that direction that is the first under its heading.
 * @param {number} direction
 */
function nextSection(direction) {
  const lines = listedLines();
  const start = lines.findIndex(({id}) => id === choice.id);
  for (let index = start + direction; lines[index]; index += direction) {
    if (index === 0 || lines[index - 1].section !== lines[index].section) {
      return lines[index];
    }
  }
  return chosenLine();
}

/**
 * Chooses it from any view, and lists all if it is not listed. If the spec has no such line, none is
 * chosen.
 * @param {string} id
 * @param {SourcePlace} [place]
 */
function openLine(id, place) {
  showView(0);
  if (lineWithId(id) && !listing.ids.includes(id)) {
    setListing('All', '');
  }
  setChoice({id: lineWithId(id) ? id : '', place}, 'near');
}

/** @param {string} key */
function openSection(key) {
  const firstListed = () => listedLines().find(({section}) => section === key);
  showView(0);
  if (!firstListed() || listing.filter === 'Best') {
    setListing('All', listing.search);
  }
  if (!firstListed()) {
    setListing('All', '');
  }
  choose(firstListed(), 'top');
}

/**
 * Follows a link in the evidence of the chosen line. The reviewer may be typing about that line.
 * @param {SourcePlace} place
 */
function openPlace(place) {
  choice = {...choice, place};
  showChoice('none');
}

/** What a reload needs to come back here. */
function addressOf() {
  return {filter: listing.filter, search: listing.search, line: choice.id};
}
