// Draws the page from what is chosen, and starts it.
/* global model, element, byId, count, describeLine, describeDetails, describeViolation,
   showSourceOf, violated, FILTERS, allLines, listing, choice, chosenLine, setListing, addressOf,
   showList, showChosenRow, showActions, showForm, draftCount, isTyping, hasDraft, saveNote, ask,
   isSaving, resumeSaving, sendAtOnce, storeForReload, taken, views, currentView, showView,
   firstView */
/* exported showLines, say */

/** A line that the keys only pass over is not asked about. */
const DETAILS_DELAY_MS = 40;
/** Browsers limit how often the address may change. */
const ADDRESS_DELAY_MS = 100;

/** What each pane was last drawn for, so that none is built again under the reviewer's hands. */
const drawn = {source: '', evidence: '', detailsOf: '', details: element('div')};
let lastWord = {text: '', isBad: false};
let addressTimer = 0;

/**
 * Tells the reviewer what the last action did.
 * @param {string} text
 */
function say(text, isBad = false) {
  lastWord = {text, isBad};
  showStatus();
}

function showStatus() {
  const {text, isBad} = lastWord;
  const drafts = draftCount();
  const state = isTyping() && hasDraft(choice.id) ? 'What you are typing is not saved yet' :
    isSaving() ? 'Saving…' :
    drafts > 0 ? `${count(drafts, 'draft')} not saved` :
    text && !isBad ? 'Saved' : '';
  byId('saving').replaceChildren(element(isBad ? 'span.grow.bad' : 'span.grow', text && `${text}. `),
      element(drafts > 0 ? 'span.doubtful' : 'span', state));
}

/** @param {Line} line */
function detailsOf(line) {
  const box = element('div.details');
  const {values = {}} = violated.get(line.id) || {};
  const show = (/** @type {Details} */ found) => box.append(...describeDetails(found, values));
  if (!model.has_samples) {
    box.append(element('p.faint', 'There are no samples to show. To get them, run ',
        element('code', `tacit learn -o ${model.name} -- COMMAND`), ' or ',
        element('code', 'tacit run -- COMMAND'), ' with your tests, and then ',
        element('code', 'tacit review'), ' again.'));
  } else if (!model.served) {
    show(line.details || {});
  } else {
    const fail = (/** @type {Error} */ {message}) => {
      drawn.detailsOf = ''; // so that they are asked for again
      show({message});
    };
    setTimeout(() => box.isConnected && ask('details', {id: line.id}).then(show, fail),
        DETAILS_DELAY_MS);
  }
  return box;
}

/** @param {Line | undefined} line */
function showEvidence(line) {
  const box = byId('evidence');
  box.contains(document.activeElement) && box.focus();
  if (!line) {
    drawn.detailsOf = '';
    box.replaceChildren(
        element('p.faint', listing.ids.length > 0 ? 'No line is chosen.' : 'No line matches.'));
    return;
  }
  if (drawn.detailsOf !== line.id) {
    Object.assign(drawn, {detailsOf: line.id, details: detailsOf(line)});
    box.scrollTop = 0;
  }
  const violation = violated.get(line.id);
  const [claim, ...rest] = describeLine(line, !!violation);
  box.replaceChildren(claim, ...violation ? describeViolation(violation) : [], ...rest,
      drawn.details);
}

/** @param {Scroll} scroll */
function showChoice(scroll) {
  const line = chosenLine();
  showForm();
  showActions();
  showStatus();
  showChosenRow(scroll);
  // A hidden pane cannot be scrolled, so it is drawn again when its view comes back.
  const source = JSON.stringify([line && line.id, choice.place, currentView]);
  if (drawn.source !== source) {
    drawn.source = source;
    showSourceOf(line, line && violated.get(line.id), choice.place);
  }
  const evidence = JSON.stringify(line || listing.ids.length);
  if (drawn.evidence !== evidence) {
    drawn.evidence = evidence;
    showEvidence(line);
  }
  clearTimeout(addressTimer);
  addressTimer = setTimeout(() => history.replaceState(null, '',
      `#${new URLSearchParams({...addressOf(), view: String(currentView)})}`), ADDRESS_DELAY_MS);
}

/**
 * After the lines or the listing have changed.
 * @param {Scroll} scroll
 */
function showLines(scroll) {
  showList();
  showChoice(scroll);
}

/** Where the address says, as after a reload, or else on what matters most. */
function start() {
  const address = new URLSearchParams(location.hash.slice(1));
  const filters = Object.keys(FILTERS);
  const filter = filters.find((name) => name === address.get('filter')) ||
    filters.find((name) => allLines().some(FILTERS[name])) || 'All';
  const view = Number(address.get('view') || firstView());
  resumeSaving();
  setListing(filter, address.get('search') || '', address.get('line') || '', {keepsLine: true});
  showView(views[view] ? view : 0);
}

byId('name').textContent = model.name;
document.title = `${model.name} · tacit`;
if (model.served) {
  addEventListener('beforeunload', (event) => {
    saveNote();
    sendAtOnce();
    draftCount() > 0 && event.preventDefault();
  });
  addEventListener('pagehide', () => storeForReload(taken));
}
start();
