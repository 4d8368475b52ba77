// Draws the values behind a line, with its bound.
/* exported drawPlot */

const PLOT = {width: 340, height: 170, left: 62, right: 330, top: 20, bottom: 136};

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 */
function shape(tag, attributes, text = '') {
  const node = document.createElementNS('http://www.w3.org/2000/svg', tag);
  Object.entries(attributes).forEach(([name, value]) => node.setAttribute(name, String(value)));
  node.textContent = text;
  return node;
}

/**
 * With as many digits as tell it from the others.
 * @param {number} value
 * @param {number[]} others
 */
function shortNumber(value, others = []) {
  const write = (/** @type {number} */ number, /** @type {number} */ digits) =>
    Math.abs(number) >= 1e7 ? number.toExponential(digits) :
      String(Number(number.toPrecision(digits + 6)));
  let digits = 1;
  while (digits < 15 &&
      others.some((other) => other !== value && write(other, digits) === write(value, digits))) {
    digits++;
  }
  return write(value, digits);
}

/** @param {string} text */
function abridged(text) {
  return text.length > 44 ? `${text.slice(0, 43)}…` : text;
}

/**
 * Maps the values from `low` to `high` onto the pixels from `from` to `to`.
 * @param {number} low
 * @param {number} high
 * @param {number} from
 * @param {number} to
 */
function scale(low, high, from, to) {
  return (/** @type {number} */ value) =>
    from + (to - from) * (high > low ? (value - low) / (high - low) : 0.5);
}

/**
 * @param {[string, [number, number][]]} across the title, and each tick's value and position
 * @param {[string, [number, number][]]} up
 */
function axes([xTitle, xTicks], [yTitle, yTicks]) {
  const {left, right, top, bottom} = PLOT;
  return [
    shape('path', {class: 'axis', d: `M${left} ${top}V${bottom}H${right}`}),
    shape('text', {'x': (left + right) / 2, 'y': bottom + 28, 'text-anchor': 'middle'},
        abridged(xTitle)),
    shape('text', {x: 0, y: 10}, abridged(yTitle)),
    ...xTicks.map(([value, x]) => shape('text',
        {x, 'y': bottom + 13, 'text-anchor': x > right - 20 ? 'end' : 'middle'},
        shortNumber(value, xTicks.map(([other]) => other)))),
    ...yTicks.map(([value, y]) => {
      const label = shortNumber(value, yTicks.map(([other]) => other));
      const fits = label.length < 10;
      return shape('text', {'x': fits ? left - 4 : 0, 'y': fits ? y + 3 : y - 2,
        'text-anchor': fits ? 'end' : 'start'}, label);
    }),
  ];
}

/**
 * @param {Histogram} plot
 * @param {number[]} sample the value that broke the line, if it is known
 */
function histogram({x: title, from, width, whole, counts, bounds}, sample) {
  // A whole number's bar is centred on it.
  const start = from - (whole ? 0.5 : width / 2);
  const end = start + counts.length * width;
  const limits = [start, end, ...sample, ...bounds.map(([, value]) => value)];
  const margin = counts.length < 4 ? 2 * width : 0;
  const x = scale(Math.min(...limits) - margin, Math.max(...limits) + margin,
      PLOT.left + 6, PLOT.right - 6);
  const most = Math.max(...counts);
  const y = scale(0, most, PLOT.bottom, PLOT.top + 12);
  const last = from + (counts.length - 1) * width;
  const bars = counts.map((number, i) => {
    const height = number === 0 ? 0 : Math.max(2, PLOT.bottom - y(number));
    const bar = shape('rect', {x: x(start + i * width), y: PLOT.bottom - height, height,
      width: Math.max(1, x(start + width) - x(start) - 1)});
    bar.append(shape('title', {}, `${shortNumber(from + i * width)}: ${number}`));
    return bar;
  });
  const lines = bounds.flatMap(([relation, value]) => [
    shape('line', {class: 'bound', x1: x(value), x2: x(value), y1: PLOT.top, y2: PLOT.bottom}),
    shape('text', {'class': 'label', 'x': x(value) + (relation[0] === '<' ? -4 : 4),
      'y': PLOT.top + 6, 'text-anchor': relation[0] === '<' ? 'end' : 'start'},
    `${relation} ${shortNumber(value)}`),
  ]);
  const ticks = x(last) - x(from) > 40 ? [from, last] : [from];
  return [...axes([title, ticks.map((value) => [value, x(value)])],
      ['samples', [[0, y(0)], [most, y(most)]]]), ...bars, ...lines,
  ...sample.map((value) => sampleMark(x(value), PLOT.bottom))];
}

/**
 * @param {number} cx
 * @param {number} cy
 */
function sampleMark(cx, cy) {
  const mark = shape('circle', {class: 'sample-mark', cx, cy, r: 4.5});
  mark.append(shape('title', {}, 'The sample that broke it'));
  return mark;
}

/**
 * @param {Scatter} plot
 * @param {number[]} sample
 */
function scatter({x: xTitle, y: yTitle, relation, points}, sample) {
  // Both axes have one range, so that the bound is the diagonal.
  const [low, high] = [Math.min, Math.max].map((pick) => pick(...points.flat(), ...sample));
  const pad = (high - low || 1) * 0.04;
  const x = scale(low - pad, high + pad, PLOT.left, PLOT.right);
  const y = scale(low - pad, high + pad, PLOT.bottom, PLOT.top);
  return [
    ...axes([xTitle, [[low, x(low)], [high, x(high)]]], [yTitle, [[low, y(low)], [high, y(high)]]]),
    ...points.map(([across, up]) => shape('circle', {cx: x(across), cy: y(up), r: 2.2})),
    shape('line', {class: 'bound', x1: PLOT.left, y1: PLOT.bottom, x2: PLOT.right, y2: PLOT.top}),
    shape('text', {'class': 'label', 'x': PLOT.right, 'y': PLOT.top - 5, 'text-anchor': 'end'},
        `y ${relation} x`),
    ...sample.length > 0 ? [sampleMark(x(sample[0]), y(sample[1]))] : [],
  ];
}

const STATE = {x: 96, gap: 17, most: 14};

/**
 * The states next to those that the line names, in the order that they can first be reached.
 * @param {Diagram} plot
 */
function statesOf({edges, named}) {
  const states = ['(new)'];
  for (const state of states) {
    edges.forEach(([from, to]) => from === state && to !== '(end)' && !states.includes(to) &&
      states.push(to));
  }
  states.push(...new Set(edges.flat().filter((state) => !states.includes(state))));
  const near = edges.filter((edge) => edge.some((state) => named.includes(state))).flat();
  const kept = [...new Set([...named, ...near, ...states])].slice(0, STATE.most);
  return states.filter((state) => kept.includes(state));
}

/**
 * Each state has a row of its own, so no two labels meet. Arcs on the left are the steps.
 * @param {Diagram} plot
 * @param {string[]} states
 */
function diagram({edges, named}, states) {
  const at = (/** @type {string} */ state) => STATE.gap * (states.indexOf(state) + 0.7);
  const head = shape('marker', {id: 'head', viewBox: '0 0 6 6', refX: 10, refY: 3, markerWidth: 6,
    markerHeight: 6, orient: 'auto'});
  head.append(shape('path', {d: 'M0 0L6 3L0 6z'}));
  const shown = edges.filter((edge) => edge.every((state) => states.includes(state)));
  const arrows = shown.map(([from, to]) => {
    const [y1, y2] = [at(from), at(to)];
    const x = STATE.x - 22 - Math.abs(y2 - y1) * (y2 > y1 ? 0.3 : 0.42);
    const loop = from === to ? 9 : 0;
    return shape('path', {'class': named.includes(from) || named.includes(to) ? 'step near' : 'step',
      'd': `M${STATE.x} ${y1}C${x} ${y1 - loop} ${x} ${y2 + loop} ${STATE.x} ${y2}`,
      'marker-end': 'url(#head)'});
  });
  return [head, ...arrows, ...states.flatMap((state) => [
    shape('circle', {cx: STATE.x, cy: at(state), r: 3.5}),
    shape('text', {x: STATE.x + 10, y: at(state) + 3, class: named.includes(state) ? 'named' : ''},
        abridged(state)),
  ])];
}

/**
 * Nothing where it would show a single value.
 * @param {Histogram | Scatter | Diagram} plot
 * @param {Record<string, string>} values of a sample that broke the line
 */
function drawPlot(plot, values) {
  const svg = shape('svg', {'viewBox': `0 0 ${PLOT.width} ${PLOT.height}`, 'role': 'img',
    'aria-label': plot.kind === 'diagram' ? 'The order of calls' : `The values of ${plot.x}`});
  if (plot.kind === 'diagram') {
    const states = statesOf(plot);
    svg.setAttribute('viewBox', `0 0 ${PLOT.width} ${STATE.gap * (states.length + 0.4)}`);
    svg.append(...diagram(plot, states));
    return svg;
  }
  const numbers = (plot.kind === 'scatter' ? [plot.x, plot.y] : [plot.x])
      .map((name) => parseFloat(values[name]));
  const sample = numbers.every(Number.isFinite) ? numbers : [];
  const drawn = plot.kind === 'scatter' ? plot.points.length : plot.counts.filter(Boolean).length;
  if (drawn + sample.length < 2) {
    return false;
  }
  svg.append(...plot.kind === 'scatter' ? scatter(plot, sample) : histogram(plot, sample));
  return svg;
}
