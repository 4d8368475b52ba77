// Sends the reviewer's steps to the server, in order and in batches. The page shows a step as soon
// as it is taken, and stops showing it as soon as it is refused. The server takes no step twice, so
// one whose fate is unknown, as after a reload, is sent again.
/* global model, setSavedLines, showOnlySaved, applyChanges, showLines, showProblem, clearProblem,
   stepWasRefused */
/* exported ask, takeStep, isSaving, stored, store, takeStored, resumeSaving, sendAtOnce,
   storeForReload */

/**
 * @typedef {object} StepRequest what the server gets
 * @property {string} key
 * @property {string} action
 * @property {Pick<Line, 'id' | 'status' | 'note'>[]} [lines] as the page had them
 * @property {string} [text] of a note or an edit
 * @property {string} [of] the key of the step to take back
 *
 * @typedef {object} Step
 * @property {StepRequest} request
 * @property {string} id of the line that it is mainly about
 * @property {string} what it does, in words
 * @property {LineChange[]} changes
 */

const token = new URLSearchParams(location.search).get('token') || '';
const FORBIDDEN = 403;
/** A request may outlive its page only while all such requests together are under 64 KiB. */
const KEEPALIVE_LENGTH = 16000;
/** The key of a problem that is not with any one line. */
const SERVER_PROBLEM = 'server';

/** @param {string} name */
function stored(name) {
  return model.served ? JSON.parse(sessionStorage.getItem(name) || '[]') : [];
}

/**
 * @param {string} name
 * @param {unknown[]} items
 */
function store(name, items) {
  sessionStorage.setItem(name, JSON.stringify(items));
}

/**
 * What this tab stored as it was reloaded. It is removed, since a copy of a tab gets its storage.
 * @param {string} name
 */
function takeStored(name) {
  const items = stored(token + name);
  model.served && sessionStorage.removeItem(token + name);
  return items;
}

/** @type {Step[]} */
const unsaved = takeStored('steps');
let sending = Promise.resolve();

function isSaving() {
  return unsaved.length > 0;
}

/**
 * @param {string} action
 * @param {object} body
 */
async function post(action, body) {
  const text = JSON.stringify(body);
  const send = () => fetch(action, {method: 'POST', headers: {'X-Tacit-Token': token}, body: text,
    keepalive: action === 'save' && text.length < KEEPALIVE_LENGTH});
  // A browser may drop the requests that are under way when a reload begins.
  const response = await send().catch(send)
      .catch(() => Promise.reject(new Error('tacit review is no longer running.')));
  if (!response.ok) {
    throw new Error(response.status !== FORBIDDEN ? await response.text() :
      'tacit review has been started again. Open the new address that it printed.');
  }
  return response.json();
}

/**
 * Asks about a line, once the server has the steps that may have made it.
 * @param {string} action
 * @param {object} body
 */
async function ask(action, body) {
  await sending;
  const answer = await post(action, body);
  clearProblem(SERVER_PROBLEM);
  return answer;
}

function applyUnsaved() {
  showOnlySaved();
  unsaved.forEach(({changes}) => applyChanges(changes));
}

async function sendUnsaved() {
  const steps = [...unsaved];
  if (steps.length === 0) {
    return;
  }
  /** @type {(string | null)[]} for each step why it was refused, or null if it did not arrive */
  let errors = steps.map(() => null);
  try {
    const answer = await post('save', {steps: steps.map(({request}) => request)});
    errors = answer.errors;
    setSavedLines(answer.sections);
    clearProblem(SERVER_PROBLEM);
  } catch (error) {
    showProblem(SERVER_PROBLEM, /** @type {Error} */ (error).message);
  }
  unsaved.splice(0, steps.length);
  applyUnsaved();
  steps.forEach((step, i) => errors[i] === '' || stepWasRefused(step, errors[i]));
  showLines('none');
}

function resumeSaving() {
  applyUnsaved();
  sending = sending.then(sendUnsaved);
}

/** @param {Step} step */
function takeStep(step) {
  unsaved.push(step);
  applyChanges(step.changes);
  sending = sending.then(sendUnsaved);
}

/** For a page that is about to go: it does not wait for the batch that is under way. */
function sendAtOnce() {
  if (unsaved.length > 0) {
    post('save', {steps: unsaved.map(({request}) => request)}).catch(() => {});
  }
}

/** @param {Action[]} taken what `u` may take back */
function storeForReload(taken) {
  store(`${token}steps`, unsaved);
  store(`${token}taken`, taken);
}
