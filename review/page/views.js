// The tabs: the view of the lines, and those of the reports.
/* global model, button, byId, violationsView, changesView, reportView, provenanceView, searchBox,
   nextFilter, stopTyping, restoreFocus, showChoice */
/* exported views, currentView, showView, firstView */

/**
 * @typedef {object} View
 * @property {string} title
 * @property {() => HTMLElement[]} [build] none for the view of the lines, which is always there
 * @property {() => void} [search]
 * @property {() => void} [nextFilter]
 */

/** @type {View[]} */
const views = [{title: 'Invariants', search: () => searchBox.select(), nextFilter}];
if (model.check) {
  const {check} = model;
  views.push({title: `Violations (${check.violations.length + check.crashes.length})`,
    build: () => violationsView(check)});
}
if (model.changes) {
  views.push(changesView(model.changes));
}
for (const report of model.reports) {
  views.push({title: `${report.title} (${report.findings.length || report.places.length})`,
    build: () => reportView(report)});
}
views.push({title: 'Provenance', build: provenanceView});

let currentView = 0;
const tabs = views.map(({title}, index) => button('button', () => showView(index), title));
byId('tabs').append(...tabs);

/** @param {number} index */
function showView(index) {
  const {build} = views[index];
  stopTyping();
  currentView = index;
  byId('review').hidden = !!build;
  byId('other').hidden = !build;
  byId('other').replaceChildren();
  (build ? build() : []).forEach((part) => byId('other').append(part));
  tabs.forEach((tab, i) => tab.setAttribute('aria-current', String(i === index)));
  restoreFocus();
  showChoice('none');
}

/** A violation is shown beside its line. Without one, the page opens on a crash, or the changes. */
function firstView() {
  const {violations, crashes} = model.check || {violations: [], crashes: []};
  const title = violations.length > 0 ? 'Invariants' : crashes.length > 0 ? 'Violations' : 'Changes';
  return Math.max(0, views.findIndex((view) => view.title.startsWith(title)));
}
