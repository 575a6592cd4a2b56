// Draws boxes on a plain canvas, so that it needs neither a library nor WebGL.
// A box is [label, colour, centre, and three half edges], in millimetres, with z up.
"use strict";

const add = (a, b, times = 1) => a.map((value, at) => value + times * b[at]);
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const unit = (a) => a.map((value) => value / Math.hypot(...a));
const LIGHT = [0.35, -0.25, 0.9];
const SQUARE = 50;

function facesOf([, , center, ...edges]) {
  return edges.flatMap((edge, at) => [-1, 1].map((side) => {
    const middle = add(center, edge, side), first = edges[(at + 1) % 3], second = edges[(at + 2) % 3];
    const corners = [[1, 1], [1, -1], [-1, -1], [-1, 1]].map(([u, v]) => add(add(middle, first, u), second, v));
    return { corners, normal: unit(edge).map((value) => side * value) };
  }));
}

// Whether `box` is on the far side of the face plane that best parts it from `other`, where they overlap as seen.
function isBehind(box, other, camera) {
  const edges = [...box.slice(3), ...other.slice(3)], apart = add(other[2], box[2], -1);
  const gap = (axis) => Math.abs(dot(apart, axis)) - edges.reduce((sum, edge) => sum + Math.abs(dot(edge, axis)), 0);
  const outlines = edges.map((edge) => add(camera.right.map((x) => x * dot(edge, camera.up)), camera.up, -dot(edge, camera.right)));
  if (outlines.some((axis) => gap(axis) > 0)) return false;
  const plane = edges.map(unit).reduce((best, axis) => (gap(axis) > gap(best) ? axis : best));
  return dot(apart, plane) * dot(plane, camera.toward) > 0;
}

function farthestFirst(boxes, camera) {
  const order = [], seen = new Set();
  const visit = (box) => {
    if (seen.has(box)) return;
    seen.add(box);
    boxes.filter((other) => !seen.has(other) && isBehind(other, box, camera)).forEach(visit);
    order.push(box);
  };
  boxes.forEach(visit);
  return order;
}

function shaded(color, share) {
  return `rgb(${[1, 3, 5].map((at) => parseInt(color.slice(at, at + 2), 16) * share)})`;
}

function draw(canvas, frame, yaw, height) {
  const ratio = window.devicePixelRatio;
  [canvas.width, canvas.height] = [canvas.clientWidth * ratio, canvas.clientHeight * ratio];
  const pen = canvas.getContext("2d"), faint = getComputedStyle(canvas).color, { focus, reach } = frame;
  const [sin, cos] = [Math.sin(yaw), Math.cos(yaw)];
  const camera = {
    right: [cos, sin, 0],
    up: [-sin * Math.sin(height), cos * Math.sin(height), Math.cos(height)],
    toward: [sin * Math.cos(height), -cos * Math.cos(height), Math.sin(height)],
  };
  const zoom = 0.58 * canvas.height / reach;
  const seen = (point) => {
    const from = add(point, focus, -1);
    return [canvas.width / 2 + zoom * dot(from, camera.right), canvas.height / 2 - zoom * dot(from, camera.up)];
  };
  const trace = (outlines) => {
    pen.beginPath();
    for (const points of outlines) {
      points.forEach((point, at) => pen[at ? "lineTo" : "moveTo"](...seen(point)));
      pen.closePath();
    }
  };
  const facing = (box, way) => facesOf(box).filter((face) => dot(face.normal, way) > 0);
  Object.assign(pen, { lineWidth: ratio, lineJoin: "round", textAlign: "center", textBaseline: "middle" });
  pen.font = `bold ${12 * ratio}px system-ui, sans-serif`;

  const lines = [], count = Math.ceil(3 * reach / SQUARE), far = count * SQUARE;
  const [x, y] = focus.map((value) => Math.round(value / SQUARE) * SQUARE);
  for (let at = -far; at <= far; at += SQUARE) {
    lines.push([[x + at, y - far, 0], [x + at, y + far, 0]], [[x - far, y + at, 0], [x + far, y + at, 0]]);
  }
  Object.assign(pen, { strokeStyle: faint, fillStyle: "#000", globalAlpha: 0.14 });
  trace(lines);
  pen.stroke();
  const cast = ({ corners }) => {
    const points = corners.map((corner) => add(corner, LIGHT, -corner[2] / LIGHT[2]));
    const [a, b] = [add(points[1], points[0], -1), add(points[2], points[1], -1)];
    return a[0] * b[1] > a[1] * b[0] ? points : points.reverse(); // all one way round, so that none cancel
  };
  trace(frame.boxes.flatMap((box) => facing(box, LIGHT).map(cast)));
  pen.fill();

  pen.globalAlpha = 1;
  for (const box of farthestFirst(frame.boxes, camera)) {
    const [label, color, center, length, width, rise] = box;
    const middleOf = (edge) => add(center, edge, Math.sign(dot(edge, camera.toward))); // of the near face that it points to
    for (const { corners, normal } of facing(box, camera.toward)) {
      const light = 0.68 + 0.35 * Math.max(dot(normal, LIGHT), 0);
      Object.assign(pen, { fillStyle: shaded(color, light), strokeStyle: shaded(color, 0.72 * light) });
      trace([corners]);
      pen.fill();
      pen.stroke();
    }
    pen.fillStyle = label.endsWith("?") ? "#1f2937" : "#fff";
    const shown = (edge) => Math.abs(dot(edge, camera.toward)) / dot(edge, edge); // grows with its face's area, as seen
    const broadest = [length, width, rise].reduce((best, edge) => (shown(edge) > shown(best) ? edge : best));
    pen.fillText(label, ...seen(middleOf(broadest)));
    if (!label) { // the trunk carries an arrow that points forward
      trace([[[0.6, 0], [-0.4, 0.35], [-0.15, 0], [-0.4, -0.35]].map(([u, v]) => add(add(middleOf(rise), length, u), width, v))]);
      pen.fill();
    }
  }

  pen.setLineDash([4 * ratio, 3 * ratio]);
  for (const box of frame.ghosts ?? []) {
    Object.assign(pen, { strokeStyle: box[1], fillStyle: faint });
    trace(facing(box, camera.toward).map((face) => face.corners));
    pen.stroke();
    if (!frame.boxes.some((solid) => Math.hypot(...add(solid[2], box[2], -1)) < 15)) pen.fillText(box[0], ...seen(box[2]));
  }
}

// A walk is followed at one distance; each of a run's guesses is framed by itself.
function aim(frames, walking) {
  for (const frame of frames) {
    const corners = [...frame.boxes, ...(frame.ghosts ?? [])].flatMap(facesOf).flatMap((face) => face.corners);
    const along = (axis) => corners.map((corner) => corner[axis]);
    const middle = [0, 1, 2].map((axis) => (Math.min(...along(axis)) + Math.max(...along(axis))) / 2);
    frame.focus = walking ? [...frame.boxes[0][2].slice(0, 2), frames[0].boxes[0][2][2]] : middle;
    frame.reach = Math.max(...corners.map((corner) => Math.hypot(...add(corner, frame.focus, -1))));
  }
  const farthest = Math.max(...frames.map((frame) => frame.reach));
  if (walking) frames.forEach((frame) => (frame.reach = farthest));
}

for (const viewer of document.querySelectorAll(".viewer")) {
  const [canvas, slider, caption, button, data] = ["canvas", "input", "output", "button", "script"].map((tag) => viewer.querySelector(tag));
  const { frames, rate } = JSON.parse(data.textContent);
  let [yaw, height] = [0.5, 0.65];
  const show = () => {
    caption.textContent = frames[slider.value].caption;
    draw(canvas, frames[slider.value], yaw, height);
  };
  const turn = (across, down) => {
    yaw -= across / 100;
    height = Math.min(Math.max(height + down / 100, 0.05), Math.PI / 2);
    show();
  };
  aim(frames, Boolean(rate));
  slider.value = rate ? 0 : frames.length - 1;
  slider.oninput = show;
  new ResizeObserver(show).observe(canvas);
  canvas.onpointerdown = (event) => canvas.setPointerCapture(event.pointerId);
  canvas.onpointermove = (event) => event.buttons && turn(event.movementX, event.movementY);
  canvas.onkeydown = (event) => {
    const step = { ArrowLeft: [-15, 0], ArrowRight: [15, 0], ArrowUp: [0, -15], ArrowDown: [0, 15] }[event.key];
    if (!step) return;
    event.preventDefault();
    turn(...step);
  };
  if (button) {
    let playing;
    const play = (on) => ([playing, button.textContent] = [on, on ? "Pause" : "Play"]);
    play(!matchMedia("(prefers-reduced-motion: reduce)").matches);
    button.onclick = () => play(!playing);
    slider.onpointerdown = () => play(false);
    setInterval(() => {
      const { top, bottom } = canvas.getBoundingClientRect();
      if (!playing || bottom < 0 || top > innerHeight) return;
      slider.value = (slider.valueAsNumber + 1) % frames.length;
      show();
    }, 1000 / rate);
  }
}
