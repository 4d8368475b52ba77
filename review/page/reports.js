// The views beside that of the lines: the reports of other commands, changes and provenance.
/* global model, element, button, count, linkTo, describeViolation, openLine, openSection */
/* exported violationsView, changesView, reportView, provenanceView */

/** @param {NonNullable<Model['check']>} check */
function violationsView({violations, crashes}) {
  const cards = [
    ...crashes.map((run) => element('div.card', element('p.bad', `Crashed: ${run}`))),
    ...violations.map((each) => element('div.card',
        element('p', element('b', `${each.function}, ${each.point}: `), element('code', each.text)),
        ...describeViolation(each), button('button', () => openLine(each.id), 'Show the line'))),
  ];
  return cards.length > 0 ? cards : [element('p', 'No run of the check crashed or broke a line.')];
}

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

/** @param {Change[]} changes */
function changesView(changes) {
  const rows = changes.flatMap(({place, section, kind, before, after}, i) => [
    ...i > 0 && changes[i - 1].place === place ? [] : [element('h2',
        model.sections.some(({key}) => key === section) ?
          button('button.link', () => openSection(section), place) : place)],
    element('p.change', element(`span.${kind.replace(' ', '-')}`, kind),
        element('code', ...withChangeMarked(before, after), !!before && !!after && '  →  ',
            ...withChangeMarked(after, before))),
  ]);
  return [element('p.faint', `From ${model.old_spec} to ${model.name}`),
    ...rows.length > 0 ? rows : [element('p', 'The specs mean the same.')]];
}

/** @param {Finding} finding */
function findingCard(finding) {
  const {file, line, changes, inputs, runs, spread} = finding;
  const [style, reach] = finding.accepted ? ['good', 'Accepted'] :
    finding.outward ? ['bad', 'Outward'] : ['doubtful', 'Inner'];
  const given = Object.entries(inputs).map(([name, value]) => `${name} = ${value}`).join(', ');
  return element('div.card',
      element('p', element(`b.${style}`, `${reach}: `), !!finding.function &&
        `${finding.function} got the same inputs and ${finding.what} `,
      !!file && linkTo(file, line)),
      ...changes.map(({name, now, was}) => element('p.code', `${name} = `,
          ...withChangeMarked(now, was), `, was ${was}`)),
      !!given && element('p.faint', 'Given ', element('code', given)),
      element('p.faint', `In ${runs[0]}`, runs.length > 1 && `, and ${runs.length - 1} more`, '.',
          finding.edited && ' The change edited it.',
          spread.length > 0 && ` It spread to ${spread.join(', ')}.`),
      !!finding.ending && element('p', finding.ending));
}

/** @param {OtherReport} report */
function reportView({findings, heading, places}) {
  const parts = [...findings.map(findingCard), ...places.length > 0 ? [element('h2', heading)] : [],
    ...places.map(({file, line, text}) => element('p', linkTo(file, line), ` ${text}`))];
  return parts.length > 0 ? parts : [element('p', 'It found nothing.')];
}

function provenanceView() {
  const {runs, promise, comment, provenance} = model;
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
