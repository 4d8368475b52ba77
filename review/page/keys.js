// The views, the buttons and the keys; and the start of the page.
/* global model, element, button, byId, violationsView, changesView, reportView, provenanceView,
   list, searchBox, chosen, choose, step, extend, selectWhere, decide, undo, nextFilter,
   restorePlace, startWriting, sendSteps */
/* exported showActions */

/** @typedef {[string, (() => HTMLElement[]) | null]} View */

/** @type {View[]} */
const views = [['Invariants', null]];
if (model.check) {
  const {check} = model;
  views.push([`Violations (${check.violations.length + check.crashes.length})`,
    () => violationsView(check)]);
}
if (model.changes) {
  views.push([`Changes (${model.changes.length})`, () => changesView(model.changes || [])]);
}
for (const report of model.reports) {
  views.push([`${report.title} (${report.findings.length || report.places.length})`,
    () => reportView(report)]);
}
views.push(['Provenance', provenanceView]);

const tabs = views.map(([title], index) => button('button', () => showView(index), title));

/** @param {number} index */
function showView(index) {
  const build = views[index][1];
  byId('review').hidden = !!build;
  byId('other').hidden = !build;
  byId('other').replaceChildren();
  (build ? build() : []).forEach((part) => byId('other').append(part));
  tabs.forEach((tab, i) => tab.setAttribute('aria-current', String(i === index)));
  byId(build ? 'other' : 'list').focus();
}

/** @param {string} action */
function write(action) {
  const {line} = chosen();
  line && model.served && startWriting(line, action);
}

/** @param {number} direction */
function stepBySection(direction) {
  choose(step(direction, (_, index) => !list.items[index - 1].line), true);
}

/** @type {{keys: string[], help: string, label?: string, run: () => void}[]} */
const COMMANDS = [
  {keys: ['j', 'ArrowDown'], help: 'Next line', run: () => choose(step(1))},
  {keys: ['k', 'ArrowUp'], help: 'Previous line', run: () => choose(step(-1))},
  {keys: ['J', 'PageDown'], help: 'Next function or type', run: () => stepBySection(1)},
  {keys: ['K', 'PageUp'], help: 'Previous function or type', run: () => stepBySection(-1)},
  {keys: ['a'], help: 'Accept: always enforce it', label: 'Accept', run: () => decide('accept')},
  {keys: ['r'], help: 'Reject: never enforce it', label: 'Reject', run: () => decide('reject')},
  {keys: ['Enter'], help: 'Next line that is undecided', label: 'Next',
    run: () => choose(step(1, ({status}) => status === 'inferred'))},
  {keys: ['e'], help: 'Edit, and test on the traces', label: 'Edit', run: () => write('edit')},
  {keys: ['n'], help: 'Write a note', label: 'Note', run: () => write('note')},
  {keys: ['u'], help: 'Take back the last action', label: 'Undo', run: undo},
  {keys: ['c'], help: 'Clear the decision', run: () => decide('reset')},
  {keys: ['s'], help: 'Select the whole function or type', label: 'Select function',
    run: () => selectWhere(true)},
  {keys: ['*'], help: 'Select all that is shown', run: () => selectWhere(false)},
  {keys: ['Shift+ArrowDown'], help: 'Select the next line too', run: () => extend(step(1))},
  {keys: ['Shift+ArrowUp'], help: 'Select the previous line too', run: () => extend(step(-1))},
  {keys: ['i'], help: 'Go to the evidence', run: () => byId('evidence').focus()},
  {keys: ['Escape'], help: 'Back to the list, and select nothing', run: () => choose(step(0))},
  {keys: ['/'], help: 'Search', run: () => searchBox.select()},
  {keys: ['f'], help: 'Next filter', run: nextFilter},
  {keys: ['?'], help: 'Show these keys', run: showKeys},
];

const actions = COMMANDS.filter(({label}) => label && model.served).map(({keys, label = '', run}) =>
  ({label, node: button('button', () => {
    byId('list').focus();
    run();
  }, element('span'), ' ', element('kbd', keys[0].replace('Enter', '↵')))}));

/** @param {number} selected */
function showActions(selected) {
  for (const {label, node} of actions) {
    const isCounted = selected > 1 && ['Accept', 'Reject'].includes(label);
    node.children[0].textContent = isCounted ? `${label} ${selected}` : label;
  }
}

function showKeys() {
  const dialog = /** @type {HTMLDialogElement} */ (byId('keys'));
  const keys = [...COMMANDS, {keys: [`1–${views.length}`], help: 'Switch the view'}];
  dialog.replaceChildren(...keys.map((each) =>
    element('p', element('span', element('kbd', each.keys[0].replace('Arrow', ''))), each.help)));
  dialog.onclick = () => dialog.close();
  dialog.showModal();
}

/**
 * Whether the element that has the focus needs that key itself.
 * @param {KeyboardEvent} event
 */
function isOwnKey({key, target}) {
  const scrolls = target instanceof Node &&
    (byId('evidence').contains(target) || byId('source').contains(target));
  return (scrolls && /^(Arrow|Page)/.test(key)) ||
    (target instanceof HTMLButtonElement && key === 'Enter');
}

document.addEventListener('keydown', (event) => {
  const {key, target} = event;
  if (target instanceof HTMLInputElement) {
    if (target === searchBox && ['Escape', 'Enter', 'ArrowDown'].includes(key)) {
      event.preventDefault();
      byId('list').focus();
    }
    return;
  }
  if (event.ctrlKey || event.metaKey || event.altKey || byId('keys').hasAttribute('open') ||
      isOwnKey(event)) {
    return;
  }
  const name = event.shiftKey && key.startsWith('Arrow') ? `Shift+${key}` : key;
  const command = COMMANDS.find(({keys}) => keys.includes(name));
  if (views[Number(key) - 1]) {
    showView(Number(key) - 1);
  } else if (command && (!byId('review').hidden || key === '?')) {
    event.preventDefault();
    key === 'Escape' && byId('list').focus();
    command.run();
  }
});

byId('tabs').append(...tabs);
byId('actions').append(...actions.map(({node}) => node));
byId('actions').hidden = !model.served;
byId('show-keys').onclick = showKeys;
byId('name').textContent = model.name;
document.title = `${model.name} · tacit`;
showView(0);
restorePlace();
if (model.check && model.check.violations.length === 0 && model.check.crashes.length > 0) {
  showView(1);
}
sendSteps();
