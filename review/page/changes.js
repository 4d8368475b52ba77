// The view of what changed since an older spec: what no longer protects the program comes first.
/* global model, element, button, count, hasWords, squeezed, openSection, leaveSearchOn */
/* exported withChangeMarked, changesView */

const KINDS_OF_CHANGE =
  ['lost', 'weakened', 'rejected', 'only observed', 'strengthened', 'enforced', 'gained'];

/**
 * With a mark on the words in which it differs from the other text.
 * @param {string} text
 * @param {string} other
 */
function withChangeMarked(text, other) {
  const [own, others] = [text, other].map((each) => each.split(/(\s+)/));
  let [start, end] = [0, 0];
  while (start < own.length && own[start] === others[start]) {
    start++;
  }
  while (start + end < Math.min(own.length, others.length) &&
      own[own.length - end - 1] === others[others.length - end - 1]) {
    end++;
  }
  const changed = own.slice(start, own.length - end).join('');
  return !other ? [text] : [own.slice(0, start).join(''), !!changed && element('mark', changed),
    own.slice(own.length - end).join('')];
}

/** @param {Change} change */
function changeRow({place, section, kind, before, after}) {
  const texts = before === after ? [before] : [...withChangeMarked(before, after),
    !!before && !!after && '  →  ', ...withChangeMarked(after, before)];
  return element('p.change', element(`span.${kind.replace(' ', '-')}`, kind),
      model.sections.some(({key}) => key === section) ?
        button('button.link', () => openSection(section), place) : element('span', place),
      element('code', ...texts));
}

/**
 * @param {Change} change
 * @param {string} query
 */
function changeMatches({place, kind, before, after}, query) {
  return hasWords([place, kind, before, after], query) ||
    [before, after].some((text) => squeezed(text).includes(squeezed(query)));
}

/**
 * @param {Change[]} unordered
 * @return {View}
 */
function changesView(unordered) {
  const changes = KINDS_OF_CHANGE.flatMap((kind) => unordered.filter((each) => each.kind === kind));
  const filters = ['all', ...new Set(changes.map(({kind}) => kind))];
  const box = Object.assign(document.createElement('input'), {type: 'search', autocomplete: 'off',
    placeholder: 'Search changes and functions  ( / )', onkeydown: leaveSearchOn});
  box.setAttribute('aria-label', 'Search changes');
  const chips = element('div.filters');
  const rows = element('div.changes');
  let filter = 'all';

  const show = (/** @type {string} */ wanted) => {
    filter = wanted;
    const found = changes.filter((change) => changeMatches(change, box.value));
    const under = (/** @type {string} */ name) =>
      found.filter(({kind}) => name === 'all' || kind === name);
    chips.replaceChildren(...filters.map((name) => {
      const chip = button('button', () => show(name), `${name[0].toUpperCase()}${name.slice(1)} `,
          element('span.faint', under(name).length.toLocaleString('en')));
      chip.setAttribute('aria-pressed', String(name === filter));
      return chip;
    }));
    const hidden = box.value.trim() ? found.length - under(filter).length : 0;
    rows.replaceChildren(element('p.faint', found.length === 0 && 'No change matches.',
        hidden > 0 && `${count(hidden, 'matching change')} of other kinds.`));
    under(filter).forEach((change) => rows.append(changeRow(change)));
  };
  box.oninput = () => show(filter);

  return {
    title: `Changes (${changes.length.toLocaleString('en')})`,
    build: () => {
      show(filter);
      return [element('h2', `From ${model.old_spec} to ${model.name}`),
        ...changes.length > 0 ? [box, chips, rows] : [element('p', 'The specs mean the same.')]];
    },
    search: () => box.select(),
    nextFilter: () => show(filters[(filters.indexOf(filter) + 1) % filters.length]),
  };
}
