// Which lines match a search and pass a filter, and in what order.
/* global model, isDoubtful, allLines, sectionOf, lineWithId */
/* exported violated, FILTERS, squeezed, hasWords, findLines, inOrderOf */

const violated = new Map((model.check ? model.check.violations : []).map((each) => [each.id, each]));

/** @type {Record<string, Map<string, number>>} the filters that have an order of their own */
const RANKS = {
  Violated: new Map([...violated.keys()].map((id, rank) => [id, rank])),
  Best: new Map(model.queue.map((id, rank) => [id, rank])),
};

/** @type {Record<string, (line: Line) => boolean>} */
const FILTERS = {
  ...violated.size > 0 ? {Violated: (line) => violated.has(line.id)} : {},
  Best: (line) => RANKS.Best.has(line.id),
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
 * Whether each word of the query is in one of the texts.
 * @param {string[]} texts
 * @param {string} query
 */
function hasWords(texts, query) {
  const all = texts.map(squeezed).join(' ');
  return query.toLowerCase().split(/\s+/).every((word) => all.includes(word));
}

/**
 * A line that is pasted from the spec, or from a patch to it, may have a decision before it and a
 * comment after it.
 * @param {string} query
 */
function withoutTrimmings(query) {
  return query.replace(/^[-+]?\s*(accepted|rejected|observed)\s+(?=\S)/, '')
      .replace(/^[-+]\s\s+/, '').replace(/\s#(\s[^"]*)?$/, '');
}

/**
 * 0 for an exact match, more for a looser one, and -1 for none.
 * @param {string} query
 * @param {Line} line
 */
function distanceOf(query, line) {
  const {name, kind, signature, file} = sectionOf(line);
  const whole = squeezed(query);
  if ([line.text, line.in_spec, line.id, name].some((each) => squeezed(each) === whole)) {
    return 0;
  }
  if (squeezed(line.text).includes(whole)) {
    return 1;
  }
  const fileName = file < 0 ? '' : model.files[file].name;
  const texts = [kind, signature, fileName, line.keyword, line.in_spec, line.note, line.id];
  return hasWords(texts, query) ? 2 : -1;
}

/**
 * All that match the query: the closest first, and then in the source's order.
 * @param {string} query
 */
function findLines(query) {
  const [, id = ''] = /#\s*([0-9a-f]{10})\b/.exec(query) || [];
  const named = lineWithId(id);
  const words = withoutTrimmings(query).trim();
  if (named || !words) {
    return named ? [named] : allLines();
  }
  return allLines().map((line) => ({line, distance: distanceOf(words, line)}))
      .filter(({distance}) => distance >= 0)
      .sort((a, b) => a.distance - b.distance)
      .map(({line}) => line);
}

/**
 * @param {string} filter
 * @param {Line[]} lines
 */
function inOrderOf(filter, lines) {
  const ranks = RANKS[filter] || new Map();
  return lines.sort((a, b) => (ranks.get(a.id) || 0) - (ranks.get(b.id) || 0));
}
