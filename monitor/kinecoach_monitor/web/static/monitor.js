import { showLive } from "./body.js";

// Parts marked data-fresh follow the server's page. One is replaced only when that has changed,
// so that nothing typed into it is lost meanwhile.
const fresh = () => [...document.querySelectorAll("[data-fresh]")];
const served = new Map(fresh().map((part) => [part.id, part.outerHTML]));

async function refresh() {
  try {
    const answer = await fetch(location.pathname + location.search);
    const page = new DOMParser().parseFromString(await answer.text(), "text/html");
    for (const part of fresh()) {
      const next = page.getElementById(part.id);
      if (next && next.outerHTML !== served.get(part.id)) {
        served.set(part.id, next.outerHTML);
        part.replaceWith(next);
      }
    }
    document.getElementById("unreachable").hidden = true;
  } catch {
    document.getElementById("unreachable").hidden = false;
  }
  setTimeout(refresh, 1000);
}

function follow(lines) {
  const stream = new EventSource(lines.dataset.stream);
  stream.addEventListener("live", (message) => showLive(JSON.parse(message.data)));
  stream.addEventListener("line", (message) => {
    const { key, text, style } = JSON.parse(message.data);
    if ([...lines.children].some((line) => line.dataset.key === key)) return;
    const line = Object.assign(document.createElement("li"), { textContent: text, className: style });
    line.dataset.key = key;
    lines.prepend(line);
    lines.children[200]?.remove();
  });
}

document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});
if (fresh().length > 1) setTimeout(refresh, 500);
const lines = document.getElementById("lines");
if (lines) follow(lines);
