/** Draws the learning curves of the outlook page. The table beside them has the same figures. */

/** @typedef {"characters" | "hours"} Axis */
/** @typedef {Record<Axis, number> & {f: number, low: number, high: number}} Point */
/** @typedef {{label: string | null, points: Point[], forecast: Point[]}} Curve */

const FONT_SIZE = 12;
const numbers = new Intl.NumberFormat(document.documentElement.lang, { notation: "compact" });
/** @type {uPlot[]} */
let plots = [];

/** @param {string} name */
const colour = (name) => getComputedStyle(document.body).getPropertyValue(name);

/** @param {string} hex */
const channels = (hex) => (hex.match(/\w\w/g) ?? []).map((pair) => parseInt(pair, 16));

/** @param {string | null} label */
const described = (label) =>
  [...document.querySelectorAll("#label-colours [data-name]")].find((each) => each.getAttribute("data-name") === label);

/** @param {string | null} label */
function labelColour(label) {
  const own = described(label)?.getAttribute("data-colour") ?? colour("--muted");
  // Towards the text's colour, so that a dark label shows on a dark page.
  const text = channels(colour("--text"));
  return `rgb(${channels(own).map((value, at) => 0.7 * value + 0.3 * text[at]).join(" ")})`;
}

/** @param {uPlot} plot @param {Axis} axis @param {Point[]} points */
function drawIntervals(plot, axis, points) {
  const { ctx } = plot;
  const cap = 3 * devicePixelRatio;
  ctx.beginPath();
  for (const point of points) {
    const x = plot.valToPos(point[axis], "x", true);
    const ends = [point.low, point.high].map((f) => plot.valToPos(100 * f, "y", true));
    ctx.moveTo(x, ends[0]);
    ctx.lineTo(x, ends[1]);
    for (const y of ends) {
      ctx.moveTo(x - cap, y);
      ctx.lineTo(x + cap, y);
    }
  }
  ctx.setLineDash([]);
  ctx.lineWidth = devicePixelRatio;
  ctx.strokeStyle = colour("--accent");
  ctx.stroke();
}

/** Writes each label at the end of its line, so that colour is not all that tells them apart.
 * @param {uPlot} plot @param {Axis} axis @param {Curve[]} curves */
function nameLines(plot, axis, curves) {
  const { ctx } = plot;
  const height = FONT_SIZE * devicePixelRatio;
  const ends = curves.map(({ label, points }) => ({ label, ...points[points.length - 1] }));
  ctx.font = `${height}px system-ui`;
  ctx.textAlign = "left";
  ctx.textBaseline = "middle";
  ctx.fillStyle = colour("--text");
  let y = -Infinity;
  for (const end of ends.sort((a, b) => b.f - a.f)) {
    y = Math.max(plot.valToPos(100 * end.f, "y", true), y + height);
    const title = described(end.label)?.getAttribute("data-title") ?? end.label;
    ctx.fillText(title ?? "", plot.valToPos(end[axis], "x", true) + height / 2, y);
  }
}

/** Round values whose distances are about equal on a logarithmic axis.
 * @param {number} least @param {number} most */
function logTicks(least, most) {
  const steps = most / least > 200 ? [1] : [1, 2, 5];
  const powers = Array.from({ length: 10 }, (_, exponent) => 10 ** exponent);
  const ticks = powers.flatMap((power) => steps.map((step) => step * power));
  return ticks.filter((tick) => least <= tick && tick <= most);
}

/** @param {HTMLElement} target @param {Curve} chosen @param {Curve[]} others */
function plot(target, chosen, others) {
  const axis = /** @type {Axis} */ (target.dataset.axis);
  const isLog = axis === "characters";
  const shown = [...chosen.points, ...chosen.forecast, ...others.flatMap((curve) => curve.points)];
  const xs = [...new Set(shown.map((point) => point[axis]))].sort((a, b) => a - b);
  const [first, last] = [xs[0], xs[xs.length - 1]];
  const span = isLog ? [first / 1.5, last * 1.5] : [0, last * 1.1 || 1];
  const goal = target.dataset.target ? 100 * Number(target.dataset.target) : null;
  const fs = [
    ...[...chosen.points, ...chosen.forecast].flatMap(({ low, high }) => [100 * low, 100 * high]),
    ...shown.map(({ f }) => 100 * f),
    ...(goal === null ? [] : [goal]),
  ];
  xs.unshift(...(span[0] < first ? [span[0]] : []));
  xs.push(span[1]);

  /** Imported corrections all lie at zero hours; there the last one counts.
   * @param {Point[]} points @param {"f" | "low" | "high"} key */
  const column = (points, key = "f") => {
    const byX = new Map(points.map((point) => [point[axis], 100 * point[key]]));
    return xs.map((x) => byX.get(x) ?? null);
  };
  const accent = colour("--accent");
  const plain = { spanGaps: true, points: { show: false } };
  /** @type {[object, (number | null)[]][]} */
  const lines = [
    [{ ...plain, width: 0, stroke: "transparent" }, column(chosen.forecast, "high")],
    [{ ...plain, width: 0, stroke: "transparent" }, column(chosen.forecast, "low")],
    [{ ...plain, width: 1.5, stroke: colour("--muted"), dash: [2, 4] }, xs.map(() => goal)],
    [{ ...plain, width: 2, stroke: accent, dash: [7, 5] }, column(chosen.forecast)],
  ];
  for (const curve of [...others, chosen]) {
    const [stroke, width] = curve === chosen ? [accent, 2.5] : [labelColour(curve.label), 1];
    const points = { show: true, size: 2 + 2 * width, fill: stroke };
    lines.push([{ spanGaps: true, width, stroke, points }, column(curve.points)]);
  }

  const grid = { stroke: colour("--line"), width: 1 };
  const scale = { stroke: colour("--muted"), grid, ticks: grid, font: `${FONT_SIZE}px system-ui` };
  const logScale = {
    splits: () => logTicks(span[0], span[1]),
    filter: (/** @type {uPlot} */ _, /** @type {number[]} */ ticks) => ticks,
    values: (/** @type {uPlot} */ _, /** @type {number[]} */ ticks) => ticks.map(numbers.format),
  };
  const annotate = (/** @type {uPlot} */ drawn) => {
    drawn.ctx.save();
    drawIntervals(drawn, axis, [...new Map(chosen.points.map((p) => [p[axis], p])).values()]);
    nameLines(drawn, axis, others);
    drawn.ctx.restore();
  };
  const options = {
    width: target.clientWidth,
    height: target.clientHeight,
    legend: { show: false },
    cursor: { show: false },
    scales: {
      x: { time: false, distr: isLog ? 3 : 1, range: () => span },
      y: { range: () => [Math.max(Math.min(...fs) - 2, 0), Math.min(Math.max(...fs) + 2, 100)] },
    },
    axes: [
      { ...scale, size: 30, ...(isLog && logScale) },
      { ...scale, size: 40, label: "F", labelSize: 16, labelFont: scale.font },
    ],
    series: [{}, ...lines.map(([series]) => series)],
    bands: [{ series: [1, 2], fill: `rgb(${channels(accent).join(" ")} / 0.15)` }],
    hooks: { draw: [annotate] },
  };
  return new uPlot(options, [xs, ...lines.map(([, values]) => values)], target);
}

function draw() {
  for (const old of plots) old.destroy();
  const data = JSON.parse(document.getElementById("curves")?.textContent ?? "null");
  /** @type {NodeListOf<HTMLElement>} */
  const targets = document.querySelectorAll(".chart");
  plots = [...targets].map((target) => plot(target, data.chosen, data.others));
}

draw();
document.addEventListener("refreshed", draw);
addEventListener("resize", draw);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
