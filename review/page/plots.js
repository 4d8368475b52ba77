// Draws the values behind a line, with its bound.
/* exported drawPlot */

const PLOT = {width: 340, height: 170, left: 44, right: 330, top: 20, bottom: 136};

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

/** @param {number} value */
function shortNumber(value) {
  return Math.abs(value) >= 1e6 ? value.toExponential(1) : String(Number(value.toPrecision(6)));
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
        shortNumber(value))),
    ...yTicks.map(([value, y]) =>
      shape('text', {'x': left - 4, 'y': y + 3, 'text-anchor': 'end'}, shortNumber(value))),
  ];
}

/** @param {Histogram} plot */
function histogram({x: title, from, width, whole, counts, bounds}) {
  // A whole number's bar is centred on it.
  const start = from - (whole ? 0.5 : width / 2);
  const end = start + counts.length * width;
  const limits = [start, end, ...bounds.map(([, value]) => value)];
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
      ['samples', [[0, y(0)], [most, y(most)]]]), ...bars, ...lines];
}

/** @param {Scatter} plot */
function scatter({x: xTitle, y: yTitle, relation, points}) {
  // Both axes have one range, so that the bound is the diagonal.
  const [low, high] = [Math.min(...points.flat()), Math.max(...points.flat())];
  const pad = (high - low || 1) * 0.04;
  const x = scale(low - pad, high + pad, PLOT.left, PLOT.right);
  const y = scale(low - pad, high + pad, PLOT.bottom, PLOT.top);
  return [
    ...axes([xTitle, [[low, x(low)], [high, x(high)]]], [yTitle, [[low, y(low)], [high, y(high)]]]),
    ...points.map(([across, up]) => shape('circle', {cx: x(across), cy: y(up), r: 2.2})),
    shape('line', {class: 'bound', x1: PLOT.left, y1: PLOT.bottom, x2: PLOT.right, y2: PLOT.top}),
    shape('text', {'class': 'label', 'x': PLOT.right, 'y': PLOT.top - 5, 'text-anchor': 'end'},
        `y ${relation} x`),
  ];
}

/**
 * The states lie on an ellipse, in the order that they can first be reached.
 * @param {Diagram} plot
 */
function diagram({edges, named}) {
  const states = ['(new)'];
  for (const state of states) {
    edges.forEach(([from, to]) => from === state && to !== '(end)' && !states.includes(to) &&
      states.push(to));
  }
  states.push(...new Set(edges.flat().filter((state) => !states.includes(state))));
  const at = (/** @type {string} */ state) => {
    const angle = Math.PI * (1 + 2 * states.indexOf(state) / states.length);
    return [PLOT.width / 2 + 92 * Math.cos(angle), PLOT.height / 2 + 56 * Math.sin(angle), angle];
  };
  const head = shape('marker', {id: 'head', viewBox: '0 0 6 6', refX: 12, refY: 3, markerWidth: 6,
    markerHeight: 6, orient: 'auto'});
  head.append(shape('path', {d: 'M0 0L6 3L0 6z'}));
  const arrows = edges.map(([from, to]) => {
    const [[x1, y1, angle], [x2, y2]] = [at(from), at(to)];
    const loop = [-0.6, 0.6].map((turn) =>
      `${x1 - 34 * Math.cos(angle + turn)} ${y1 - 34 * Math.sin(angle + turn)}`).join(' ');
    const bend = `${(x1 + x2) / 2 + (y2 - y1) / 8} ${(y1 + y2) / 2 - (x2 - x1) / 8}`;
    return shape('path', {'class': named.includes(from) || named.includes(to) ? 'step near' : 'step',
      'd': `M${x1} ${y1}${from === to ? `C${loop}` : `Q${bend}`} ${x2} ${y2}`,
      'marker-end': 'url(#head)'});
  });
  return [head, ...arrows, ...states.flatMap((state) => {
    const [x, y, angle] = at(state);
    const side = Math.cos(angle);
    return [shape('circle', {cx: x, cy: y, r: 4}),
      shape('text', {'x': x + 8 * side, 'y': y + 13 * Math.sin(angle) + 3,
        'class': named.includes(state) ? 'named' : '',
        'text-anchor': Math.abs(side) < 0.4 ? 'middle' : side < 0 ? 'end' : 'start'}, state)];
  })];
}

/** @param {Histogram | Scatter | Diagram} plot */
function drawPlot(plot) {
  const svg = shape('svg', {'viewBox': `0 0 ${PLOT.width} ${PLOT.height}`, 'role': 'img',
    'aria-label': plot.kind === 'diagram' ? 'The order of calls' : `The values of ${plot.x}`});
  if (plot.kind === 'diagram') {
    svg.append(...diagram(plot));
  } else if (plot.kind === 'histogram') {
    svg.append(...histogram(plot));
  } else if (plot.points.length > 0) {
    svg.append(...scatter(plot));
  }
  return svg;
}
