// What the charts share: colours, marks, and their life cycle.
"use strict";

const colour = (name) =>
  getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

// Each implementation has its own shape and dashes as well as its own colour.
const SHAPES = ["circle", "triangle", "rectRot", "rect", "crossRot", "star", "rectRounded"];
const DASHES = [[], [], [], [], [8, 3], [2, 2], [8, 3, 2, 3]];
const implOrder = unique([
  "avx2",
  "sse4",
  "portable",
  "avx512",
  "neon",
  ...allSeries.map((s) => s.impl),
]).filter((impl) => impl !== "scalar" && allSeries.some((series) => series.impl === impl));

function lineStyle(impl) {
  const index = implOrder.indexOf(impl) % SHAPES.length;
  const ink = colour(index < 0 ? "muted" : `series-${index}`);
  return {
    borderColor: ink,
    backgroundColor: ink,
    borderWidth: 2,
    pointBorderWidth: 2,
    pointStyle: SHAPES[index] ?? "cross",
    borderDash: DASHES[index] ?? [],
    pointRadius: index === 0 ? 3.5 : 4.5,
    pointHoverRadius: 6,
  };
}

function axis(title, settings) {
  return {
    title: { display: Boolean(title), text: title },
    grid: { color: colour("grid"), drawBorder: false, drawTicks: false },
    ...settings,
    ticks: { padding: 6, maxRotation: 0, ...settings.ticks },
  };
}

// Ticks at round numbers, and more of them the shorter the range.
function logAxis(title, { min, max }, label) {
  const multiples = max / min < 6 ? [1, 1.5, 2, 3, 4, 5, 7] : max / min < 400 ? [1, 2, 5] : [1];
  const afterBuildTicks = (scale) => {
    scale.ticks = [];
    for (let power = Math.floor(Math.log10(min)); power <= Math.min(Math.log10(max), 30); power++)
      for (const value of multiples.map((multiple) => multiple * 10 ** power))
        if (value >= min && value <= max) scale.ticks.push({ value });
  };
  return axis(title, {
    type: "logarithmic",
    min,
    max,
    afterBuildTicks,
    ticks: { callback: label },
  });
}

function drawRule({ ctx, chartArea }, x, ink, dashes) {
  ctx.save();
  ctx.strokeStyle = ink;
  ctx.setLineDash(dashes);
  ctx.beginPath();
  ctx.moveTo(x, chartArea.top);
  ctx.lineTo(x, chartArea.bottom);
  ctx.stroke();
  ctx.restore();
}

// Above the plot, centred on x as far as the canvas allows.
function drawCaption({ ctx, chartArea, width }, x, text, ink) {
  ctx.save();
  ctx.font = `600 11px ${Chart.defaults.font.family}`;
  ctx.fillStyle = ink;
  ctx.textAlign = "center";
  const half = ctx.measureText(text).width / 2;
  ctx.fillText(text, Math.min(x, width - half), chartArea.top - 7);
  ctx.restore();
}

const pendingCharts = [];

// The chart is made by drawCharts(), once its frame is in the page and has a size.
function chartFrame(kind, description, { data: chartData, options, marks }) {
  const canvas = h("canvas", { role: "img", "aria-label": description });
  pendingCharts.push(
    () =>
      new Chart(canvas, {
        type: "line",
        data: chartData,
        plugins: [{ id: "marks", beforeDatasetsDraw: marks }],
        options: {
          animation: false,
          maintainAspectRatio: false,
          layout: { padding: { top: 20, right: 8 } },
          ...options,
        },
      }),
  );
  return h(`div.chart.${kind}`, canvas);
}

function drawCharts() {
  for (const chart of Object.values(Chart.instances)) chart.destroy();
  Chart.defaults.color = colour("muted");
  Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
  for (const make of pendingCharts.splice(0)) make();
}
