// Which lines the list shows, and in what order.
/* global model, isDoubtful */
/* exported violated, FILTERS, squeezed, findLines */

const violated = new Map((model.check ? model.check.violations : []).map((each) => [each.id, each]));
const ranks = new Map(model.queue.map((id, rank) => [id, rank]));

/** @type {Record<string, (line: Line) => boolean>} */
const FILTERS = {
  ...violated.size > 0 ? {Violated: (line) => violated.has(line.id)} : {},
  Best: (line) => ranks.has(line.id),
  All: () => true,
  Undecided: (line) => line.status === 'inferred',
  Doubtful: isDoubtful,
  Enforced: (line) => line.enforced,
  Observed: (line) => !line.enforced && line.status !== 'rejected',
  Accepted: (line) => line.status === 'accepted',
  Rejected: (line) => line.status === 'rejected',
};

/** @param {string} text */
function squeezed(text) {
  return text.replace(/\s+/g, '').toLowerCase();
}

/**
 * 0 for an exact match, more for a looser one, and -1 for none.
 * @param {string} query
 * @param {Section} section
 * @param {Line} line
 */
function distanceOf(query, section, line) {
  const whole = squeezed(query);
  const text = squeezed(line.text);
  if ([text, line.id, squeezed(section.name), line.keyword + text].includes(whole)) {
    return 0;
  }
  const file = (model.files[section.file] || {name: ''}).name;
  const all = [section.kind, section.signature, file, line.keyword, text, line.note, line.id]
      .map(squeezed).join(' ');
  const hasWords = query.split(/\s+/).every((word) => all.includes(word.toLowerCase()));
  return text.includes(whole) ? 1 : hasWords ? 2 : -1;
}

/**
 * All that match the query: the closest first, and then in the filter's order or the source's.
 * @param {string} query
 * @param {string} filter
 */
function findLines(query, filter) {
  const order = filter === 'Best' ? ranks :
    new Map([...filter === 'Violated' ? violated.keys() : []].map((id, rank) => [id, rank]));
  const rankOf = (/** @type {Line} */ {id}) => order.get(id) || 0;
  return model.sections.flatMap((section) => section.lines.map((line) =>
    ({section, line, distance: query.trim() ? distanceOf(query, section, line) : 0})))
      .filter(({distance}) => distance >= 0)
      .sort((a, b) => a.distance - b.distance || rankOf(a.line) - rankOf(b.line));
}
