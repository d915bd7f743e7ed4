// Drawing a `live` message. A figure gives each limb's two ends in metres: x left, y up, z ahead.
// Blue, white and orange stay apart for colour-blind viewers; a cued limb is also twice as thick.
const TEACHER = "#3d9fe0", LEARNER = "#ffffff", CUED = "#ffb000", FLOOR = "#4a5362";
const ZONES = { aim: TEACHER, danger: CUED, other: "#8a919c" };
const VIEWS = { front: ([x]) => -x, side: ([, , z]) => z };  // a mirror has your left on its left

export function drawView(canvas, live, view) {
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  const pen = canvas.getContext("2d");
  const perMetre = Math.min(canvas.height / 2.25, canvas.width / 1.9);
  pen.setTransform(perMetre, 0, 0, -perMetre, canvas.width / 2, (canvas.height + 2.05 * perMetre) / 2);
  pen.lineCap = "round";
  const place = (point) => [VIEWS[view](point), point[1]];

  function line(from, to, colour, width) {
    pen.strokeStyle = colour;
    pen.lineWidth = width;
    pen.beginPath();
    pen.moveTo(...from);
    pen.lineTo(to[0] + 1e-4, to[1]);
    pen.stroke();
  }

  function limbs(figure, names, colour, width) {
    for (const name of names.filter((one) => one in figure)) {
      const [from, to] = figure[name].map(place);
      if (name === "head") line(to, to, colour, width + 0.14);
      else line(from, to, colour, width);
    }
  }

  line([-0.8, -0.07], [0.8, -0.07], FLOOR, 0.015);
  for (const { name, center, radius, role } of live.zones) {
    const [x, y] = place(center);
    pen.strokeStyle = pen.fillStyle = ZONES[role];
    pen.lineWidth = role === "other" ? 0.01 : 0.03;
    pen.setLineDash(role === "danger" ? [0.05, 0.07] : []);
    pen.beginPath();
    pen.arc(x, y, radius, 0, 2 * Math.PI);
    pen.stroke();
    pen.setLineDash([]);
    const above = pen.getTransform().transformPoint({ x, y: y + radius + 0.05 });
    pen.save();
    pen.resetTransform();
    Object.assign(pen, { font: `bold ${0.11 * perMetre}px system-ui, sans-serif`, textAlign: "center" });
    if (role !== "other") pen.fillText(name, above.x, above.y);
    pen.restore();
  }
  limbs(live.teacher, Object.keys(live.teacher), TEACHER, 0.1);
  limbs(live.learner, Object.keys(live.learner), LEARNER, 0.045);
  limbs(live.learner, live.cued, CUED, 0.09);
}

// Fills the elements of templates/stage.html.
export function showLive(live) {
  for (const view of Object.keys(VIEWS)) drawView(document.getElementById(view), live, view);
  const count = live.goal > 1 ? `${live.count} / ${live.goal}` : live.goal ? "" : `${live.count ?? ""}`;
  for (const [id, text] of Object.entries({ doing: live.doing, count, set: live.set, next: live.next, cue: live.cue })) {
    document.getElementById(id).textContent = text;
  }
  document.querySelector("#stage .teacher").style.opacity = Object.keys(live.teacher).length ? 1 : 0;
  document.getElementById("recorded").hidden = !live.is_recorded;
  document.getElementById("cue").className = live.kind ?? "";
}
