// The evidence for one line.
/* global model, element, count, drawPlot, linkTo, callerOf, openPlace */
/* exported isDoubtful, describeLine, describeDetails, describeViolation */

/** @param {Line} line */
function isDoubtful(line) {
  return line.status === 'inferred' && line.doubt !== '';
}

/**
 * @param {Line} line
 * @param {boolean} isViolated
 */
function reasonFor(line, isViolated) {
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
  return reasons[line.status] || reasons[line.grounds] || (isViolated ?
    'Enforced. If the run that broke it was correct, edit or reject it.' :
    'Enforced: it is among the best supported.');
}

/** @param {Line} line */
function worthOf({id, text, keyword}) {
  if (model.catches[id]) {
    return `It ${model.catches[id]}.`;
  }
  if (text.startsWith('modifies')) {
    return 'It catches a write to anything else.';
  }
  /** @type {Record<string, string>} */
  const worths = {
    requires: 'It catches a caller that passes what none did before.',
    ensures: text.includes('==') ? 'It catches a change to this result.' :
      'It catches a result that leaves these bounds.',
    invariant: 'It is checked wherever this state is used, so a fault shows soon after its cause.',
    order: 'It catches a caller that uses the object in another order.',
  };
  return worths[keyword] || '';
}

/**
 * @param {Violation} violation
 * @param {(place: SourcePlace) => void} open what its links do
 */
function describeViolation({file, line, values, run, runs, callers}, open = openPlace) {
  const shown = Object.entries(values).map(([name, value]) => `${name} = ${value}`).join(', ');
  return [
    element('p.bad', `Violated in ${count(runs, 'run')}`, !!file && ' at ',
        !!file && linkTo({file, line}, open), ': ', element('code', shown)),
    element('p.faint', `In run ${run}`, ...callers.map(callerOf).flatMap(({name, file, line}) =>
      [`, from ${name}`, !!file && ' at ', !!file && linkTo({file, line}, open)])),
  ];
}

/**
 * @param {Line} line
 * @param {boolean} isViolated
 */
function describeLine(line, isViolated) {
  const held = `Held in ${count(line.runs, 'run')}, ${count(line.samples, 'sample')}. `;
  return [
    element('code.claim', line.text),
    element('p.worth', worthOf(line)),
    ...line.detail ? [element('p.faint', 'It is a detail, which catches a later edit.')] : [],
    ...line.guarded ? [element('p.faint', 'Every caller makes sure of it.')] : [],
    ...line.asserted ? [element('p.faint', 'The source asserts it.')] : [],
    ...isDoubtful(line) ? [element('p.doubtful', `It may be an accident. ${line.doubt}`)] : [],
    element('p.faint', line.runs > 0 && held, reasonFor(line, isViolated), ` Its id is ${line.id}.`),
    ...line.note ? [element('p.note', line.note)] : [],
  ];
}

/**
 * @param {Details} details
 * @param {Record<string, string>} values of a sample that broke the line
 */
function describeDetails({message, plot, closest = [], ranking = 'examples', thinned}, values) {
  if (message || closest.length === 0) {
    return [element('p.faint', message || 'No sample tests this line.')];
  }
  const titles = {broken: 'Samples that break it', closest: 'Closest to breaking it',
    examples: 'Most common samples'};
  const drawing = plot && drawPlot(plot, values);
  return [
    ...drawing ? [element('div', drawing, !!thinned &&
      element('p.faint', 'Of too many samples, these are the extremes and a few others.'))] : [],
    element('div', element(ranking === 'broken' ? 'h3.bad' : 'h3', titles[ranking]),
        ...closest.map(([sample, run]) =>
          element('div.sample', element('code', sample), element('p.faint', run)))),
  ];
}
