// The spec's lines as the page has them: those that the server last sent, with the changes that are
// on their way to it. A change that is refused is simply no longer applied.
/* global model */
/* exported lineWithId, allLines, sectionOf, setSavedLines, applyChanges, showOnlySaved,
   placeAfter */

/**
 * @typedef {{id: string, before: Partial<Line> | null, after: Partial<Line> | null}} LineChange
 *   the fields that change, or null where there is no such line
 */

// Types come first. Then the list follows the source: what belongs to no file, and file by file.
model.sections.sort((a, b) =>
  Number(b.kind === 'type') - Number(a.kind === 'type') || a.file - b.file || a.line - b.line);
const sectionNumbers = new Map(model.sections.map(({key}, number) => [key, number]));

/** @type {Map<string, Line>} by id */
let savedLines = new Map();
/** @type {Map<string, Line>} */
let shownLines = new Map();
/**
 * The file puts a rejected line last, but here each keeps the position that it came with.
 * @type {Map<string, number>}
 */
const positions = new Map();

/** @param {string} id */
function lineWithId(id) {
  return shownLines.get(id);
}

/** @param {Line} line */
function sectionNumberOf({section}) {
  return sectionNumbers.get(section) || 0;
}

/** @param {Line} line */
function sectionOf(line) {
  return model.sections[sectionNumberOf(line)];
}

/** Details come after all else. */
function allLines() {
  const positionOf = (/** @type {Line} */ {id}) => positions.get(id) || 0;
  return [...shownLines.values()].sort((a, b) => Number(a.detail) - Number(b.detail) ||
    sectionNumberOf(a) - sectionNumberOf(b) || positionOf(a) - positionOf(b));
}

/**
 * @param {string} id
 * @param {string} earlier
 */
function placeAfter(id, earlier) {
  if (!positions.has(id)) {
    positions.set(id, (positions.get(earlier) || 0) + 0.5);
  }
}

/** @param {Record<string, Line[]>} sections by key */
function setSavedLines(sections) {
  savedLines = new Map();
  for (const {key} of model.sections) {
    for (const line of sections[key] || []) {
      savedLines.set(line.id, {...line, section: key});
      if (!positions.has(line.id)) {
        positions.set(line.id, positions.size);
      }
    }
  }
}

function showOnlySaved() {
  shownLines = new Map(savedLines);
}

/** @param {LineChange[]} changes */
function applyChanges(changes) {
  for (const {id, after} of changes) {
    const line = {...shownLines.get(id), ...after};
    // Some fields of a line that has gone meanwhile do not make a line.
    if (after && line.text) {
      shownLines.set(id, /** @type {Line} */ (line));
    } else {
      shownLines.delete(id);
    }
  }
}

setSavedLines(Object.fromEntries(model.sections.map(({key, lines}) => [key, lines])));
showOnlySaved();
