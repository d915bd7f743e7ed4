import { showLive } from "./body.js";

const stream = new EventSource("/stream");
stream.addEventListener("live", (message) => showLive(JSON.parse(message.data)));
stream.addEventListener("closing", (message) => {
  const cue = document.getElementById("cue");
  cue.textContent = JSON.parse(message.data).join("\n");
  cue.className = "closing";
});
