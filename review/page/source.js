// The pane of source: finds what a line of the spec is about, and lights it.
/* global model, element, button, byId, Rows, sectionOf, squeezed */
/* exported showSourceOf, sectionAround, linkTo, callerOf */

const KEYWORDS = 'auto bool break case char class const continue default do double else enum ' +
  'float for goto if int long return short sizeof static struct switch throw typedef unsigned ' +
  'void while';
const TOKENS = new RegExp('(//.*|/\\*.*?(?:\\*/|$)|^\\s*\\*(?: .*|/|$))|("(?:\\\\.|[^"\\\\])*")|' +
  `\\b(${KEYWORDS.replace(/ /g, '|')})\\b`);

/** Lines count from 0 here. */
const pane = {
  file: -1,
  first: -1,
  last: -1,
  chosen: -1,
  /** @type {string[]} */
  names: [],
  /** @type {Map<number, [string, string]>} a class, and a few words to put beside the line */
  marks: new Map(),
};

/** @param {string} code */
function withNamesLit(code) {
  return code.split(/(\w+)/).map((word) => pane.names.includes(word) ? element('mark', word) : word);
}

/** @type {Rows<string>} */
const source = new Rows(byId('source'), (text, index) => {
  const styles = ['', 'span.faint', 'span.good', 'span.word'];
  const isInside = index >= pane.first && index <= pane.last;
  const parts = text.slice(0, 2000).split(TOKENS).flatMap((part, i) => !part ? [] :
    i % styles.length > 0 ? [element(styles[i % styles.length], part)] :
    isInside ? withNamesLit(part) : [part]);
  const [style, words] = pane.marks.get(index) || ['plain', ''];
  const row = element(`div.${style}`, element('span.number', String(index + 1)), ...parts,
      !!words && element(style === 'broken' ? 'span.aside.bad' : 'span.aside.doubtful', words));
  row.classList.toggle('chosen', index === pane.chosen);
  row.classList.toggle('outside', pane.last >= 0 && !isInside);
  return row;
});

/** @param {string} line */
function bracesOpenedBy(line) {
  const code = line.replace(/"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])'|\/\/.*/g, '');
  return code.split('{').length - code.split('}').length;
}

/**
 * The first and the last line of the definition that is named at `at`: for a typedef, its end.
 * @param {string[]} lines
 * @param {number} at
 */
function blockAround(lines, at) {
  const direction = bracesOpenedBy(lines[at] || '') < 0 ? -1 : 1;
  for (let index = at, depth = 0; index >= 0 && index < lines.length; index += direction) {
    depth += direction * bracesOpenedBy(lines[index]);
    if (depth <= 0 && lines[index].includes(direction > 0 ? '}' : '{')) {
      return [Math.min(at, index), Math.max(at, index)];
    }
  }
  return [at, at];
}

/** @param {string} path */
function fileNumber(path) {
  return model.files.findIndex(({name, text}) => text !== null && `/${path}`.endsWith(`/${name}`));
}

/** @param {number} file */
function linesOf(file) {
  return ((model.files[file] || {}).text || '').split('\n');
}

/**
 * @param {number} file
 * @param {number} chosen
 */
function showFile(file, chosen) {
  const {name, text} = model.files[file] || {};
  Object.assign(pane, {file, chosen});
  byId('file').textContent = !name ? 'No source for this part of the spec' :
    text === null ? `${name} was not found` : `${name}:${chosen + 1}`;
  source.set(text ? linesOf(file) : []);
  source.reveal(chosen - pane.first < 12 && pane.first >= 0 ? pane.first : chosen - 8, true);
}

/**
 * A global is where a line that is not indented declares it.
 * @param {string[]} names
 */
function findGlobal(names) {
  for (const name of names) {
    const declaration = new RegExp(`^[A-Za-z_}][^(=]*\\b${name}\\b\\s*[[=;,]`);
    for (const file of model.files.keys()) {
      const at = linesOf(file).findIndex((line) => declaration.test(line) && !/^extern/.test(line));
      if (at >= 0) {
        return [file, at];
      }
    }
  }
  return [-1, -1];
}

/** @param {string} text as in `main at simulate.c:14` */
function callerOf(text) {
  const [, name = text, file = '', line = '0'] = /^(.*) at (.*):(\d+)$/.exec(text) || [];
  return {name, file, line: Number(line)};
}

/**
 * @param {Violation} violation
 * @param {number} file
 */
function marksFor(violation, file) {
  /** @type {typeof pane.marks} */
  const marks = new Map();
  for (const caller of violation.callers.map(callerOf)) {
    if (fileNumber(caller.file) === file) {
      marks.set(caller.line - 1, ['caller', '← called from here']);
    }
  }
  return fileNumber(violation.file) !== file ? marks :
    marks.set(violation.line - 1, ['broken', '← violated here']);
}

/**
 * @param {Line | undefined} line
 * @param {Violation | undefined} violation
 * @param {SourcePlace | undefined} place to show, if not that of the violation or the line
 */
function showSourceOf(line, violation, place = violation) {
  const section = line && sectionOf(line);
  const text = line ? line.text.replace(/\b(orig|size|unchanged|modifies|sum|min|max)\(/g, '') : '';
  pane.names = (text.match(/[A-Za-z_]\w*/g) || []).filter((name) => name !== 'NULL');
  if (place && fileNumber(place.file) >= 0) {
    showPlace(place, violation);
    return;
  }
  const [file, at] = !section ? [-1, -1] :
    section.kind === 'program' ? findGlobal(pane.names) : [section.file, section.line - 1];
  const lines = linesOf(file);
  [pane.first, pane.last] = at < 0 || !section || section.kind === 'program' ? [at, at] :
    blockAround(lines, at);
  pane.marks = new Map();
  const label = line && /^(loop|mark) (.*)/.exec(line.point);
  const inner = lines.findIndex((each, index) => label && index >= pane.first &&
    index <= pane.last && squeezed(each).includes(squeezed(label[2]).slice(0, 24)));
  showFile(file, inner >= 0 ? inner : pane.first);
}

/**
 * The last that begins at or before that place.
 * @param {SourcePlace} place
 */
function sectionAround({file, line}) {
  const number = fileNumber(file);
  return model.sections.filter((each) => each.file === number && each.line <= line).pop();
}

/**
 * @param {SourcePlace} place
 * @param {Violation | undefined} violation
 */
function showPlace(place, violation) {
  const file = fileNumber(place.file);
  const around = sectionAround(place);
  const [first, last] = around ? blockAround(linesOf(file), around.line - 1) : [-1, -1];
  [pane.first, pane.last] = last >= place.line - 1 ? [first, last] : [-1, -1];
  pane.marks = violation ? marksFor(violation, file) : new Map();
  showFile(file, place.line - 1);
}

/**
 * Plain text if the spec does not name that file.
 * @param {SourcePlace} place
 * @param {(place: SourcePlace) => void} open
 */
function linkTo(place, open) {
  const {file, line} = place;
  return fileNumber(file) < 0 ? `${file}:${line}` :
    button('button.link', () => open(place), `${file.split('/').pop()}:${line}`);
}
