// The views of the reports of other commands, and of provenance.
/* global model, element, button, count, linkTo, describeViolation, withChangeMarked, openLine */
/* exported violationsView, reportView, provenanceView */

/**
 * These places are not of any line, so none stays chosen beside their source.
 * @param {SourcePlace} place
 */
function linkToSource({file, line}) {
  return linkTo({file, line}, (place) => openLine('', place));
}

/** @param {NonNullable<Model['check']>} check */
function violationsView({violations, crashes}) {
  const cards = [
    ...crashes.map((run) => element('div.card', element('p.bad', `Crashed: ${run}`))),
    ...violations.map((each) => element('div.card',
        element('p', element('b', `${each.function}, ${each.point}: `), element('code', each.text)),
        ...describeViolation(each, (place) => openLine(each.id, place)),
        button('button', () => openLine(each.id), 'Show the line'))),
  ];
  return cards.length > 0 ? cards : [element('p', 'No run of the check crashed or broke a line.')];
}

/** @param {Finding} finding */
function findingCard(finding) {
  const {file, line, changes, inputs, runs, spread} = finding;
  const [style, reach] = finding.accepted ? ['good', 'Accepted'] :
    finding.outward ? ['bad', 'Outward'] : ['doubtful', 'Inner'];
  const given = Object.entries(inputs).map(([name, value]) => `${name} = ${value}`).join(', ');
  return element('div.card',
      element('p', element(`b.${style}`, `${reach}: `), !!finding.function &&
        `${finding.function} ${finding.test ? '' : 'got the same inputs and '}${finding.what} `,
      !!file && linkToSource({file, line})),
      ...changes.map(({name, now, was}) => element('p.code', `${name} = `,
          ...withChangeMarked(now, was), `, was ${was}`)),
      !!given && element('p.faint', 'Given ', element('code', given)),
      element('p.faint', `In ${runs[0]}`, runs.length > 1 && `, and ${runs.length - 1} more`, '.',
          finding.edited && ' The change edited it.',
          spread.length > 0 && ` It spread to ${spread.join(', ')}.`),
      !!finding.ending && element('p', finding.ending),
      !!finding.test && element('pre.code', finding.test));
}

/** @param {OtherReport} report */
function reportView({findings, heading, places}) {
  const parts = [...findings.map(findingCard), ...places.length > 0 ? [element('h2', heading)] : [],
    ...places.map(({file, line, text}) => element('p', linkToSource({file, line}), ` ${text}`))];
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
