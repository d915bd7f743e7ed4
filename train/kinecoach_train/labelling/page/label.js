// Marking attempts from the keyboard. A mark is [pose, seconds, kind]; every change is saved at once.
import { drawBody, drawTimeline } from "./draw.js";
import { Saver } from "./saving.js";

const HERE = 0.15; // seconds within which a mark is at the playhead
const SAME_ATTEMPT = 0.7; // seconds within which a mark settles a proposal
const $ = (id) => document.getElementById(id);

const { recordings, poses, kind, table, workbench } = await request("overview");
const saver = new Saver(request, reportSaving);
let take = null; // the open recording, with its proposals and undo history
let now = 0, playedAt = null, chosen = 0;

async function request(path, recording, options) {
  const query = recording ? `?${new URLSearchParams({ recording, workbench })}` : "";
  const response = await fetch(`api/${path}${query}`, options).catch(() => {
    throw new Error("kinecoach label does not answer");
  });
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
    await saver.sending;
    const name = recordings[index];
    const loaded = await request("recording", name);
    if ($("recordings").selectedIndex !== index) return;
    saver.loaded(name, loaded.entry);
    take = { ...loaded, name, proposals: [], history: [] };
    now = 0;
    show();
    await propose();
  } catch (error) {
    tell(error.message, true);
  }
}

async function propose() {
  const asked = take;
  await saver.sending;
  asked.proposals = (await request("proposals", asked.name)).proposals;
  if (asked !== take) return;
  tell(`${openProposals().length} proposals`);
  show();
}

function reportSaving(name) {
  const { marks, is_empty } = saver.entry(name);
  if (saver.failure) tell(`Not saved: ${saver.failure}`, true);
  else if (!saver.waiting.size) tell(`Saved ${is_empty ? "as holding no attempt" : marks.length} in ${table}`);
  const unsaved = [...saver.waiting].flatMap(([recording, changes]) => changes.flatMap((one) => inWords(recording, one)));
  $("unsaved").hidden = !saver.failure;
  $("unsaved-changes").textContent = unsaved.join("\n");
  show();
}

const inWords = (recording, { add = [], remove = [], person, is_empty }) =>
  [
    ...remove.map(([pose, seconds]) => `remove ${pose} at ${seconds} s`),
    ...add.map(([pose, seconds]) => `add ${pose} at ${seconds} s`),
    ...(person ? [`the person is ${person}`] : []),
    ...(is_empty === undefined ? [] : [is_empty ? "holds no attempt" : "may hold attempts"]),
  ].map((words) => `${recording}: ${words}`);

// Undoing reverses this one change, and so leaves alone what another tab has added.
function change({ add = [], remove = [], is_empty }, proposals = take.proposals) {
  const isSaved = add.length || remove.length || is_empty !== undefined;
  if (!isSaved && proposals.length === take.proposals.length) return;
  const undo = { add: remove, remove: add, is_empty: entry().is_empty };
  take.history.push([isSaved && undo, take.proposals]);
  take.proposals = proposals;
  if (isSaved) saver.change(take.name, { add, remove, is_empty });
  else tell(`${openProposals().length} proposals`);
}

const entry = () => saver.entry(take.name);
const isHere = (mark) => away(mark) <= HERE;
const away = (mark, seconds = now) => Math.abs(mark[1] - seconds);
const openProposals = () => take.proposals.filter((one) => entry().marks.every((mark) => away(mark, one[1]) > SAME_ATTEMPT));
const everything = () => [...entry().marks, ...openProposals()].sort((a, b) => a[1] - b[1]);
const frameAt = (seconds) => Math.max(take.times.findLastIndex((time) => time <= seconds + 1e-6), 0);

function seek(seconds) {
  if (seconds !== undefined) now = Math.min(Math.max(seconds, 0), take.times.at(-1));
}

function mark(poseIndex) {
  if (poseIndex >= poses.length) return tell("Name that pose first, under Poses", true);
  chosen = poseIndex;
  change({ remove: entry().marks.filter(isHere), add: [[poses[chosen], take.times[frameAt(now)], kind]] });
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
    change({ add: openProposals().filter(isHere) });
    KEYS.arrowdown();
  },
  a: () => change({ add: openProposals() }),
  e: () => {
    if (entry().marks.length) return tell("Remove this recording's marks first", true);
    change({ is_empty: !entry().is_empty });
  },
  m: () => mark(chosen),
  delete: () => change({ remove: entry().marks.filter(isHere) }, take.proposals.filter((one) => !isHere(one))),
  backspace: () => KEYS.delete(),
  u: () => {
    if (!take.history.length) return;
    const [undo, proposals] = take.history.pop();
    take.proposals = proposals;
    if (undo) saver.change(take.name, undo);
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
  drawTimeline($("timeline"), { duration: take.times.at(-1), now, marks: entry().marks, proposals: openProposals(), poses });
  $("clock").textContent = `${now.toFixed(2)} s`;
}

function show() {
  for (const [pose] of take ? entry().marks : []) if (!poses.includes(pose)) poses.push(pose);
  $("poses").replaceChildren(...poses.map((pose, i) => listed(pose, i === chosen ? "chosen" : "", () => (chosen = i))));
  if (!take) return;
  const { person, marks, is_empty } = entry();
  if (document.activeElement !== $("person")) $("person").value = person;
  $("state").textContent = is_empty ? "It holds no attempt." : marks.length ? "" : "Not labelled yet, so training leaves it out.";
  draw();
  $("marks").replaceChildren(
    ...everything().map((one) => {
      const proposed = marks.includes(one) ? "" : "proposed";
      const style = `${proposed} ${isHere(one) ? "chosen" : ""}`;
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
addEventListener("beforeunload", (event) => saver.waiting.size && event.preventDefault());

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
  const person = $("person").value.trim();
  $("person").blur();
  if (take && person) saver.change(take.name, { person });
  show();
};
$("recordings").onchange = () => open($("recordings").selectedIndex);
$("recordings").append(...recordings.map((name) => new Option(name)));
$("meaning").textContent = `Mark ${kind === "onset" ? "the first moment in the pose" : "each attempt's fullest moment"}. Rings are proposals; only filled marks are saved.`;
await open(0);
