// The data that the page gets, and the parts that it is built from. Text from the program only ever
// becomes text nodes.
/* exported model, element, button, byId, count, Rows, showProblem, clearProblem */

/**
 * @typedef {{kind: 'histogram', x: string, from: number, width: number, whole: boolean,
 *   counts: number[], bounds: [string, number][]}} Histogram
 * @typedef {{kind: 'scatter', x: string, y: string, relation: string, points: number[][]}} Scatter
 * @typedef {{kind: 'diagram', edges: string[][], named: string[]}} Diagram
 * @typedef {{message?: string, plot?: Histogram | Scatter | Diagram | null, closest?: string[][],
 *   ranking?: 'broken' | 'closest' | 'examples', thinned?: boolean}} Details
 * @typedef {{id: string, keyword: string, point: string, text: string, runs: number,
 *   samples: number, enforced: boolean, status: string, grounds: string, note: string,
 *   detail: boolean, asserted: boolean, guarded: boolean, doubt: string,
 *   in_spec: string, section: string, details?: Details}} Line
 *   `in_spec` is how the file has it, and the page adds the key of its `section`
 * @typedef {{kind: string, name: string, signature: string, key: string, file: number,
 *   line: number, lines: Line[]}} Section
 * @typedef {{id: string, function: string, point: string, text: string, file: string, line: number,
 *   run: string, runs: number, values: Record<string, string>, callers: string[]}} Violation
 * @typedef {{place: string, section: string, kind: string, before: string, after: string}} Change
 * @typedef {{function: string, file: string, line: number, what: string, outward: boolean,
 *   accepted: boolean, edited: boolean, ending: string, runs: string[], spread: string[],
 *   test?: string,
 *   changes: Record<'name' | 'now' | 'was', string>[], inputs: Record<string, string>}} Finding
 * @typedef {{title: string, findings: Finding[], heading: string,
 *   places: {file: string, line: number, text: string}[]}} OtherReport
 * @typedef {{programs: {name: string, runs: number}[], criterion: string, to_test: string[],
 *   reached: Record<'functions' | 'all_functions' | 'exits' | 'all_exits', number>}} Provenance
 * @typedef {{name: string, served: boolean, has_samples: boolean, runs: number, promise: string,
 *   comment: string,
 *   provenance: Provenance, files: {name: string, text: string | null}[], sections: Section[],
 *   queue: string[], catches: Record<string, string>, reports: OtherReport[], old_spec: string,
 *   check: {violations: Violation[], crashes: string[]} | null, changes: Change[] | null}} Model
 */

/** @type {Model} */
const model = JSON.parse(byId('model').textContent || '');

/**
 * @param {string} name a tag, with a dot before each class
 * @param {(Node | string | false)[]} children
 */
function element(name, ...children) {
  const [tag, ...classes] = name.split('.');
  const node = document.createElement(tag);
  node.className = classes.join(' ');
  children.forEach((child) => child && node.append(child));
  return node;
}

/**
 * @param {string} name as for `element`
 * @param {(event: MouseEvent) => void} action
 * @param {(Node | string | false)[]} children
 */
function button(name, action, ...children) {
  return Object.assign(element(name, ...children), {onclick: action});
}

/** @type {Map<string, HTMLElement>} */
const problems = new Map();

/**
 * It stays until its cause has gone, or it is dismissed.
 * @param {string} key what it is about
 * @param {string} message
 */
function showProblem(key, message) {
  const problem = element('p', element('span', message),
      button('button', () => clearProblem(key), 'Dismiss'));
  clearProblem(key);
  problems.set(key, problem);
  byId('problems').append(problem);
}

/** @param {string} key */
function clearProblem(key) {
  const problem = problems.get(key);
  problem && problem.remove();
  problems.delete(key);
}

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @param {number} number
 * @param {string} noun
 */
function count(number, noun) {
  return `${number.toLocaleString('en')} ${noun}${number === 1 ? '' : 's'}`;
}

const ROW_HEIGHT = 24;

/**
 * A list that builds only the rows in view, so that its length costs nothing.
 * @template Item
 */
class Rows {
  /**
   * @param {HTMLElement} box
   * @param {(item: Item, index: number) => HTMLElement} build
   */
  constructor(box, build) {
    this.box = box;
    this.build = build;
    /** @type {Item[]} */
    this.items = [];
    this.inner = element('div');
    box.classList.add('rows');
    box.append(this.inner);
    box.addEventListener('scroll', () => this.draw());
    new ResizeObserver(() => this.draw()).observe(box);
  }

  /** @param {Item[]} items */
  set(items) {
    this.items = items;
    this.inner.style.height = `${items.length * ROW_HEIGHT}px`;
    this.draw();
  }

  draw() {
    const first = Math.max(0, Math.floor(this.box.scrollTop / ROW_HEIGHT) - 5);
    const shown = this.items.slice(first, first + this.box.clientHeight / ROW_HEIGHT + 11);
    this.inner.replaceChildren(...shown.map((item, i) => {
      const row = this.build(item, first + i);
      row.classList.add('row');
      row.style.top = `${(first + i) * ROW_HEIGHT}px`;
      return row;
    }));
  }

  /**
   * Scrolls no further than it must, or so that the row is near the top.
   * @param {number} index
   */
  reveal(index, atTop = false) {
    const highest = (index - 2) * ROW_HEIGHT;
    const lowest = (index + 2) * ROW_HEIGHT - this.box.clientHeight;
    this.box.scrollTop = atTop ? highest : Math.min(highest, Math.max(lowest, this.box.scrollTop));
    this.draw();
  }
}
