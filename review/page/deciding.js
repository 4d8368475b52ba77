// The reviewer's actions, and this tab's memory of them for `u`.
/* global count, showProblem, clearProblem, lineWithId, sectionOf, choice, chosenLine, selectedLines,
   listAfter, choose, openLine, takeStep, takeStored, showLines, say, draftOf, setDraft, startTyping,
   saveEdit */
/* exported taken, linesToDecide, decide, writeNote, replaceLine, rememberDraft, withdraw, undo,
   stepWasRefused */

/**
 * @typedef {object} Action
 * @property {string} id of its line
 * @property {Step} [step] none for an edit that was typed and is not saved
 * @property {'refused' | 'undone'} [fate]
 */

/** @type {Action[]} the latest last */
let taken = takeStored('taken');

/** @param {Line[]} lines */
function nameOf(lines) {
  const owners = new Set(lines.map((line) => sectionOf(line).name));
  return (lines.length === 1 ? `\`${lines[0].text}\`` : count(lines.length, 'line')) +
    (owners.size === 1 ? ` in ${[...owners][0]}` : '');
}

function newKey() {
  return `${Date.now()}-${Math.random()}`;
}

/**
 * @param {Line} line
 * @param {Partial<Line>} after
 * @return {LineChange}
 */
function changeOf(line, after) {
  const before = Object.fromEntries(Object.entries(line).filter(([field]) => field in after));
  return {id: line.id, before, after};
}

/**
 * @param {{action: string, text?: string}} request
 * @param {Line[]} lines
 * @param {string} what
 * @param {LineChange[]} changes
 */
function act(request, lines, what, changes) {
  const seen = lines.map(({id, status, note}) => ({id, status, note}));
  const {id} = lines.find((line) => line.id === choice.id) || lines[0];
  const step = {request: {...request, key: newKey(), lines: seen}, id, what, changes};
  lines.forEach((line) => clearProblem(line.id));
  taken.push({id, step});
  takeStep(step);
  say(what[0].toUpperCase() + what.slice(1));
  return step;
}

/** @typedef {'accept' | 'reject' | 'reset'} Decision */

/**
 * @param {Line} line
 * @param {Decision} decision
 */
function decided({grounds}, decision) {
  return decision !== 'reset' ? {status: `${decision}ed`, enforced: decision === 'accept'} : {
    status: grounds === 'written' ? 'written' : 'inferred',
    enforced: ['supported', 'written'].includes(grounds),
  };
}

/**
 * Those of the selection that it would change. A decision on many lines first fills in around the
 * decisions that were made one by one, and overturns those only when nothing else is left.
 * @param {Decision} decision
 */
function linesToDecide(decision) {
  const differing = selectedLines().filter((line) => line.status !== decided(line, decision).status);
  const open = differing.filter(({status}) => !['accepted', 'rejected'].includes(status));
  return open.length > 0 ? open : differing;
}

/** @param {Decision} decision */
function decide(decision) {
  const selected = selectedLines();
  // To accept a line that is being edited is to accept the edit.
  if (decision === 'accept' && selected.length === 1 && draftOf(choice.id, 'edit') !== undefined) {
    startTyping('edit');
    saveEdit(choice.id);
    return;
  }
  const lines = linesToDecide(decision);
  if (lines.length === 0) {
    say(selected.length === 0 ? 'No line is chosen' : `That changes nothing in ${nameOf(selected)}`);
    return;
  }
  const verb = decision === 'reset' ? 'cleared the decision on' : `${decision}ed`;
  const spared = decision === 'reset' ? 0 :
    selected.filter(({status}) => status !== `${decision}ed`).length - lines.length;
  const but = spared > 0 ? `, but not the ${spared} that you had decided otherwise` : '';
  act({action: decision}, lines, `${verb} ${nameOf(lines)}${but}`,
      lines.map((line) => changeOf(line, decided(line, decision))));
  showLines('near');
}

/**
 * @param {Line} line
 * @param {string} note
 */
function writeNote(line, note) {
  return act({action: 'note', text: note}, [line],
      `${note ? 'wrote a' : 'removed the'} note on ${nameOf([line])}`, [changeOf(line, {note})]);
}

/**
 * As the server will do it: an inferred line is rejected, and its note goes to the new one.
 * @param {Line} line
 * @param {Line} tried the new line, from the server
 * @return {LineChange[]}
 */
function changesOfEdit(line, tried) {
  if (tried.id === line.id) {
    return [changeOf(line, decided(line, 'accept'))];
  }
  const same = lineWithId(tried.id);
  const note = [...new Set([same ? same.note : '', line.note])].filter(Boolean).join('\n');
  return [
    line.grounds === 'written' ? {id: line.id, before: line, after: null} :
      changeOf(line, {...decided(line, 'reject'), note: ''}),
    {id: tried.id, before: same || null,
      after: {...tried, ...decided(tried, 'accept'), section: line.section, note}},
  ];
}

/**
 * @param {Line} line
 * @param {Line} tried
 */
function replaceLine(line, tried) {
  const wasChosen = choice.id === line.id && choice.selection.size === 1;
  act({action: 'edit', text: tried.text}, [line], `changed ${nameOf([line])} to \`${tried.text}\``,
      changesOfEdit(line, tried));
  listAfter(tried.id, line.id);
  showLines('none');
  if (wasChosen) {
    choose(lineWithId(tried.id));
  }
}

/**
 * An edit that is typed is the last action, for as long as it is neither saved nor cancelled.
 * @param {string} id
 * @param {boolean} isWaiting
 */
function rememberDraft(id, isWaiting) {
  taken = taken.filter((action) => action.step || action.id !== id);
  isWaiting && taken.push({id});
}

/** @param {Step} step */
function takeBack({request, id, what, changes}) {
  clearProblem(id);
  takeStep({request: {key: newKey(), action: 'undo', of: request.key}, id,
    what: `took back that you ${what}`,
    changes: changes.map(({id, before, after}) => ({id, before: after, after: before}))});
  say(`Taken back: ${what}`);
}

/**
 * Takes a step back as if it had never been made.
 * @param {Step} step
 */
function withdraw(step) {
  taken = taken.filter((action) => action.step !== step);
  takeBack(step);
}

function undo() {
  const last = taken.filter(({fate}) => fate !== 'undone').pop();
  if (!last) {
    say('This tab has nothing to take back');
    return;
  }
  const {id, step, fate} = last;
  last.fate = 'undone';
  if (!step) {
    say(`Taken back: the edit \`${draftOf(id, 'edit')}\`, which was not saved`);
    setDraft(id, 'edit', undefined);
  } else if (fate === 'refused') {
    clearProblem(id);
    say(`Nothing was taken back, since this was not saved: ${step.what}`);
  } else {
    takeBack(step);
  }
  showLines('none');
  openLine(id);
}

/**
 * Typed text goes back to its line.
 * @param {Step} step
 */
function keepTextOf({request: {action, text}, id, changes}) {
  if (text === undefined || !lineWithId(id)) {
    return;
  }
  if (draftOf(id, action) === undefined) {
    setDraft(id, action, text);
  }
  if (!chosenLine() && changes.some((change) => change.id === choice.id)) {
    openLine(id);
    startTyping(action);
  }
}

/**
 * @param {Step} step
 * @param {string | null} cause null if the server never got it
 */
function stepWasRefused(step, cause) {
  const {key, of, action, text} = step.request;
  const own = taken.find((each) => each.step && each.step.request.key === (of || key));
  if (!own && !of) {
    return; // it was withdrawn, as the start of a note is when more has been typed
  }
  if (own && of && cause === null) {
    own.fate = undefined; // it can be taken back later
  } else if (own && !own.fate) {
    // A refused edit lives on as a draft, which is what `u` takes back.
    own.fate = action === 'edit' ? 'undone' : 'refused';
  }
  const note = action === 'note' && text ? `: “${text}”` : '';
  showProblem(step.id, `Not saved: ${step.what}${note}. ${cause || ''}`);
  say('Not saved', true);
  keepTextOf(step);
}
