// Sends the reviewer's steps to the server, in order and in batches. A step is kept in the tab's
// storage until it is known to be saved, and the server takes none twice, so a reload loses nothing.
/* global model, byId, showProblem, showSaved */
/* exported ask, takeStep, sendSteps, stored, store */

/**
 * @typedef {{key: string, action: string, text: string,
 *   lines: {id: string, status: string, note: string}[]}} Step with the lines as the page had them
 * @typedef {{outcomes: {ids: string[], error: string}[], sections: Record<string, Line[]>}} Saved
 */

const token = new URLSearchParams(location.search).get('token') || '';

/** @param {string} name */
function stored(name) {
  return model.served ? JSON.parse(sessionStorage.getItem(token + name) || '[]') : [];
}

/**
 * @param {string} name
 * @param {unknown[]} items
 */
function store(name, items) {
  sessionStorage.setItem(token + name, JSON.stringify(items));
}

/** @type {Step[]} */
const unsaved = stored('steps');
let isSending = false;

/**
 * @param {string} action
 * @param {object} body
 */
async function ask(action, body, keepalive = false) {
  const response = await fetch(action,
      {method: 'POST', headers: {'X-Tacit-Token': token}, body: JSON.stringify(body), keepalive})
      .catch(() => Promise.reject(new Error('tacit review is no longer running.')));
  if (!response.ok) {
    throw new Error(await response.text());
  }
  return response.json();
}

async function sendSteps() {
  if (isSending || unsaved.length === 0) {
    return;
  }
  isSending = true;
  Object.assign(byId('saving'), {className: '', textContent: 'Saving…'});
  try {
    let undone = 0;
    while (unsaved.length > 0) {
      const steps = [...unsaved];
      /** @type {Saved} */
      const saved = await ask('save', {steps});
      unsaved.splice(0, steps.length);
      store('steps', unsaved);
      const last = steps.length - 1;
      undone = steps[last].action === 'undo' ? saved.outcomes[last].ids.length : 0;
      showSaved(steps, saved, unsaved.length === 0);
    }
    byId('saving').textContent = undone > 0 ? 'Taken back. Saved' : 'Saved';
  } catch (error) {
    Object.assign(byId('saving'), {className: 'bad', textContent: 'Not saved yet'});
    showProblem(/** @type {Error} */ (error).message);
    setTimeout(sendSteps, 3000);
  }
  isSending = false;
}

/**
 * @param {string} action
 * @param {Line[]} lines
 */
function takeStep(action, lines, text = '') {
  unsaved.push({key: `${Date.now()}-${Math.random()}`, action, text,
    lines: lines.map(({id, status, note}) => ({id, status, note}))});
  store('steps', unsaved);
  sendSteps();
}

addEventListener('pagehide', () => {
  if (unsaved.length > 0) {
    ask('save', {steps: unsaved}, true);
  }
});
