// Turns the model into what is read: source lines, the evidence for a line, and the other views.
/* global element, count, drawPlot */
/* exported sourceLine, endOfBlock, isDoubtful, describeLine, describeDetails, describeViolation,
   violationsView, changesView, provenanceView */

const KEYWORDS = 'auto bool break case char class const continue default do double else enum ' +
  'float for goto if int long return short sizeof static struct switch throw typedef unsigned ' +
  'void while';
const TOKENS = new RegExp('(//.*|/\\*.*?(?:\\*/|$)|^\\s*\\*(?: .*|/|$))|("(?:\\\\.|[^"\\\\])*")|' +
  `\\b(${KEYWORDS.replace(/ /g, '|')})\\b`);

/**
 * @param {string} text
 * @param {number} index
 */
function sourceLine(text, index) {
  const styles = ['', 'span.faint', 'span.good', 'span.word'];
  const parts = text.slice(0, 2000).split(TOKENS).map((part, i) =>
    part && i % styles.length > 0 ? element(styles[i % styles.length], part) : part);
  return element('div', element('span.number', String(index + 1)), ...parts);
}

/**
 * The line that closes the first brace from `first` on.
 * @param {string[]} lines
 * @param {number} first
 */
function endOfBlock(lines, first) {
  let depth = 0;
  for (let index = first; index < lines.length; index++) {
    const code = lines[index].replace(/"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])'|\/\/.*/g, '');
    depth += code.split('{').length - code.split('}').length;
    if (depth <= 0 && code.includes('}')) {
      return index;
    }
  }
  return first;
}

const FEW_RUNS = 10;

/** @param {Line} line */
function isDoubtful(line) {
  return line.status === 'inferred' && (!line.enforced || line.runs < FEW_RUNS);
}

/** @param {Line} line */
function reasonFor(line) {
  /** @type {Record<string, string>} */
  const reasons = {
    accepted: 'Accepted, so it is always enforced.',
    rejected: 'Rejected, so it is not enforced and will not be inferred again.',
    written: 'Written by hand, so it is enforced.',
    thin: line.keyword === 'requires' ?
      'Only observed: it is about inputs, which get the last of the budget for false alarms.' :
      'Only observed: lines with no more support than this broke too often on held-out runs.',
    incidental: 'Only observed: it looks like the range that the inputs happened to have.',
    chance: 'Only observed: chance would explain it.',
  };
  return reasons[line.status] || reasons[line.grounds] || (line.runs < FEW_RUNS ?
    'Enforced, but on few runs: chance would not explain it, and new inputs may still break it.' :
    'Enforced: chance would not explain it, and lines this well supported fit the budget.');
}

/** @param {Violation} violation */
function describeViolation({file, line, values, run, runs, callers}) {
  const shown = Object.entries(values).map(([name, value]) => `${name} = ${value}`).join(', ');
  return [
    element('p.bad', `Violated in ${count(runs, 'run')}${file ? ` at ${file}:${line}` : ''}: `,
        element('code', shown)),
    element('p.faint', [`In run ${run}`, ...callers].join(', from ')),
  ];
}

/** @param {Line} line */
function describeLine(line) {
  const held = `Held in ${count(line.runs, 'run')}, ${count(line.samples, 'sample')}. `;
  return [
    element('code.claim', line.text),
    element('p', line.runs > 0 && held,
        element(isDoubtful(line) ? 'span.doubtful' : 'span', reasonFor(line)),
        element('span.faint', ` ${line.point} · ${line.id}`)),
    ...line.note ? [element('p.note', line.note)] : [],
  ];
}

/** @param {Details} details */
function describeDetails({message, plot, closest = [], ranking = 'examples', thinned}) {
  if (message || closest.length === 0) {
    return [element('p.faint', message || 'No sample of the traces tests this line.')];
  }
  const titles = {broken: 'Samples that break it', closest: 'Closest to breaking it',
    examples: 'Most common samples'};
  return [
    element('div', !!plot && drawPlot(plot), !!thinned &&
      element('p.faint', 'Too many samples to keep: these are the extremes and a few others.')),
    element('div', element(ranking === 'broken' ? 'h3.bad' : 'h3', titles[ranking]),
        ...closest.map(([values, run]) =>
          element('div.sample', element('code', values), element('p.faint', run)))),
  ];
}

/**
 * @param {Violation[]} violations
 * @param {(id: string) => void} open
 */
function violationsView(violations, open) {
  const cards = violations.map((violation) => {
    const button = element('button', 'Show the line');
    button.onclick = () => open(violation.id);
    return element('div.card',
        element('p', element('b', `${violation.function}, ${violation.point}: `),
            element('code', violation.text)), ...describeViolation(violation), button);
  });
  return cards.length > 0 ? cards : [element('p', 'No run of the check broke a line.')];
}

/** @param {Change[]} changes */
function changesView(changes) {
  const rows = changes.flatMap(({place, kind, before, after}, i) => [
    ...i > 0 && changes[i - 1].place === place ? [] : [element('h2', place)],
    element('p.change', element(`span.${kind.replace(' ', '-')}`, kind),
        element('code', [before, after].filter(Boolean).join('  →  '))),
  ]);
  return rows.length > 0 ? rows : [element('p', 'The specs mean the same.')];
}

/** @param {Model} model */
function provenanceView({runs, promise, comment, provenance}) {
  const {programs, criterion, reached, to_test: toTest} = provenance;
  const share = (/** @type {number} */ some, /** @type {number} */ all, noun = '') =>
    all ? `${some} of ${count(all, noun)}` : count(some, noun);
  return [
    element('h2', 'What this spec rests on'),
    element('p', comment),
    element('p', `${count(runs, 'distinct run')}. ${promise}`),
    element('p', criterion),
    element('ul', ...programs.map((each) => element('li', `${count(each.runs, 'run')} of `,
        element('code', each.name)))),
    element('p', reached.functions > 0 &&
      `They reached ${share(reached.functions, reached.all_functions, 'function')} and ` +
      `${share(reached.exits, reached.all_exits, 'exit')}.`),
    element('h2', 'Tests to write'),
    toTest.length > 0 ? element('ul', ...toTest.map((text) => element('li.code', text))) :
      element('p', 'The runs leave no gap that tacit can see.'),
  ];
}
