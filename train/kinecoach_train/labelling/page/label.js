// Marking attempts from the keyboard. A mark is [pose, seconds, kind]; every change is saved at once.
import { drawBody, drawTimeline } from "./draw.js";

const HERE = 0.15; // seconds within which a mark is at the playhead
const SAME_ATTEMPT = 0.7; // seconds within which a mark settles a proposal
const $ = (id) => document.getElementById(id);

const { recordings, poses, kind, table } = await request("overview");
let take = null; // the open recording, with its marks, proposals and undo history
let now = 0, playedAt = null, chosen = 0, unsaved = 0, saving = Promise.resolve();

async function request(path, options) {
  const response = await fetch(`api/${path}`, options);
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

function tell(text, failed = false) {
  $("status").textContent = text;
  $("status").classList.toggle("failed", failed);
}

async function open(index) {
  if (index < 0 || index >= recordings.length) return;
  $("recordings").selectedIndex = index;
  $("recordings").blur();
  take = playedAt = null;
  tell("Reading…");
  try {
    await saving;
    const loaded = await request(`recordings/${index}`);
    if ($("recordings").selectedIndex !== index) return;
    take = { ...loaded, index, proposals: [], history: [] };
    $("person").value = take.person;
    now = 0;
    show();
    await propose();
  } catch (error) {
    tell(error.message, true);
  }
}

async function propose() {
  const asked = take;
  await saving;
  asked.proposals = (await request(`recordings/${asked.index}/proposals`)).proposals;
  if (asked !== take) return;
  tell(`${openProposals().length} proposals`);
  show();
}

function save() {
  const { index, marks } = take;
  const body = JSON.stringify({ person: $("person").value.trim(), marks });
  const ticket = ++unsaved;
  saving = saving
    .then(() => request(`recordings/${index}/marks`, { method: "PUT", body }))
    .then(() => {
      if (ticket === unsaved) unsaved = 0;
      tell(`Saved ${marks.length} in ${table}`);
    })
    .catch((error) => tell(`Not saved: ${error.message}`, true));
}

function change(marks, proposals = take.proposals) {
  take.history.push([take.marks, take.proposals]);
  [take.marks, take.proposals] = [marks, proposals];
  for (const [pose] of marks) if (!poses.includes(pose)) poses.push(pose);
  save();
}

const away = (mark, seconds = now) => Math.abs(mark[1] - seconds);
const openProposals = () => take.proposals.filter((one) => take.marks.every((mark) => away(mark, one[1]) > SAME_ATTEMPT));
const everything = () => [...take.marks, ...openProposals()].sort((a, b) => a[1] - b[1]);
const frameAt = (seconds) => Math.max(take.times.findLastIndex((time) => time <= seconds + 1e-6), 0);

function seek(seconds) {
  if (seconds !== undefined) now = Math.min(Math.max(seconds, 0), take.times.at(-1));
}

function mark(poseIndex) {
  if (poseIndex >= poses.length) return tell("Name that pose first, under Poses", true);
  chosen = poseIndex;
  change([...take.marks.filter((one) => away(one) > HERE), [poses[chosen], take.times[frameAt(now)], kind]]);
}

function play(time) {
  if (playedAt === null) return;
  seek(now + Math.max(time - playedAt, 0) / 1000);
  playedAt = now < take.times.at(-1) ? time : null;
  draw();
  requestAnimationFrame(play);
}

const KEYS = {
  " ": () => {
    playedAt = playedAt === null ? performance.now() : null;
    requestAnimationFrame(play);
  },
  arrowleft: (shift) => seek(shift ? now - 1 : take.times[frameAt(now) - 1]),
  arrowright: (shift) => seek(shift ? now + 1 : take.times[frameAt(now) + 1]),
  arrowup: () => seek(everything().findLast((one) => one[1] < now)?.[1]),
  arrowdown: () => seek(everything().find((one) => one[1] > now)?.[1]),
  enter: () => {
    const here = openProposals().filter((one) => away(one) <= HERE);
    if (here.length) change([...take.marks, ...here]);
    KEYS.arrowdown();
  },
  a: () => change([...take.marks, ...openProposals()]),
  m: () => mark(chosen),
  delete: () => change(take.marks.filter((one) => away(one) > HERE), take.proposals.filter((one) => away(one) > HERE)),
  backspace: () => KEYS.delete(),
  u: () => {
    if (!take.history.length) return;
    [take.marks, take.proposals] = take.history.pop();
    save();
  },
  p: () => propose().catch((error) => tell(error.message, true)),
};

function listed(text, className, choose) {
  const item = document.createElement("li");
  const button = Object.assign(document.createElement("button"), { textContent: text, className });
  button.onclick = () => {
    choose();
    show();
  };
  item.append(button);
  return item;
}

function draw() {
  drawBody($("body"), take.joints[frameAt(now)], take.bones);
  drawTimeline($("timeline"), { duration: take.times.at(-1), now, marks: take.marks, proposals: openProposals(), poses });
  $("clock").textContent = `${now.toFixed(2)} s`;
}

function show() {
  $("poses").replaceChildren(...poses.map((pose, i) => listed(pose, i === chosen ? "chosen" : "", () => (chosen = i))));
  if (!take) return;
  draw();
  $("marks").replaceChildren(
    ...everything().map((one) => {
      const proposed = take.marks.includes(one) ? "" : "proposed";
      const style = `${proposed} ${away(one) <= HERE ? "chosen" : ""}`;
      return listed(`${one[1].toFixed(2)} s ${one[0]} ${proposed && "(proposed)"}`, style, () => seek(one[1]));
    }),
  );
}

addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  if (event.target.matches("input, select")) return;
  if (key === "[" || key === "]") return open($("recordings").selectedIndex + (key === "]" ? 1 : -1));
  const action = /^[1-9]$/.test(key) ? () => mark(key - 1) : KEYS[key];
  if (!take || !action || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action(event.shiftKey);
  show();
});
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());

$("timeline").onpointerdown = $("timeline").onpointermove = (event) => {
  if (!take || !event.buttons) return;
  seek((event.offsetX / $("timeline").clientWidth) * take.times.at(-1));
  show();
};
$("add-pose").onsubmit = (event) => {
  event.preventDefault();
  const name = $("new-pose").value.trim();
  if (name && !poses.includes(name)) poses.push(name);
  if (name) chosen = poses.indexOf(name);
  $("new-pose").value = "";
  $("new-pose").blur();
  show();
};
$("person").onchange = () => {
  $("person").blur();
  if (take?.marks.length) save();
};
$("recordings").onchange = () => open($("recordings").selectedIndex);
$("recordings").append(...recordings.map((name) => new Option(name)));
$("meaning").textContent = `Mark ${kind === "onset" ? "the first moment in the pose" : "each attempt's fullest moment"}. Rings are proposals; only filled marks are saved.`;
await open(0);
