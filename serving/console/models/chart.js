// A small line chart.

import { brief } from "../shared/format.js";
import { html } from "../shared/preact.js";

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [420, 190, 48, 16, 10, 40];
const MOST_DOTS = 30;

/** Round values that cover these, about four of them. */
function ticks(values, leastStep = 0) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const rough = (high - low || Math.abs(high) / 10 || 1) / 4;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = Math.max(leastStep, [1, 2, 5, 10].map((n) => n * power).find((size) => size >= rough));
  const first = Math.floor(low / step);
  const steps = Math.max(Math.ceil(high / step) - first, 1);
  return Array.from({ length: steps + 1 }, (_, n) => Number(((first + n) * step).toPrecision(12)));
}

const scale = (marks, from, to) => (value) => from + ((value - marks[0]) / (marks.at(-1) - marks[0])) * (to - from);

/** Each of `lines` is `{name, points: [[x, y], ...]}`. The first is the one that matters. */
export function Chart({ title, x: across, y: up, lines }) {
  const points = lines.flatMap((line) => line.points);
  const xs = points.map(([value]) => value);
  const [xMarks, yMarks] = [ticks(xs, xs.every(Number.isInteger) ? 1 : 0), ticks(points.map(([, value]) => value))];
  const [x, y] = [scale(xMarks, LEFT, WIDTH - RIGHT), scale(yMarks, HEIGHT - BOTTOM, TOP)];
  const drawn = lines.map(({ points }, index) => html`<g class="line${index}">
    <polyline points=${points.map(([a, b]) => `${x(a)},${y(b)}`).join(" ")} />
    ${points.length <= MOST_DOTS && points.map(([a, b]) => html`<circle cx=${x(a)} cy=${y(b)} r="3.5"><title>${a}: ${brief(b)}</title></circle>`)}
  </g>`);
  const [first, last] = [lines[0].points[0], lines[0].points.at(-1)];
  return html`<figure class="chart">
    <figcaption><h3>${title}</h3><span class="row muted">${lines.map((line, index) => html`<span class="legend line${index}">${line.name ?? up}</span>`)}</span></figcaption>
    <svg viewBox="0 0 ${WIDTH} ${HEIGHT}" role="img" aria-label="${up} goes from ${brief(first[1])} to ${brief(last[1])}">
      ${yMarks.map((mark) => html`<line x1=${LEFT} x2=${WIDTH - RIGHT} y1=${y(mark)} y2=${y(mark)} /><text x=${LEFT - 8} y=${y(mark) + 4} text-anchor="end">${mark}</text>`)}
      ${(new Set(xs).size > 1 ? xMarks : xs.slice(0, 1)).map((mark) => html`<text x=${x(mark)} y=${HEIGHT - BOTTOM + 17} text-anchor="middle">${mark}</text>`)}
      <text x=${(LEFT + WIDTH - RIGHT) / 2} y=${HEIGHT - 4} text-anchor="middle">${across}</text>
      ${drawn.reverse()}
    </svg>
  </figure>`;
}
