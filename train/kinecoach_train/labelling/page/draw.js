// Drawing the body and the timeline. A mark is [pose, seconds, kind].
const SIDE_COLOURS = { left: "#0072b2", right: "#d55e00" };
const POSE_COLOURS = ["#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#7b5cd6", "#8c6d31"];
const INK = "#1c2430";

function cleared(canvas) {
  const pen = canvas.getContext("2d");
  pen.clearRect(0, 0, canvas.width, canvas.height);
  pen.font = "24px system-ui, sans-serif";
  pen.lineCap = "round";
  pen.fillStyle = INK;
  return pen;
}

function line(pen, colour, width, from, to) {
  pen.strokeStyle = colour;
  pen.lineWidth = width;
  pen.beginPath();
  pen.moveTo(...from);
  pen.lineTo(...to);
  pen.stroke();
}

export function drawBody(canvas, joints, bones) {
  const pen = cleared(canvas);
  const floor = canvas.height - 50, perMetre = canvas.height / 2.6;
  line(pen, "#d5d9e0", 2, [0, floor], [canvas.width, floor]);
  for (const [title, axis, share] of [["From the front; their left is blue", 0, 0.27], ["From their right", 2, 0.73]]) {
    const centre = canvas.width * share;
    const place = (point) => [centre + point[axis] * perMetre, floor - point[1] * perMetre];
    pen.textAlign = "center";
    pen.fillText(title, centre, 36);
    for (const [from, to, side] of bones) {
      if (joints[from][0] !== null && joints[to][0] !== null) {
        line(pen, SIDE_COLOURS[side] ?? INK, 9, place(joints[from]), place(joints[to]));
      }
    }
  }
}

export function drawTimeline(canvas, { duration, now, marks, proposals, poses }) {
  const pen = cleared(canvas);
  const x = (seconds) => (seconds / duration) * canvas.width;
  const tick = [1, 2, 5, 10, 30, 60, 300].find((seconds) => duration / seconds < 16) ?? 900;
  pen.textAlign = "left";
  for (let seconds = 0; seconds < duration; seconds += tick) {
    line(pen, "#d5d9e0", 2, [x(seconds), 0], [x(seconds), canvas.height]);
    pen.fillText(`${seconds} s`, x(seconds) + 6, canvas.height - 10);
  }
  for (const mark of [...proposals, ...marks]) {
    pen.strokeStyle = pen.fillStyle = POSE_COLOURS[poses.indexOf(mark[0]) % POSE_COLOURS.length] ?? "#667085";
    pen.lineWidth = 4;
    pen.beginPath();
    pen.arc(x(mark[1]), 48, 13, 0, 2 * Math.PI);
    if (marks.includes(mark)) pen.fill();
    pen.stroke();
  }
  line(pen, INK, 4, [x(now), 0], [x(now), canvas.height]);
}
