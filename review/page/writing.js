// The box for a note or an edit. While the reviewer is typing in it, every key is text. Nothing
// typed is thrown away unasked: an edit waits as a draft for the return to its line, and a note is
// saved at each pause, since a browser may stop a closing page before it can send anything.
/* global model, byId, showProblem, clearProblem, ask, stored, store, lineWithId, choice, chosenLine,
   choose, writeNote, withdraw, replaceLine, rememberDraft, showLines, showChoice, showStatus,
   restoreFocus */
/* exported isTyping, hasDraft, draftCount, startTyping, stopTyping, cancelTyping, showForm */

/** @typedef {{verdict: string, message: string, line?: Line}} Trial */

const TRIAL_DELAY_MS = 120;
const NOTE_DELAY_MS = 300;
/** Drafts outlast the server, so they are stored under the spec's name and not the token. */
const DRAFTS = `drafts of ${model.name}`;

const textBox = /** @type {HTMLInputElement} */ (byId('text'));
/** @type {Map<string, string>} text that differs from what is saved, by action and id */
const drafts = new Map(stored(DRAFTS));
/** @type {{line: Line, action: string, savedSoFar?: Step} | undefined} */
let typing;
let noteTimer = 0;
/** @type {{key: string, answer: Promise<Trial>, trial?: Trial} | undefined} the latest */
let attempt;

function isTyping() {
  return !!typing;
}

/**
 * @param {string} id
 * @param {string} action
 */
function draftOf(id, action) {
  return drafts.get(`${action} ${id}`);
}

/** @param {string} id */
function hasDraft(id) {
  return ['edit', 'note'].some((action) => draftOf(id, action) !== undefined);
}

function draftCount() {
  return [...drafts.keys()].filter((key) => lineWithId(key.split(' ')[1])).length;
}

/**
 * @param {string} id
 * @param {string} action
 * @param {string | undefined} text
 */
function setDraft(id, action, text) {
  if (text === undefined) {
    drafts.delete(`${action} ${id}`) && clearProblem(id);
  } else {
    drafts.set(`${action} ${id}`, text);
  }
  store(DRAFTS, [...drafts]);
  action === 'edit' && rememberDraft(id, text !== undefined);
}

/**
 * @param {Line} line
 * @param {string} action
 */
function savedText(line, action) {
  const now = lineWithId(line.id) || line;
  return action === 'edit' ? now.text : now.note.replace(/\n/g, ' ');
}

/** What the box is for: what is being typed, or else a draft for the chosen line. */
function subjectOfForm() {
  const line = chosenLine();
  const action = ['edit', 'note'].find((each) => draftOf(choice.id, each) !== undefined);
  return typing || (line && action ? {line, action} : undefined);
}

/**
 * @param {string} style
 * @param {string} message
 */
function showVerdict(style, message) {
  const isViolated = style === 'violated';
  Object.assign(byId('verdict'), {className: isViolated ? 'refuted' : style, textContent: message});
  byId('overrule').hidden = !isViolated;
}

/**
 * @param {string} id
 * @param {string} text
 */
function tryEdit(id, text) {
  const key = `${id} ${text}`;
  if (!attempt || attempt.key !== key) {
    /** @type {NonNullable<typeof attempt>} */
    const started = {key, answer: ask('try', {id, text}).then((trial) => started.trial = trial,
        ({message}) => {
          started.key = ''; // so that it is tried again
          return {verdict: 'invalid', message};
        })};
    attempt = started;
  }
  return attempt;
}

/**
 * @param {string} id
 * @param {string} text
 */
function isInBox(id, text) {
  const subject = subjectOfForm();
  return !!subject && subject.action === 'edit' && subject.line.id === id && textBox.value === text;
}

/**
 * @param {string} id
 * @param {string} text
 */
async function showTrial(id, text) {
  if (isInBox(id, text)) {
    const {verdict, message} = await tryEdit(id, text).answer;
    isInBox(id, text) && showVerdict(verdict, message);
  }
}

/** What the box was last filled for, and the text that was last put to the test. */
const filled = {subject: '', tested: ''};

/**
 * @param {Line} line
 * @param {string} action
 */
function fillBox(line, action) {
  const draft = draftOf(line.id, action);
  textBox.value = draft === undefined ? savedText(line, action) : draft;
  textBox.className = action === 'edit' ? 'code' : '';
  textBox.spellcheck = action === 'note';
  textBox.setAttribute('aria-label', action === 'edit' ? 'Invariant' : 'Note');
}

function showForm() {
  const subject = subjectOfForm();
  byId('form').hidden = !subject;
  if (!subject) {
    Object.assign(filled, {subject: '', tested: ''});
    return;
  }
  const {line: {id}, action} = subject;
  if (filled.subject !== `${action} ${id}`) {
    filled.subject = `${action} ${id}`;
    fillBox(subject.line, action);
  }
  byId('hint').textContent = typing ? `Enter saves the ${action}; Escape cancels.` :
    `This ${action} is not saved. Press ${action[0]} to go on with it.`;
  if (filled.tested !== `${filled.subject} ${textBox.value}`) {
    filled.tested = `${filled.subject} ${textBox.value}`;
    const isEdited = action === 'edit' && draftOf(id, action) !== undefined;
    showVerdict('faint', isEdited ? 'Testing…' : '');
    isEdited && setTimeout(showTrial, TRIAL_DELAY_MS, id, textBox.value);
  }
}

/** @param {string} action */
function startTyping(action) {
  const line = chosenLine();
  if (line) {
    choose(line);
    typing = {line, action};
    showChoice('near');
    textBox.focus();
    textBox.setSelectionRange(textBox.value.length, textBox.value.length);
  }
}

/** The box stays open. Each saving replaces the last, so that the whole note is one action. */
function saveNote() {
  const draft = typing && typing.action === 'note' ? draftOf(typing.line.id, 'note') : undefined;
  if (typing && draft !== undefined) {
    const {line, savedSoFar} = typing;
    setDraft(line.id, 'note', undefined);
    savedSoFar && withdraw(savedSoFar);
    typing.savedSoFar = writeNote(lineWithId(line.id) || line, draft.trim());
    showLines('none');
  }
}

function stopTyping() {
  if (typing) {
    saveNote();
    typing = undefined;
    document.activeElement === textBox && restoreFocus();
    showChoice('none');
  }
}

function cancelTyping() {
  if (typing) {
    setDraft(typing.line.id, typing.action, undefined);
    typing.savedSoFar && withdraw(typing.savedSoFar);
    stopTyping();
  }
}

/**
 * The box stays open, with the focus, until the text is known to be good.
 * @param {string} id
 * @param {boolean} overrules a reported violation
 */
async function saveEdit(id, overrules = false) {
  const text = draftOf(id, 'edit');
  if (text === undefined) {
    stopTyping();
    return;
  }
  const tried = tryEdit(id, text);
  const {verdict, message, line: replacement} = tried.trial || await tried.answer;
  const line = lineWithId(id);
  const isOnItsNote = !!typing && typing.line.id === id && typing.action === 'note';
  if (draftOf(id, 'edit') !== text || isOnItsNote) {
    return; // the reviewer has typed on, or cancelled
  }
  const isGood = ['held', 'untested'].includes(verdict) || (verdict === 'violated' && overrules);
  if (isGood && line && replacement) {
    setDraft(id, 'edit', undefined);
    replaceLine(line, replacement);
  } else if (isInBox(id, text)) {
    showVerdict(verdict, message);
    byId('hint').textContent = 'It was not saved. Correct it, or press Escape to cancel.';
  } else {
    showProblem(id, `Not saved: the edit \`${text}\`. ${message}`);
  }
}

textBox.oninput = () => {
  if (typing) {
    const {line, action} = typing;
    const isChanged = textBox.value.trim() !== savedText(line, action);
    setDraft(line.id, action, isChanged ? textBox.value : undefined);
    showForm();
    showStatus();
    clearTimeout(noteTimer);
    noteTimer = setTimeout(saveNote, NOTE_DELAY_MS);
  }
};
textBox.onfocus = () => {
  const subject = subjectOfForm();
  subject && !typing && startTyping(subject.action);
};
textBox.onblur = saveNote;
byId('form').onsubmit = (event) => {
  event.preventDefault();
  typing && typing.action === 'edit' ? saveEdit(typing.line.id) : stopTyping();
};
byId('overrule').onclick = () => saveEdit(choice.id, true);
