// The commands, their buttons, and the one place that says whether a key is a command:
//
// - While a note or an edit is being typed, none is, wherever the focus has gone.
// - A search box keeps its keys, and a button that was reached with Tab keeps Enter and the letters.
//   A click never leaves the focus on a button, so no later key can press it again.
// - A command about lines works only in the view that shows them.
/* global model, element, button, byId, views, currentView, showView, choice, chosenLine, choose,
   extend, selectWhere, neighbour, nextUndecided, nextSection, linesToDecide, decide, undo, isTyping,
   startTyping, stopTyping, cancelTyping */
/* exported restoreFocus, leaveSearchOn, showActions */

/**
 * @typedef {object} Command
 * @property {string[]} keys
 * @property {string} help
 * @property {() => void} run
 * @property {string} [label] of its button
 * @property {Decision} [decision] which its button counts the lines of
 */

/** @type {Command[]} */
const MOVES = [
  {keys: ['j', 'ArrowDown'], help: 'Next line', run: () => choose(neighbour(1))},
  {keys: ['k', 'ArrowUp'], help: 'Previous line', run: () => choose(neighbour(-1))},
  {keys: ['J', 'PageDown'], help: 'Next function or type', run: () => choose(nextSection(1), 'top')},
  {keys: ['K', 'PageUp'], help: 'Previous function or type',
    run: () => choose(nextSection(-1), 'top')},
  {keys: ['Enter'], help: 'Next line that is undecided', label: 'Next',
    run: () => choose(nextUndecided())},
  {keys: ['i'], help: 'Go to the evidence', run: () => byId('evidence').focus()},
  {keys: ['Escape'], help: 'Back to the list and the chosen line', run: () => choose(chosenLine())},
];

/** @type {Command[]} A key that is held down does not repeat these. */
const CHANGES = !model.served ? [] : [
  {keys: ['a'], help: 'Accept: always enforce it', label: 'Accept', decision: 'accept',
    run: () => decide('accept')},
  {keys: ['r'], help: 'Reject: never enforce it', label: 'Reject', decision: 'reject',
    run: () => decide('reject')},
  {keys: ['c'], help: 'Clear the decision', run: () => decide('reset')},
  {keys: ['e'], help: 'Edit, and test the new text', label: 'Edit', run: () => startTyping('edit')},
  {keys: ['n'], help: 'Write a note', label: 'Note', run: () => startTyping('note')},
  {keys: ['u'], help: 'Take back this tab’s last action', label: 'Undo', run: undo},
];

/** @type {Command[]} */
const SELECTIONS = !model.served ? [] : [
  {keys: ['s'], help: 'Select the listed lines of this function or type', label: 'Select function',
    run: () => selectWhere((line, chosen) => line.section === chosen.section)},
  {keys: ['*'], help: 'Select all that is listed', run: () => selectWhere(() => true)},
  {keys: ['Shift+ArrowDown'], help: 'Select a range downwards', run: () => extend(neighbour(1))},
  {keys: ['Shift+ArrowUp'], help: 'Select a range upwards', run: () => extend(neighbour(-1))},
];

const ON_LINES = [...CHANGES, ...MOVES, ...SELECTIONS];

/** @type {Command[]} */
const IN_ANY_VIEW = [
  {keys: ['/'], help: 'Search', run: () => (views[currentView].search || (() => {}))()},
  {keys: ['f'], help: 'Next filter', run: () => (views[currentView].nextFilter || (() => {}))()},
  {keys: ['?'], help: 'Show these keys', run: showKeys},
];

/** Puts it where the next key is meant to go. */
function restoreFocus() {
  byId(isTyping() ? 'text' : currentView === 0 ? 'list' : 'other').focus({preventScroll: true});
}

/** @param {KeyboardEvent} event in a search box */
function leaveSearchOn(event) {
  if (['Escape', 'Enter', 'ArrowDown'].includes(event.key) && !event.isComposing) {
    event.preventDefault();
    restoreFocus();
  }
}

const actions = ON_LINES.filter(({label}) => label && model.served).map((command) => ({
  command,
  node: button('button', ({detail: clicks}) => {
    // On a selection, the second half of a double click would overturn what the first spared.
    if (clicks < 2 || !command.decision) {
      stopTyping();
      command.run();
    }
  }, element('span'), ' ', element('kbd', command.keys[0].replace('Enter', '↵'))),
}));

function showActions() {
  for (const {command: {label = '', decision}, node} of actions) {
    node.children[0].textContent =
      decision && choice.selection.size > 1 ? `${label} ${linesToDecide(decision).length}` : label;
  }
}

function showKeys() {
  const dialog = /** @type {HTMLDialogElement} */ (byId('keys'));
  const keys = [...ON_LINES, ...IN_ANY_VIEW, {keys: [`1–${views.length}`], help: 'Switch the view'}];
  dialog.replaceChildren(...keys.map((each) =>
    element('p', element('span', element('kbd', each.keys[0].replace('Arrow', ''))), each.help)));
  dialog.onclick = () => dialog.close();
  dialog.showModal();
}

/**
 * A click on the source or the evidence takes the focus from the box, and the next letter brings it
 * back.
 * @param {KeyboardEvent} event
 */
function keyWhileTyping({key, target}) {
  const pressesButton = target instanceof HTMLButtonElement && ['Enter', ' '].includes(key);
  const isForBox = key.length === 1 || ['Backspace', 'Delete', 'Enter'].includes(key);
  if (key === 'Escape') {
    cancelTyping();
  } else if (isForBox && !pressesButton) {
    restoreFocus();
  }
}

/** @param {KeyboardEvent} event */
function commandFor({key, shiftKey, target}) {
  const name = shiftKey && key.startsWith('Arrow') ? `Shift+${key}` : key;
  const scrolls = /^(Arrow|Page)/.test(name) &&
    ['evidence', 'source'].some((id) => byId(id) === target);
  const isOnLines = currentView === 0 && !scrolls &&
    (!(target instanceof HTMLButtonElement) || key === 'Escape');
  return [...isOnLines ? ON_LINES : [], ...IN_ANY_VIEW].find(({keys}) => keys.includes(name));
}

document.addEventListener('keydown', (event) => {
  const {key, target} = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing ||
      byId('keys').hasAttribute('open')) {
    return;
  }
  if (isTyping()) {
    keyWhileTyping(event);
    return;
  }
  if (target instanceof HTMLInputElement) {
    return;
  }
  const command = commandFor(event);
  if (command) {
    event.preventDefault();
    key === 'Escape' && restoreFocus();
    if (!event.repeat || !CHANGES.includes(command)) {
      command.run();
    }
  } else if (views[Number(key) - 1]) {
    showView(Number(key) - 1);
  }
});

document.addEventListener('mousedown', (event) => {
  if (event.target instanceof Element && event.target.closest('button')) {
    event.preventDefault();
  }
});
// This comes before the button's own action, which may send the focus on.
document.addEventListener('click', ({target}) => {
  if (target instanceof Element && target.closest('button')) {
    restoreFocus();
  }
}, {capture: true});

byId('search').addEventListener('focus', stopTyping);
byId('actions').append(...actions.map(({node}) => node));
byId('show-keys').onclick = showKeys;
