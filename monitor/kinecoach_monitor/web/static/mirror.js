import { showLive } from "./body.js";

const stream = new EventSource("/stream");
stream.addEventListener("live", (message) => showLive(JSON.parse(message.data)));
stream.addEventListener("closing", (message) => {
  const cue = document.getElementById("cue");
  cue.textContent = JSON.parse(message.data).join("\n");
  cue.className = "closing";
});

// On a device that takes commands, a learner starts and ends their own session.
const start = document.getElementById("start"), stop = document.getElementById("stop");

function offer([isBusy, learners, lessons]) {
  start.hidden = isBusy;
  stop.hidden = !isBusy;
  if (isBusy) start.elements.learner.value = "";  // or the next learner would take this name
  const chosen = start.elements.lesson.value;
  start.elements.lesson.replaceChildren(...lessons.map((name) => new Option(name, name, false, name === chosen)));
  document.getElementById("names").replaceChildren(...learners.map((name) => {
    const button = Object.assign(document.createElement("button"), { type: "button", textContent: name });
    button.onclick = () => { start.elements.learner.value = name; };
    return button;
  }));
}

async function obey(event, command) {
  event.preventDefault();
  const answer = await fetch("/obey", { method: "POST", body: JSON.stringify(command) });
  start.querySelector("output").textContent = await answer.text();
}

if (start) {
  stream.addEventListener("choices", (message) => offer(JSON.parse(message.data)));
  const { learner, lesson } = start.elements;
  start.onsubmit = (event) => obey(event, { do: "start", lesson: lesson.value, learner: learner.value.trim() || null });
  stop.onsubmit = (event) => obey(event, { do: "stop" });
}
