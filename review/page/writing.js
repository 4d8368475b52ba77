// The box for a note or an edit. Only Escape throws away what was typed: a note is saved when the
// reviewer goes on to something else, and an edit waits for the return to its line.
/* global byId, showProblem, ask, takeStep, stored, store, refresh */
/* exported startWriting, finishWriting, resumeWriting, keepRefusedText */

/** @typedef {{action: string, text: string}} Draft */

/** @type {Map<string, Draft>} by the line's id */
const drafts = new Map(stored('drafts'));
const textBox = /** @type {HTMLInputElement} */ (byId('text'));
/** @type {{line: Line, action: string} | undefined} */
let writing;

/**
 * @param {Line} line
 * @param {string} action
 */
function textOf(line, action) {
  return action === 'edit' ? line.text : line.note.replace(/\n/g, ' ');
}

/**
 * @param {string} id
 * @param {Draft} [draft]
 */
function setDraft(id, draft) {
  draft ? drafts.set(id, draft) : drafts.delete(id);
  store('drafts', [...drafts]);
}

function closeForm() {
  if (document.activeElement === textBox) {
    byId('list').focus();
  }
  writing = undefined;
  byId('form').hidden = true;
}

function tryEdit() {
  const {value} = textBox;
  const id = writing && writing.action === 'edit' ? writing.line.id : '';
  const isCurrent = () => writing && writing.line.id === id && value === textBox.value;
  setTimeout(() => isCurrent() && ask('try', {id, text: value}).then((trial) => isCurrent() &&
    Object.assign(byId('verdict'), {className: trial.verdict, textContent: trial.message}),
  (error) => showProblem(error.message)), 120);
}

/**
 * @param {Line} line
 * @param {Draft} draft
 */
function openForm(line, {action, text}) {
  writing = {line, action};
  Object.assign(textBox, {value: text, className: action === 'edit' ? 'code' : ''});
  textBox.spellcheck = action === 'note';
  textBox.setAttribute('aria-label', action === 'edit' ? 'Invariant' : 'Note');
  Object.assign(byId('verdict'), {className: 'faint',
    textContent: `Enter saves the ${action} of the chosen line; Escape cancels.`});
  byId('form').hidden = false;
}

/**
 * Returns whether it saved an edit.
 * @param {boolean} savesEdit
 */
function finishWriting(savesEdit) {
  if (!writing) {
    return false;
  }
  const {line, action} = writing;
  const text = textBox.value.trim();
  const isSaved = text !== textOf(line, action) && (action === 'note' || savesEdit);
  closeForm();
  if (isSaved) {
    takeStep(action, [line], text);
    line.note = action === 'note' ? text : line.note;
  }
  if (isSaved || text === textOf(line, action)) {
    setDraft(line.id);
  }
  return isSaved && action === 'edit';
}

/**
 * @param {Line} line
 * @param {string} action
 */
function startWriting(line, action) {
  if (!writing || writing.action !== action) {
    finishWriting(false);
    const draft = drafts.get(line.id);
    openForm(line, draft && draft.action === action ? draft : {action, text: textOf(line, action)});
  }
  textBox.focus();
}

/** @param {Line | undefined} line the one that is chosen now */
function resumeWriting(line) {
  if (writing && line && writing.line.id === line.id) {
    writing.line = line;
    return;
  }
  finishWriting(false);
  const draft = line && drafts.get(line.id);
  if (line && draft) {
    openForm(line, draft);
    tryEdit();
  }
}

/** @param {Step} step */
function keepRefusedText({action, text, lines}) {
  if (text) {
    setDraft(lines[0].id, {action, text});
  }
}

textBox.oninput = () => {
  // An edit that is waiting outlasts a note on the same line.
  if (writing && (drafts.get(writing.line.id) || writing).action === writing.action) {
    setDraft(writing.line.id, {action: writing.action, text: textBox.value});
  }
  tryEdit();
};
textBox.addEventListener('keydown', ({key}) => {
  if (key === 'Escape' && writing) {
    setDraft(writing.line.id);
    closeForm();
  }
});
byId('form').onsubmit = (event) => {
  event.preventDefault();
  finishWriting(true);
  refresh();
};
